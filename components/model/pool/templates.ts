/** The two immutable templates of a pool, each named after its content. */
import type { Labels } from "../../base/kubernetes/common";
import { exactly } from "../../base/kubernetes/exact";
import type { TalosConfigTemplate } from "../../base/kubernetes/groups/bootstrap";
import { kinds } from "../../base/kubernetes/kinds";
import { type Body, type Manifest, manifest } from "../../base/kubernetes/manifest";
import { deploymentName, keys, tenantLabels } from "../../base/kubernetes/names";
import { canonicalJson, shortHash } from "../../base/values/canonical";
import { unlessEmpty } from "../../base/values/data";
import { joinPlaceholders } from "../identity/join";
import { tokenPlaceholders } from "../identity/tokens";
import { outboundOf } from "../platform/outbound";
import { substrateOf } from "../substrate";
import type { InfrastructureMachineTemplate } from "../substrate/kinds";
import { generations } from "./built-from";
import { configFacts, type ConfigFacts, otherHostsOf, timeServersOf } from "./config-facts";
import { wantedLogins } from "./logins";
import { machineConfigDocuments } from "./machine-config";
import { patchesOf } from "./patches";
import type { Pool } from "./resolve";

export interface TemplateNames {
  readonly machine: string;
  readonly config: string;
  /** Changes whenever either template would. */
  readonly fingerprint: string;
  /** True while the pool uses templates that something else made. Their specs are then left as they are. */
  readonly inherited: boolean;
}

export const poolLabels = ({ cluster, name }: Pool): Labels => ({ ...tenantLabels(cluster), [keys.pool]: name });

const isBeyondFfff = (text: string) => /[\u{10000}-\u{10ffff}]/u.test(text);

/**
 * The hashes use placeholders for secrets and run-time inputs, so the names are known in a first preview and reveal no
 * secret.
 */
export function templateNames(pool: Pool): TemplateNames {
  const machine = shortHash(pool.machine.spec);
  const config = shortHash({
    documents: machineConfigDocuments(pool, tokenPlaceholders, joinPlaceholders),
    talosVersion: pool.machine.flavour.version,
    generations: generations(pool),
    // Release 0.1.0 escaped such characters in a way that no worker could read, and a template's text cannot be mended.
    unescaped: pool.kernelModules.some(({ parameters }) => parameters?.some(isBeyondFfff)) || undefined,
  });
  const fingerprint = shortHash([machine, config]);
  const given = pool.settings.templateNames;
  if (given?.fingerprint === fingerprint) return { ...given, inherited: true };
  const prefix = deploymentName(pool.cluster, pool.name);
  return { machine: `${prefix}-${machine}`, config: `${prefix}-${config}`, fingerprint, inherited: false };
}

export function machineTemplate(pool: Pool, names: TemplateNames): Manifest<InfrastructureMachineTemplate> {
  return manifest(
    substrateOf(pool.cluster).machineTemplateKind,
    { name: names.machine, namespace: pool.cluster.namespace, labels: poolLabels(pool) },
    names.inherited ? {} : { spec: { template: { spec: pool.machine.spec } } },
  );
}

/** The annotation of a pool that sets none of these keys stays as a release wrote it. */
function statedFacts(pool: Pool): ConfigFacts {
  const documents = machineConfigDocuments(pool, tokenPlaceholders, joinPlaceholders);
  const facts = configFacts(documents);
  const { proxy, timeServers } = outboundOf(pool.cluster);
  const namesHosts = proxy !== undefined || timeServers.length + patchesOf(pool).length > 0;
  return {
    ...facts,
    hostsWithLogins: unlessEmpty(wantedLogins(pool.cluster).flatMap(({ hosts }) => hosts)),
    ...(namesHosts && { otherHosts: otherHostsOf(documents, facts), timeServers: timeServersOf(documents, true) }),
  };
}

/** @param data The text of the machine config, or whatever stands for it until it is known. */
export function configTemplate(pool: Pool, names: TemplateNames, data: unknown): Manifest<TalosConfigTemplate> {
  const head = manifest(kinds.TalosConfigTemplate, {
    name: names.config,
    namespace: pool.cluster.namespace,
    labels: poolLabels(pool),
    annotations: { [keys.configFacts]: canonicalJson(statedFacts(pool)) },
  });
  if (names.inherited) return head;
  // `manifest` copies its body through JSON, which a Pulumi output would not survive. So the spec is added afterwards.
  const body = exactly<Body<TalosConfigTemplate>>()({
    spec: {
      template: {
        // With any other type, the bootstrap provider invents a PKI of its own.
        spec: { generateType: "none", talosVersion: pool.machine.flavour.version, data: data as string },
      },
    },
  });
  return { ...head, ...body };
}

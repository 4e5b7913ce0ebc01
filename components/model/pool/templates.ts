/** The two immutable templates of a pool, each named after its content. */
import { joinPlaceholders } from "../identity/join";
import { tokenPlaceholders } from "../identity/tokens";
import { substrateOf } from "../substrate";
import { canonicalJson, shortHash } from "../../base/values/canonical";
import { kinds } from "../../values/kinds";
import { type Labels, type Manifest, manifest } from "../../base/kubernetes/manifest";
import { deploymentName, keys, tenantLabels } from "../../base/kubernetes/names";
import { generations } from "./built-from";
import { configFacts } from "./config-facts";
import { machineConfigDocuments } from "./machine-config";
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

/** Hashed over placeholders, so that the names are known in a first preview and say nothing about a secret. */
export function templateNames(pool: Pool): TemplateNames {
  const machine = shortHash(pool.machine.spec);
  const config = shortHash({
    documents: machineConfigDocuments(pool, tokenPlaceholders, joinPlaceholders),
    talosVersion: pool.machine.flavour.version,
    generations: generations(pool),
  });
  const fingerprint = shortHash([machine, config]);
  const given = pool.settings.templateNames;
  if (given?.fingerprint === fingerprint) return { ...given, inherited: true };
  const prefix = deploymentName(pool.cluster, pool.name);
  return { machine: `${prefix}-${machine}`, config: `${prefix}-${config}`, fingerprint, inherited: false };
}

export function machineTemplate(pool: Pool, names: TemplateNames): Manifest {
  return manifest(
    substrateOf(pool.cluster).machineTemplateKind,
    { name: names.machine, namespace: pool.cluster.namespace, labels: poolLabels(pool) },
    names.inherited ? {} : { spec: { template: { spec: pool.machine.spec } } },
  );
}

/** @param data The text of the machine config, or whatever stands for it until it is known. */
export function configTemplate(pool: Pool, names: TemplateNames, data: unknown): Manifest {
  const facts = configFacts(machineConfigDocuments(pool, tokenPlaceholders, joinPlaceholders));
  const head = manifest(kinds.TalosConfigTemplate, {
    name: names.config,
    namespace: pool.cluster.namespace,
    labels: poolLabels(pool),
    annotations: { [keys.configFacts]: canonicalJson(facts) },
  });
  // Any other type makes the bootstrap provider invent a PKI of its own.
  const spec = { generateType: "none", talosVersion: pool.machine.flavour.version, data };
  return names.inherited ? head : { ...head, spec: { template: { spec } } };
}

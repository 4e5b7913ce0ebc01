/** Writes into a pool whatever keeps its workers as they are. */
import { loadAll } from "js-yaml";
import { formatPath, Report, show } from "../../components/base/checks/problems";
import { keys } from "../../components/base/kubernetes/names";
import { builtFromOf } from "../../components/live/objects";
import type { Stamp } from "../../components/model/platform/stamp";
import { builtFrom } from "../../components/model/pool/built-from";
import { loginsIn } from "../../components/model/pool/logins";
import { machineConfigDocuments, machineConfigText } from "../../components/model/pool/machine-config";
import { type Pool, resolvePool, stampFor } from "../../components/model/pool/resolve";
import type { PoolSettings } from "../../components/model/pool/schema";
import { templateNames } from "../../components/model/pool/templates";
import { disksOf } from "../../components/model/substrate";
import { decodeDiskOrigin } from "../../components/model/substrate/disk-origin";
import { defaultFactoryUrl, defaultInstallerRepository } from "../../components/model/talos/flavour";
import { differences } from "./differences";
import type { Notes } from "./notes";
import type { Identity, RunningPool } from "./running";

export type Pins = Partial<Pick<PoolSettings, "stamp" | "templateNames">>;

const withStamp = (pool: Pool, stamp: Stamp) => resolvePool(pool, stamp, new Report());

const configText = ({ configTemplate }: RunningPool) => configTemplate?.spec?.template.spec?.data;

function usesLiveTemplates(pool: Pool, live: RunningPool): boolean {
  const { machine, config } = templateNames(pool);
  return machine === live.templateNames.machine && config === live.templateNames.config;
}

const pinned = (pool: Pool, live: RunningPool) => ({
  ...live.templateNames,
  fingerprint: templateNames(pool).fingerprint,
});

function configDocuments(live: RunningPool): unknown[] {
  try {
    return loadAll(configText(live) ?? "");
  } catch {
    // The cause is dropped, because it would quote the tokens. The drift note then names every part of the config.
    return [];
  }
}

/** A pool takes its logins back from its template, so they are never a difference. */
const liveLogins = (pool: Pool, live: RunningPool) => loginsIn(configDocuments(live), pool.cluster);

/** Cozystack cannot change a TalosConfigTemplate once it exists, so it may be older than the release's values. */
function tellDrift(pool: Pool, live: RunningPool, { tokens, join }: Identity, notes: Notes): void {
  const [main, ...others] = configDocuments(live);
  const [wanted, ...wantedOthers] = machineConfigDocuments(pool, tokens, join, liveLogins(pool, live));
  const paths = [
    ...differences(live.machineTemplate?.spec?.template.spec, pool.machine.spec),
    ...differences({ ...(main as object), documents: others }, { ...wanted, documents: wantedOthers }),
  ];
  if (paths.length === 0) return;
  notes.warning(
    `Pool ${pool.name} keeps templates that differ from what its values give, at ${paths.map(formatPath).join(", ")}. ` +
      "The first edit that rolls it brings those changes too.",
  );
}

function pinHelmPool(input: Pool, live: RunningPool, identity: Identity, notes: Notes): Pins {
  // The chart knows no platform defaults: a pool clones only if it says so.
  const stamp = input.settings.stamp ?? { clone: false };
  const pool = withStamp(input, stamp);
  if (pool.settings.templateNames && !usesLiveTemplates(pool, live)) {
    notes.error(
      `Pool ${pool.name} would roll, as its templateNames no longer fit it. Undo the edit, or remove templateNames to ` +
        "keep the live templates under the new values.",
    );
  }
  tellDrift(pool, live, identity, notes);
  return { stamp, templateNames: pinned(pool, live) };
}

/** The stamp that a pool of ours must have had, judging by its machine template and its `built-from` annotation. */
function stampFrom({ deployment, machineTemplate }: RunningPool): Stamp {
  const built = builtFromOf(deployment);
  const golden = machineTemplate && disksOf(machineTemplate).find(({ source }) => source)?.source?.name;
  const diskUrl = decodeDiskOrigin(built.osImage).url ?? "";
  const unless = (usual: string, value: string | undefined) => (value === usual ? undefined : value);
  return {
    clone: golden !== undefined,
    golden,
    imageFactoryURL: unless(defaultFactoryUrl, /^(.+)\/image\//.exec(diskUrl)?.[1]),
    installerRepository: unless(defaultInstallerRepository, built["talos.installerRepository"]),
  };
}

function pinOwnPool(
  input: Pool,
  live: RunningPool,
  identity: Identity,
  stamped: Stamp | undefined,
  notes: Notes,
): Pins {
  const built = builtFromOf(live.deployment);
  const asItIs = withStamp(input, input.settings.stamp ?? stamped ?? stampFor(input, new Report()));
  const stamp = usesLiveTemplates(asItIs, live) ? undefined : stampFrom(live);
  const pool = stamp ? withStamp(input, stamp) : asItIs;
  if (!usesLiveTemplates(pool, live)) {
    const wanted = builtFrom(pool);
    const edits = differences(built, wanted).map(
      ([key]) => `${key} is ${show(wanted[key!])} in the fleet and ${show(built[key!])} on the cluster`,
    );
    notes.error(
      `Pool ${pool.name} would roll: ${edits.join(", and ") || "it runs on other templates"}. Put back what runs, ` +
        "adopt the tenant, and then make the edit.",
    );
    return {};
  }
  // A CA that was issued again gives other text under the same name, and a template cannot be edited.
  const sameText = configText(live) === machineConfigText(pool, identity.tokens, identity.join, liveLogins(pool, live));
  if (templateNames(pool).inherited || sameText) return { stamp };
  tellDrift(pool, live, identity, notes);
  return { stamp, templateNames: pinned(pool, live) };
}

function tellKubeadm({ name, deployment, templateNames: names }: RunningPool, pool: Pool, notes: Notes): void {
  notes.rolls.push(name);
  notes.changes.push(
    `Pool ${name} runs kubeadm workers and will roll: all ${deployment.status?.replicas ?? 0} are replaced by Talos ` +
      `workers. Its KubeadmConfigTemplate ${names.config} and the -patch-containerd Secret are kept until the roll ends.`,
    `The health check of pool ${name} starts to replace unhealthy workers, up to ${pool.health.maxUnhealthy} of them. ` +
      "On kubeadm releases it replaced none.",
  );
}

/** @param stamped The pool's stamp in the stack's state. An `up` that was refused may have saved one. */
export function pinPool(
  pool: Pool,
  live: RunningPool,
  identity: Identity,
  stamped: Stamp | undefined,
  notes: Notes,
): Pins {
  if (live.onKubeadm) {
    tellKubeadm(live, pool, notes);
    return {};
  }
  if (!live.machineTemplate || !live.configTemplate) {
    const missing = live.machineTemplate ? live.templateNames.config : live.templateNames.machine;
    const said = `Pool ${pool.name} refers to the template ${missing}, which does not exist`;
    if (live.deployment.status?.replicas) {
      notes.error(`${said}, so its workers would be replaced. Let Helm and its Jobs make it first.`);
    } else notes.changes.push(`${said}. It has no workers, and gets new templates.`);
    return {};
  }
  if (live.version !== pool.version) {
    notes.error(
      `Pool ${pool.name} would roll from ${live.version} to ${pool.version}. Give it version: ${live.version} until it is adopted.`,
    );
    return {};
  }
  return live.deployment.metadata.annotations?.[keys.builtFrom]
    ? pinOwnPool(pool, live, identity, stamped, notes)
    : pinHelmPool(pool, live, identity, notes);
}

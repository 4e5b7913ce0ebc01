/** Rules that compare a tenant with what it was. Policies cannot see old state, so these run in a hook. */
import { show } from "../../base/checks/problems";
import type { ControlPlane } from "../control-plane/resolve";
import { substrateOf } from "../substrate";
import { withoutUndefined } from "../../base/values/data";
import { seconds } from "../../base/values/duration";
import type { ClusterRef, Kind } from "../../base/kubernetes/manifest";
import { minorOf, minorsAhead, parseVersion } from "../../base/values/version";

/** What the stack remembers of a tenant. It is a stored format: fields may be added, and must then be optional. */
export interface TenantFacts extends ClusterRef {
  readonly version: string;
  /** Values that cannot change once the control plane has run, by the name of their field. */
  readonly fixed: Readonly<Record<string, string>>;
  /** Counters that may only rise, by the name of their field. */
  readonly generations: Readonly<Record<string, number>>;
  /** What teardown needs once the tenant has left the files. */
  readonly teardown: {
    readonly cluster: Kind;
    /** The kinds that go with the Cluster. */
    readonly owned: readonly Kind[];
    readonly deleteVolumes: boolean;
    readonly seconds: number;
  };
}

export function tenantFacts(controlPlane: ControlPlane): TenantFacts {
  const { cluster, settings } = controlPlane;
  const { name, namespace, platform, tokens } = cluster;
  const { kinds } = platform.clusterApi;
  const substrate = substrateOf(cluster);
  return withoutUndefined({
    name,
    namespace,
    version: cluster.version,
    fixed: {
      name,
      namespace,
      substrate: cluster.substrate,
      storageClass: cluster.storageClass,
      "network.pods": cluster.network.pods,
      "network.services": cluster.network.services,
      "platform.profile": platform.profile.name,
      "platform.dataStore": controlPlane.dataStore,
      "adopted.dataStoreSchema": controlPlane.dataStoreSchema ?? "",
      "adopted.dataStoreUsername": controlPlane.dataStoreUsername ?? "",
    },
    generations: {
      credentialsGeneration: cluster.credentialsGeneration,
      "tokens.bootstrapGeneration": tokens.bootstrapGeneration,
      "tokens.oldestValidBootstrapGeneration": tokens.oldestValidBootstrapGeneration,
      "tokens.talosGeneration": tokens.talosGeneration,
    },
    teardown: {
      cluster: kinds.Cluster,
      owned: [
        kinds.MachineDeployment,
        kinds.MachineHealthCheck,
        platform.kamaji.kind,
        substrate.clusterKind,
        substrate.machineTemplateKind,
      ],
      deleteVolumes: settings.deleteVolumes,
      seconds: seconds(platform.timeouts.teardown),
    },
  });
}

/** These decide which objects exist, so not even a control plane that never ran can change them. */
const alwaysFixed = ["name", "namespace", "substrate"];

function versionProblem(running: string, wanted: string): string | undefined {
  const step = minorsAhead(wanted, running);
  if (step < 0) {
    return (
      `version: ${wanted} is older than ${running}, which has run, and Kubernetes cannot be downgraded. Put ` +
      `${minorOf(running)} back, or create a new tenant on the older version and move the workloads.`
    );
  }
  if (!(step > 1)) return undefined;
  const { major, minor } = parseVersion(running)!;
  return (
    `version: ${wanted} skips a minor, since the control plane runs ${running}. Go to v${major}.${minor + 1} first, and ` +
    "take the next step once that upgrade has finished."
  );
}

/**
 * @param running The version that the control plane reports, or undefined if it has never run. Where the cluster cannot
 * be read, pass the version that was last asked for.
 */
export function changeProblems(before: TenantFacts, after: TenantFacts, running: string | undefined): string[] {
  const changed = Object.entries(before.fixed).filter(
    ([field, old]) => field in after.fixed && after.fixed[field] !== old && (running || alwaysFixed.includes(field)),
  );
  const lowered = Object.entries(before.generations).filter(([field, old]) => (after.generations[field] ?? old) < old);
  return [
    running && versionProblem(running, after.version),
    ...changed.map(
      ([field, old]) =>
        `${field}: ${show(old)} cannot become ${show(after.fixed[field])} on a tenant that exists. Put it back, or ` +
        "create a new tenant with the new value and move the workloads.",
    ),
    ...lowered.map(
      ([field, old]) =>
        `${field}: ${after.generations[field]} is below ${old}, and what belonged to it is gone. Give ${old} or more.`,
    ),
  ].filter((problem): problem is string => Boolean(problem));
}

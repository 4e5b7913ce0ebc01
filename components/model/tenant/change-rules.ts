/** Rules that compare a tenant with what it was. Policies cannot see old state, so these run in a hook. */
import { show } from "../../base/checks/problems";
import type { Kind } from "../../base/kubernetes/kind";
import type { ClusterRef } from "../../base/kubernetes/manifest";
import { tenantId } from "../../base/kubernetes/names";
import { withoutUndefined } from "../../base/values/data";
import { seconds } from "../../base/values/duration";
import { minorOf, minorsAhead, parseVersion } from "../../base/values/version";
import { type KeyMode, type LiveEncryption, modeProblem } from "../control-plane/encryption";
import { type ControlPlane, ingressHost } from "../control-plane/resolve";
import { substrateOf, substrates } from "../substrate";

/** The API's host as two live objects hold it. An empty host means that the API is reached by its Service's address. */
export interface LiveHosts {
  /** What the control plane was last given. */
  readonly applied?: string;
  /** What the infrastructure cluster holds, once it holds an endpoint. */
  readonly pinned?: string;
}

/** What the stack remembers of a tenant. It is a stored format: fields may be added, and must then be optional. */
export interface TenantFacts extends ClusterRef {
  readonly version: string;
  /** Values that cannot change once the control plane has run, by the name of their field. */
  readonly fixed: Readonly<Record<string, string>>;
  /**
   * The API's host, or empty for none. It is saved only if the substrate pins the endpoint. State from 0.1.0 lacks it.
   */
  readonly host?: string;
  /** State has it unless 0.1.0 created the tenant, whose authentication config then has no UID. */
  readonly mapsUid?: true;
  readonly hibernated?: true;
  /** Present once the tenant has a key for its Secrets. */
  readonly encryption?: KeyMode;
  /** Present if the workers' load balancer has source ranges: the KamajiControlPlane's API version. */
  readonly workerRangesUnder?: string;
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
    host: substrate.pinsEndpoint ? (ingressHost(controlPlane) ?? "") : undefined,
    mapsUid: true,
    hibernated: cluster.hibernated || undefined,
    encryption: controlPlane.encryption,
    workerRangesUnder: controlPlane.exposure.workerRanges && platform.kamaji.kind.apiVersion,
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

/** A minor that was only asked for during hibernation has never run, so the next may not build on it. */
export function sleepingVersionProblem(ran: string, wanted: string): string | undefined {
  if (!(minorsAhead(wanted, ran) > 1)) return undefined;
  const { major, minor } = parseVersion(ran)!;
  return (
    `version: ${wanted} skips a minor, since the control plane ran ${ran} before it was hibernated. Wake it on ` +
    `v${major}.${minor + 1} first, or give this tenant that version for as long as it is hibernated.`
  );
}

const hostText = (host: string) => (host ? show(host) : "none");

const substrateTitle = ({ fixed }: TenantFacts) =>
  Object.entries(substrates).find(([name]) => name === fixed.substrate)?.[1].title;

const hostHarm = "the Kamaji provider stops reconciling, and after the next upgrade no worker can be made";

const restoreHost = (pinned: string) =>
  pinned ? `Set the tenant's host to ${show(pinned)}` : 'Leave the tenant without a host, and with platform.host: ""';

/** Refuses a change of a pinned host. A change back to the pinned host is allowed, because that repairs the tenant. */
function hostProblem(facts: TenantFacts, { applied, pinned }: LiveHosts): string | undefined {
  const wanted = facts.host;
  if (wanted === undefined || pinned === undefined || wanted === pinned || wanted === applied) return undefined;
  return (
    `host: ${hostText(pinned)} cannot become ${hostText(wanted)} on ${substrateTitle(facts)}: ${hostHarm}. ` +
    `${restoreHost(pinned)}, or create a new tenant with the new host and move the workloads.` +
    (wanted && pinned ? "" : " Only the exposure type Ingress counts as a host here.")
  );
}

/** Neither the provider nor Kamaji takes source ranges off again, and the older CRD has a rule that fails on new ones. */
function workerRangesProblem(before: TenantFacts, after: TenantFacts): string | undefined {
  const key = "controlPlane.exposure.workerRanges";
  if (before.workerRangesUnder && !after.workerRangesUnder)
    return `${key}: Kamaji would keep the ranges that it has. To let every address in, give [0.0.0.0/0].`;
  if (before.workerRangesUnder || !after.workerRangesUnder?.endsWith("/v1alpha1")) return undefined;
  return (
    `${key}: the Kamaji provider's v1alpha1 takes these only for a new tenant. Give this one workerRanges: [], and ` +
    "limit its load balancer in the network."
  );
}

/** Warns of a tenant whose applied host already differs from the pinned one, which release 0.1.0 allowed. */
export function strayHostWarning(facts: TenantFacts, { applied, pinned }: LiveHosts): string | undefined {
  const { host } = facts;
  if (host === undefined || pinned === undefined || host === pinned || host !== applied) return undefined;
  return (
    `host is ${hostText(host)}, but began as ${hostText(pinned)}. On ${substrateTitle(facts)} ${hostHarm}. ` +
    `${restoreHost(pinned)}.`
  );
}

/** @param held The DataStore that the control plane has. */
export function dataStoreProblem(tenant: ClusterRef, held: string, wanted: string): string | undefined {
  if (held === wanted) return undefined;
  return (
    `platform.dataStore: ${show(held)} cannot become ${show(wanted)} by an edit. Put ${show(held)} back for this ` +
    "tenant, or update files that are older than its migration. To move its data, run: " +
    `talos-fleet migrate ${tenantId(tenant)} --datastore ${wanted}`
  );
}

/**
 * @param running The version that the control plane reports, or undefined if it has never run. Where the cluster cannot
 * be read, pass the version that was last asked for.
 * @param hosts What the cluster holds. Where it cannot be read, the host that was last asked for stands in.
 * @param dataStore The live control plane's, which a migration has changed. The files may follow it.
 * @param encryption What the API servers run with. Where it cannot be read, the mode that was last asked for stands in.
 */
export function changeProblems(
  before: TenantFacts,
  after: TenantFacts,
  running: string | undefined,
  hosts: LiveHosts = { pinned: before.host },
  dataStore?: string,
  encryption?: LiveEncryption,
): string[] {
  const { "platform.dataStore": saved, ...fixed } = before.fixed;
  const wanted = after.fixed["platform.dataStore"];
  const changed = Object.entries(fixed).filter(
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
    running && saved && wanted && saved !== wanted && dataStoreProblem(after, dataStore ?? saved, wanted),
    hostProblem(after, hosts),
    workerRangesProblem(before, after),
    modeProblem(before.encryption, after.encryption, Boolean(running), encryption),
    ...lowered.map(
      ([field, old]) =>
        `${field}: ${after.generations[field]} is below ${old}, and the values of that generation are gone. Give ${old} or more.`,
    ),
  ].filter((problem): problem is string => Boolean(problem));
}

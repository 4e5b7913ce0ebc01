/** Works out what a restore would do, from the archive, the files, the state and the cluster. It changes nothing. */
import { isDeepStrictEqual } from "node:util";
import { kinds } from "../../components/base/kubernetes/kinds";
import { isKind } from "../../components/base/kubernetes/live-object";
import { keys, secretNames, tenantId } from "../../components/base/kubernetes/names";
import type { LiveCluster } from "../../components/live/cluster";
import { prefixOf, type Storage, withDataStore } from "../../components/live/datastore";
import { readLogin } from "../../components/live/logins";
import type { Found } from "../../components/live/objects";
import type { Cluster } from "../../components/model/cluster/cluster";
import { emptiedBindings, userBindings } from "../../components/model/control-plane/oidc/manifests";
import type { ControlPlane } from "../../components/model/control-plane/resolve";
import { idOf } from "../../components/model/fleet/part";
import { type WantedLogin, wantedLogins } from "../../components/model/pool/logins";
import { stackName } from "../../components/model/shards/assignment";
import { readResources, savedOf, sharedParts, type Subject } from "../backup/describe";
import { type Journal, readJournal } from "../backup/journal";
import { encryptionConfig, named, secretNamed } from "../backup/objects";
import { mebibytes } from "../backup/progress";
import { checkStorage, type Plane, settledStorage } from "../backup/storage";
import { Draft, Refused } from "../change/draft";
import { CannotRun } from "../common/outcome";
import type { OnProgress } from "../common/progress";
import { shortName, type StackTarget } from "../pulumi/target";
import { qualified } from "../shards/backend";
import { layoutOf } from "../shards/layout";
import type { Archive } from "./archive";
import { addEntry, compareEntry, prepareReturn } from "./entry";
import { differences, notingNodes, type Present, type ResourceChanges, tally } from "./keys";
import { type ObjectWrite, objectWrites } from "./objects";
import { type KeySource, readableKeys } from "./rekey";
import { type Raise, revisionRaise } from "./revision";
import { isPausedByOthers, isPausedByRestore, pausedKey } from "./servers";

export interface SurveyOptions {
  readonly datastore?: string;
  readonly aboveRevision?: number;
  readonly onProgress?: OnProgress;
}

/** What is left to write. */
export interface Writing {
  readonly storage: Storage;
  /** Whether there are keys under the tenant's prefix now. */
  readonly hasData: boolean;
  readonly keys: KeySource;
  readonly present: Present;
  readonly changes: readonly ResourceChanges[];
  readonly objects: readonly ObjectWrite[];
  readonly raise?: Raise;
  /** The Machines whose Node is neither in etcd nor in the archive. Their health check replaces them. */
  readonly withoutNode: readonly string[];
}

export interface Survey {
  readonly target: StackTarget;
  readonly archive: Archive;
  readonly draft: Draft;
  /** The tenant as it is now. It has no `plane` if it is gone. */
  readonly subject: Subject;
  /** The journal as it was found. */
  readonly found?: Journal;
  /** The journal to go on with. */
  readonly journal: Journal;
  /** Absent if an earlier run has written everything. */
  readonly writing?: Writing;
  readonly createsNamespace: boolean;
  /** The tenant's component, if a stack still holds it though it is gone. */
  readonly stale?: { readonly stack: string; readonly urn: string };
  readonly machines: readonly Found<"Machine">[];
  readonly warnings: readonly string[];
}

/** Unless it is started with a larger one. A full etcd refuses every write, of every tenant. */
const defaultQuota = 2 * 2 ** 30;

const nodeOf = ({ metadata, status }: Found<"Machine">) => status?.nodeRef?.name ?? metadata.name;

function bindingsOf({ cluster, settings: { oidc, adopted } }: ControlPlane): Set<string> {
  const objects = [...userBindings(oidc), ...emptiedBindings(cluster, adopted?.oidcUsers ?? [])];
  return new Set(objects.filter((it) => isKind(it, kinds.ClusterRoleBinding)).map(({ metadata }) => metadata.name));
}

async function refuseUnsettled({ live }: StackTarget, { cluster }: ControlPlane, plane: Plane | undefined) {
  const id = tenantId(cluster);
  const owner = await live.get(cluster.platform.clusterApi.kinds.Cluster, cluster);
  if (owner?.metadata.deletionTimestamp ?? plane?.metadata.deletionTimestamp) {
    throw new Refused([`${id} is being deleted, which will erase its keys. Run again once it is gone.`]);
  }
  if (plane && isPausedByOthers(plane)) {
    throw new Refused([`TenantControlPlane ${id} is paused. Once that is safe, remove its annotation ${pausedKey}.`]);
  }
  return owner !== undefined;
}

/**
 * With the same archive it goes on. With another, the data that was saved first is still the tenant's earlier data. But
 * if somebody has started the tenant on half-written keys, it may have taken writes that no archive holds yet.
 */
export function journalFor({ file, digest }: Archive, found: Journal | undefined, plane: Plane | undefined): Journal {
  const returns = !plane || (found?.returns ?? false);
  const hasRunSince = found?.stage === "writing" && plane !== undefined && !isPausedByRestore(plane);
  const goesOn = found && (found.stage === "written" ? found.digest === digest : !hasRunSince);
  if (goesOn) return { ...found, file, digest, returns };
  const older = found?.earlier ? [...(found.older ?? []), found.earlier] : found?.older;
  return { file, digest, returns, stage: "stopping", older, credentialsGeneration: found?.credentialsGeneration };
}

/** An archive does not hold these Secrets, and without them the restore would stop after it has written the keys. */
export async function refuseMissingLogins(live: LiveCluster, cluster: Cluster): Promise<void> {
  const problemsOf = async (wanted: WantedLogin) => {
    const login = await readLogin(live, wanted);
    const remedy = `The new workers of ${tenantId(cluster)} need it for ${wanted.key}. Put it back, and run again.`;
    return typeof login === "string" ? [`${login} ${remedy}`] : [];
  };
  const problems = (await Promise.all(wantedLogins(cluster).map(problemsOf))).flat();
  if (problems.length > 0) throw new Refused(problems);
}

async function readHeld(target: StackTarget, draft: Draft, { header: { tenant } }: Archive) {
  const layout = await layoutOf(target, draft.fleet, []);
  const stack = stackName(shortName(target.stack), draft.tenant(tenant)!.shard);
  const member = layout.members.find((each) => each.stack === stack);
  const resources = await readResources(layout, member);
  const urn = resources.find((it) => it.urn.endsWith(`:TenantCluster::${tenantId(tenant)}`))?.urn;
  return { saved: savedOf(resources, tenant), component: urn ? { stack: qualified(target, stack), urn } : undefined };
}

async function surveyWriting(
  { target, archive, subject, machines }: Pick<Survey, "target" | "archive" | "subject" | "machines">,
  storage: Storage,
  { aboveRevision, onProgress }: SurveyOptions,
  warnings: string[],
): Promise<Writing> {
  const { live } = target;
  const { controlPlane } = subject.entry.tenant;
  await checkStorage(live, controlPlane.cluster, storage, await live.list(kinds.TenantControlPlane));
  const objects = await objectWrites(live, controlPlane, archive.header, !subject.plane);
  const keys = await readableKeys(live, archive, !subject.plane);
  const encryption = encryptionConfig(controlPlane);
  const present = {
    nodes: new Set(machines.map(nodeOf)),
    bindings: bindingsOf(controlPlane),
    otherEncryptionKeys: encryption && objects.some(({ wanted }) => named(encryption)(wanted)),
    aboveRevision,
  };
  return withDataStore(live, target, storage.dataStore, async (etcd) => {
    const prefix = prefixOf(storage.schema);
    const { raise, warning } = await revisionRaise(etcd, storage.dataStore, archive.header, aboveRevision);
    if (warning) warnings.push(warning);
    onProgress?.(`Comparing the archive with DataStore ${storage.dataStore}.`);
    const nodes = new Set<string>();
    const [archived, stored] = [notingNodes(keys(), nodes), notingNodes(etcd.read(prefix), nodes)];
    const { changes, bytes } = await tally(differences(archived, stored, present));
    const lost = machines.filter((machine) => machine.status?.nodeRef && !nodes.has(nodeOf(machine)));
    const withoutNode = lost.map(({ metadata }) => metadata.name);
    const size = (await etcd.size()) + bytes;
    if (size > 0.8 * defaultQuota) {
      warnings.push(
        `DataStore ${storage.dataStore} may grow to ${mebibytes(size)}. Check its --quota-backend-bytes, which is ` +
          `${mebibytes(defaultQuota)} by default: a full etcd refuses the writes of all its tenants.`,
      );
    }
    return { storage, hasData: (await etcd.count(prefix)) > 0, keys, present, changes, objects, raise, withoutNode };
  });
}

/** @throws Refused if the tenant has come, gone or moved since the survey, or another restore has been at work. */
export async function confirmSurvey({ target, subject, found, stale }: Survey): Promise<void> {
  const { controlPlane } = subject.entry.tenant;
  const { cluster } = controlPlane;
  const plane = await target.live.get(kinds.TenantControlPlane, cluster);
  const hasCluster = await refuseUnsettled(target, controlPlane, plane);
  const place = (of?: Plane) => [of?.metadata.uid, of?.spec?.dataStore];
  const now = [place(plane), await readJournal(target.live, cluster)];
  if (isDeepStrictEqual(now, [place(subject.plane), found]) && !(stale && hasCluster)) return;
  throw new Refused([
    `${tenantId(cluster)} has changed since the restore was worked out, so nothing was written. Run it again.`,
  ]);
}

/** @throws Refused or CannotRun with what stands in the way. */
export async function survey(target: StackTarget, archive: Archive, options: SurveyOptions): Promise<Survey> {
  const { live } = target;
  const { header } = archive;
  const { tenant } = header;
  const id = tenantId(tenant);
  const [plane, found] = await Promise.all([live.get(kinds.TenantControlPlane, tenant), readJournal(live, tenant)]);
  let journal = journalFor(archive, found, plane);

  const draft = new Draft(target.fleetPath);
  if (!journal.returns && !draft.find(tenant)) {
    throw new Refused([
      `${id} runs, but the fleet has no entry for it. Put that back, or run: talos-fleet adopt ${id}`,
    ]);
  }
  addEntry(draft, header);
  if (options.datastore) {
    if (!journal.returns) throw new CannotRun(`--datastore: ${id} runs. Move it with \`talos-fleet migrate\`.`);
    draft.set(tenant, ["platform", "dataStore"], options.datastore);
  }
  const warnings = compareEntry(draft, header);
  const { saved, component } = await readHeld(target, draft, archive);
  if (journal.returns) warnings.push(...prepareReturn(draft, header, { ...header.saved, ...saved }));
  else if (!saved.facts) warnings.push(`The stack does not know ${id}. Afterwards, run: talos-fleet adopt ${id}`);

  const entry = draft.fleet.tenants.find((each) => idOf(each) === id)!;
  const { controlPlane } = entry.tenant;
  const { platform, credentialsGeneration } = controlPlane.cluster;
  const hasCluster = await refuseUnsettled(target, controlPlane, plane);
  const createsNamespace = !(await live.get(kinds.Namespace, { name: tenant.namespace }));
  if (createsNamespace && !platform.createNamespaces) {
    throw new Refused([`Namespace ${tenant.namespace} does not exist. Create it, or set platform.createNamespaces.`]);
  }
  if (!hasCluster && !plane) await refuseMissingLogins(live, controlPlane.cluster);
  if (journal.returns && controlPlane.cluster.hibernated) {
    warnings.push(`${id} returns hibernated, as its entry says. Its API server and workers start when you wake it.`);
  }
  const machines = await live.list(platform.clusterApi.kinds.Machine, tenant.namespace, {
    [keys.clusterName]: tenant.name,
  });
  const subject = { entry, shared: sharedParts(draft), saved, plane };
  const known = { target, archive, draft, subject, found, createsNamespace, machines, warnings };

  // A tenant that was written and has been deleted since has lost its keys again.
  const isWritten = journal.stage === "written" && (hasCluster || plane !== undefined);
  if (journal.stage === "written" && !isWritten) journal = { ...journal, stage: "writing" };
  const wanted = { dataStore: controlPlane.dataStore, schema: controlPlane.dataStoreSchema! };
  const writing = isWritten
    ? undefined
    : await surveyWriting(known, hasCluster || plane ? settledStorage(tenant, plane) : wanted, options, warnings);

  const isCa = named(secretNamed(secretNames(tenant).kubernetesCa));
  if (plane && writing?.objects.some(({ wanted }) => isCa(wanted))) {
    if (!saved.facts) throw new Refused([`The stack does not know ${id}. First run: talos-fleet adopt ${id}`]);
    journal = { ...journal, credentialsGeneration: journal.credentialsGeneration ?? credentialsGeneration + 1 };
    warnings.push("The archive has another CA. If the present one replaced it after a leak, the leak comes back.");
  }
  if (journal.credentialsGeneration && journal.credentialsGeneration > credentialsGeneration) {
    draft.set(tenant, ["credentialsGeneration"], journal.credentialsGeneration);
  }
  return { ...known, journal, writing, stale: hasCluster || plane ? undefined : component };
}

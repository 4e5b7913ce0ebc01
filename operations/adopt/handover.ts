/** Takes objects away from Flux and Helm. Nothing here uninstalls, and every step can be repeated. */
import type { Kind } from "../../components/base/kubernetes/kind";
import { kinds, knownKinds } from "../../components/base/kubernetes/kinds";
import { isKind, type LiveObject } from "../../components/base/kubernetes/live-object";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { type Data, isData, unlessEmpty } from "../../components/base/values/data";
import { type LiveCluster, poll } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import { fluxKeys, helmKeys } from "../../components/live/helm";
import { atVersion } from "../../components/live/objects";
import { Refused } from "../change/draft";
import { overwriteRemedy } from "./notes";
import { applicationLabels, isSuspended, readRelease, type Release } from "./release";

/** Cozystack lifts the suspension of a release that has this annotation once its newest revision is deleted. */
const plungerMark = "flux-plunger.cozystack.io/last-processed-version";

const nulls = (names: readonly string[]) => Object.fromEntries(names.map((name) => [name, null]));

/**
 * Flux neither upgrades nor uninstalls a suspended release. Any edit through Cozystack's API would write the release
 * anew without the suspension, so it loses the labels by which that API finds it.
 */
const suspension = {
  metadata: { labels: nulls(applicationLabels), annotations: nulls([plungerMark]) },
  spec: { suspend: true },
};

const newestRevision = (release: Release | undefined) => release?.history.at(-1)?.number;

/** @throws Refused if Helm has touched the release since it was read. */
export async function suspend(live: LiveCluster, release: Release): Promise<void> {
  if (release.helmRelease) await live.patch(kinds.HelmRelease, release, suspension);
  if (newestRevision(await readRelease(live, release)) === newestRevision(release)) return;
  throw new Refused([`The release ${tenantId(release)} changed after it was read. It is suspended now. Run again.`]);
}

/**
 * @throws Refused if Helm may have written to the objects of any of these releases since they were suspended. All are
 * suspended again by then.
 */
export async function confirmUntouched(live: LiveCluster, releases: readonly Release[]): Promise<void> {
  const problems: string[] = [];
  for (const release of releases) {
    const helmRelease = await live.get(kinds.HelmRelease, release);
    await live.patch(kinds.HelmRelease, release, suspension);
    const [from, to] = [newestRevision(release), newestRevision(await readRelease(live, release))];
    const events = [
      helmRelease && !isSuspended(helmRelease) && "its suspension was lifted",
      from !== to && `its newest revision went from ${from ?? "none"} to ${to ?? "none"}`,
    ].filter(Boolean);
    if (events.length === 0) continue;
    problems.push(
      `The release ${tenantId(release)} is kept, and suspended again: ${events.join(" and ")} during the adoption. ` +
        `${overwriteRemedy} Stop whatever did that, and run again.`,
    );
  }
  if (problems.length > 0) throw new Refused(problems);
}

/** Helm's record goes first: without it nothing can run the pre-delete hook, even if the suspension is lifted. */
export async function forget(live: LiveCluster, release: Release): Promise<void> {
  await confirmUntouched(live, [release]);
  const current = await readRelease(live, release);
  for (const secret of current?.storage ?? []) await live.delete(kinds.Secret, secret);
  await live.delete(kinds.HelmRelease, release);
  if (await poll(120, async () => ((await live.get(kinds.HelmRelease, release)) ? undefined : true))) return;
  throw new Refused([
    `HelmRelease ${tenantId(release)} is suspended, but Flux has not let it go. See that Flux runs, and run again.`,
  ]);
}

/** The merge patch that removes the keys which `wanted` lacks. */
export function surplus(live: unknown, wanted: unknown): Data | undefined {
  if (!isData(live) || !isData(wanted)) return undefined;
  const removals = Object.entries(live).map(
    ([key, value]) => [key, Object.hasOwn(wanted, key) ? surplus(value, wanted[key]) : null] as const,
  );
  return unlessEmpty(Object.fromEntries(removals.filter(([, removal]) => removal !== undefined)));
}

const helmManagers = ["helm", "helm-controller"];
const helmLabels = ["helm.sh/chart", ...Object.values(fluxKeys)];

function unmarking(object: LiveObject, wanted?: Manifest) {
  const { labels = {}, resourceVersion, managedFields = [] } = object.metadata;
  const managedBy = "app.kubernetes.io/managed-by";
  const stale = labels[managedBy] === "Helm" ? [...helmLabels, managedBy] : helmLabels;
  // While Helm shares a field, taking it out of the fleet would leave it on the object.
  const managers = managedFields.filter(
    ({ subresource, manager = "" }) => subresource || !helmManagers.includes(manager),
  );
  return {
    metadata: {
      resourceVersion,
      managedFields: unlessEmpty(managers),
      labels: nulls(stale),
      annotations: nulls(Object.values(helmKeys)),
    },
    // An older chart's addon may wait for the release that is going, or carry values that the fleet does not.
    spec:
      wanted && isKind(wanted, kinds.HelmRelease) ? surplus(object.spec, { ...wanted.spec, suspend: true }) : undefined,
  };
}

/** Removes Helm's marks, and its share in the fields, from an object that the stack has applied. */
export async function unmark(live: LiveCluster, object: LiveObject, wanted?: Manifest): Promise<void> {
  const kind = atVersion<Kind>(knownKinds[object.kind], object.apiVersion);
  for (let attempt = 1; ; attempt++) {
    const current = await live.get(kind, object.metadata);
    try {
      return current && (await live.patch(object, object.metadata, unmarking(current, wanted)));
    } catch (error) {
      if (!(error instanceof ClusterError && error.status === 409 && attempt < 20)) throw error;
    }
  }
}

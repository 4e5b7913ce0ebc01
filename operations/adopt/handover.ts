/** Takes objects away from Flux and Helm. Nothing here uninstalls, and every step can be repeated. */
import { fluxKeys, helmKeys } from "../../components/live/helm";
import { type LiveCluster, type LiveObject, poll } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import { type Data, dig, digList, digText, isData, unlessEmpty } from "../../components/base/values/data";
import { kinds } from "../../components/values/kinds";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { Refused } from "../change/draft";
import { readRelease, type Release } from "./release";

/** Cozystack lifts the suspension of a release that has this annotation once its newest revision is deleted. */
const plungerMark = "flux-plunger.cozystack.io/last-processed-version";

/** Flux neither upgrades nor uninstalls a suspended release. */
const suspension = { metadata: { annotations: { [plungerMark]: null } }, spec: { suspend: true } };

/** @throws Refused if Helm has touched the release since it was read. */
export async function suspend(live: LiveCluster, release: Release): Promise<void> {
  if (release.helmRelease) await live.patch(kinds.HelmRelease, release, suspension);
  const newest = (await readRelease(live, release))?.history.at(-1);
  if (newest?.number === release.history.at(-1)?.number) return;
  throw new Refused([`The release ${tenantId(release)} changed after it was read. It is suspended now. Run again.`]);
}

/** Helm's record goes first: without it nothing can run the pre-delete hook, even if the suspension is lifted. */
export async function forget(live: LiveCluster, release: Release): Promise<void> {
  await live.patch(kinds.HelmRelease, release, suspension);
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

function unmarking(object: LiveObject, wanted?: Manifest): Data {
  const { labels = {}, resourceVersion } = object.metadata;
  const managedBy = "app.kubernetes.io/managed-by";
  const stale = labels[managedBy] === "Helm" ? [...helmLabels, managedBy] : helmLabels;
  // While Helm shares a field, taking it out of the fleet would leave it on the object.
  const managers = digList(object, "metadata", "managedFields").filter(
    (entry) => dig(entry, "subresource") || !helmManagers.includes(digText(entry, "manager") ?? ""),
  );
  const nulls = (names: string[]) => Object.fromEntries(names.map((name) => [name, null]));
  return {
    metadata: {
      resourceVersion,
      managedFields: unlessEmpty(managers),
      labels: nulls(stale),
      annotations: nulls(Object.values(helmKeys)),
    },
    // An older chart's addon may wait for the release that is going, or carry values that the fleet does not.
    spec:
      object.kind === "HelmRelease" && wanted
        ? surplus(object.spec, { ...(wanted.spec as Data), suspend: true })
        : undefined,
  };
}

/** Removes Helm's marks, and its share in the fields, from an object that the stack has applied. */
export async function unmark(live: LiveCluster, object: LiveObject, wanted?: Manifest): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const current = await live.get(object, object.metadata);
    try {
      return current && (await live.patch(object, object.metadata, unmarking(current, wanted)));
    } catch (error) {
      if (!(error instanceof ClusterError && error.status === 409 && attempt < 20)) throw error;
    }
  }
}

/** Where a tenant's data is, and where it is going, as the management cluster tells it. */
import * as z from "zod";
import { kinds } from "../../components/base/kubernetes/kinds";
import type { Live } from "../../components/base/kubernetes/live-object";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import type { LiveCluster } from "../../components/live/cluster";
import { storageOf } from "../../components/live/datastore";
import { readControlPlane } from "../../components/live/endpoint";

/** On the TenantControlPlane while a migration is under way, so that running the command again finishes it. */
export const underWayKey = "talos-fleet/migration";

const noteSchema = z.object({ from: z.string(), to: z.string(), backup: z.string().optional() });

export type Note = z.output<typeof noteSchema>;

export interface Standing {
  readonly plane: NonNullable<Awaited<ReturnType<typeof readControlPlane>>>;
  readonly inner: Live<typeof kinds.TenantControlPlane>;
  /** The DataStore that Kamaji is asked to use. */
  readonly asked: string;
  /** The DataStore that has the data. It changes once Kamaji has copied all of it. */
  readonly holder: string;
  /** The tenant's name within a DataStore. */
  readonly schema: string;
  /** Kamaji's word for the control plane's state, such as `Ready` or `Migrating`. */
  readonly status: string;
  /** What the run of `migrate` that asked for `asked` wrote down, until a run has finished. */
  readonly note?: Note;
}

/** Undefined if the annotation is absent or damaged. Kamaji's objects then decide alone. */
function parseNote(text: string | undefined): Note | undefined {
  try {
    return noteSchema.parse(JSON.parse(text ?? ""));
  } catch {
    return undefined;
  }
}

/** Undefined until Kamaji has given the tenant a place in a DataStore. */
export async function readStanding(live: LiveCluster, tenant: ClusterRef): Promise<Standing | undefined> {
  const [plane, inner] = await Promise.all([
    readControlPlane(live, tenant),
    live.get(kinds.TenantControlPlane, tenant),
  ]);
  const storage = storageOf(inner);
  if (!plane || !inner || !storage) return undefined;
  const { dataStore: holder, schema } = storage;
  const asked = plane.spec?.dataStoreName ?? inner.spec?.dataStore ?? holder;
  const note = parseNote(inner.metadata.annotations?.[underWayKey]);
  const status = inner.status?.kubernetesResources?.version?.status ?? "Unknown";
  return { plane, inner, asked, holder, schema, status, note: note?.to === asked ? note : undefined };
}

/** Whether the tenant runs on this DataStore, and nothing is about to move it. */
export const runsOn = ({ asked, inner, holder, status }: Standing, dataStore: string): boolean =>
  status === "Ready" && [asked, inner.spec?.dataStore, holder].every((name) => name === dataStore);

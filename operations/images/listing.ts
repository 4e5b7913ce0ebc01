/** What `images` shows. */
import { keys } from "../../components/base/kubernetes/names";
import { formatBytes } from "../../components/base/values/quantity";
import { capacityOf, type ImportState, importState } from "../../components/live/golden-health";
import { LiveView } from "../../components/live/view";
import { diskOf } from "../../components/model/catalog/disk";
import { parseGoldenName } from "../../components/model/talos/flavour";
import { type ClusterOptions, openCluster } from "../pulumi/target";
import { goldensOf } from "./goldens";
import { loadForImages } from "./reads";
import { ownerOf, type User, Users } from "./users";

export interface Image {
  readonly namespace?: string;
  readonly name: string;
  readonly flavour: ReturnType<typeof parseGoldenName>;
  /** The DataVolume's, or `Missing`. */
  readonly phase: string;
  readonly state: ImportState["state"];
  /** Why it cannot be cloned now. */
  readonly problem?: string;
  /** The claim's real capacity, or the request until there is one. */
  readonly size?: string;
  readonly storageClass?: string;
  readonly owner?: string;
  readonly deprecatedAfter?: string;
  readonly users: readonly User[];
}

export interface ImageList {
  readonly goldens: Image[];
}

/** The goldens of a management cluster, with their phase, size and every user. It only reads. */
export async function listImages(options: ClusterOptions): Promise<ImageList> {
  return { goldens: await describeGoldens(new LiveView(openCluster(options))) };
}

export async function describeGoldens(view: LiveView): Promise<Image[]> {
  await loadForImages(view);
  const images = goldensOf(view, new Users(view)).map(async ({ namespace, name, volume, grant, users }) => {
    const claim = await view.get("PersistentVolumeClaim", namespace, name);
    const asked = diskOf(volume ?? {}, namespace);
    const size = capacityOf(claim) ?? asked.size;
    const { state, summary } = importState(volume);
    return {
      namespace,
      name,
      flavour: parseGoldenName(name),
      phase: state === "missing" ? "Missing" : (volume?.status?.phase ?? "Pending"),
      state,
      problem: state === "ready" ? undefined : `It ${summary}.`,
      size: size && formatBytes(size),
      storageClass: claim?.spec?.storageClassName ?? (asked.storageClass || undefined),
      owner: ownerOf(volume ?? grant[0]),
      deprecatedAfter: volume?.metadata.annotations?.[keys.deprecatedAfter],
      users,
    };
  });
  return Promise.all(images);
}

export const isBroken = ({ state, users }: Image): boolean =>
  state === "stuck" || (state === "missing" && users.length > 0);

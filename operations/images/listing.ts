/** What `images` shows. */
import { parseGoldenName } from "../../components/model/talos/flavour";
import { capacityOf, type ImportState, importState } from "../../components/live/golden-health";
import type { Inventory } from "../../components/live/inventory";
import { addressText, diskOf } from "../../components/live/objects";
import { digText } from "../../components/base/values/data";
import { keys } from "../../components/base/kubernetes/names";
import { formatBytes } from "../../components/base/values/quantity";
import { printable, table } from "../../cli/text";
import { goldensOf } from "./goldens";
import { ownerOf, readHoldings, type User, Users, userText } from "./users";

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

export async function listImages(cluster: Inventory): Promise<Image[]> {
  const holdings = await readHoldings(cluster);
  const images = goldensOf(holdings, new Users(holdings)).map(async ({ namespace, name, volume, grant, users }) => {
    const claim = await cluster.get("PersistentVolumeClaim", namespace, name);
    const asked = diskOf(volume, namespace);
    const size = capacityOf(claim) ?? asked.size;
    const { state, summary } = importState(volume);
    return {
      namespace,
      name,
      flavour: parseGoldenName(name),
      phase: state === "missing" ? "Missing" : (digText(volume, "status", "phase") ?? "Pending"),
      state,
      problem: state === "ready" ? undefined : `It ${summary}.`,
      size: size && formatBytes(size),
      storageClass: digText(claim, "spec", "storageClassName") ?? (asked.storageClass || undefined),
      owner: ownerOf(volume ?? grant[0]),
      deprecatedAfter: volume?.metadata.annotations?.[keys.deprecatedAfter],
      users,
    };
  });
  return Promise.all(images);
}

export const isBroken = ({ state, users }: Image): boolean =>
  state === "stuck" || (state === "missing" && users.length > 0);

export function imagesText(images: readonly Image[]): string {
  if (images.length === 0) return "The cluster has no goldens.";
  const rows = images.map((image) => [
    addressText(image),
    image.phase,
    image.size ?? "-",
    image.storageClass ?? "-",
    String(image.users.length),
    image.owner ?? "-",
  ]);
  const details = images.flatMap((image) => {
    const { problem, deprecatedAfter, users } = image;
    const notes = [problem, deprecatedAfter && `Deprecated after ${deprecatedAfter}.`, ...users.map(userText)];
    const lines = notes.flatMap((note) => (note ? [`  ${note}`] : []));
    return lines.length > 0 ? ["", addressText(image), ...lines] : [];
  });
  return [table(["GOLDEN", "PHASE", "SIZE", "CLASS", "USERS", "OWNER"], rows), ...details.map(printable)].join("\n");
}

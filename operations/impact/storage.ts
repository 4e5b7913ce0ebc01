/** Whether the storage has room for new disks, as far as its drivers say. */
import type { Found } from "../../components/live/objects";
import { groupBy } from "../common/lists";
import { bytesText, numberOf, total } from "./amounts";
import { answer, type Answer, type Demand, type Reading, type StorageRoom, together } from "./model";

type StorageClass = Found<"StorageClass">;

const defaultMark = "storageclass.kubernetes.io/is-default-class";

/** Of several, Kubernetes takes the newest. */
export const defaultClassOf = (classes: readonly StorageClass[]): StorageClass | undefined =>
  classes
    .filter(({ metadata }) => metadata.annotations?.[defaultMark] === "true")
    .sort((a, b) => Date.parse(b.metadata.creationTimestamp) - Date.parse(a.metadata.creationTimestamp))[0];

export function storageRoom(
  classes: readonly StorageClass[],
  published: readonly Found<"CSIStorageCapacity">[],
): StorageRoom[] {
  const byClass = groupBy(published, ({ storageClassName }) => storageClassName);
  const preferred = defaultClassOf(classes);
  return classes.map((it) => {
    const room = { class: it.metadata.name, isDefault: it === preferred };
    const segments = byClass.get(room.class)?.filter(({ capacity }) => capacity !== undefined) ?? [];
    if (segments.length === 0) return room;
    return {
      ...room,
      free: total(segments.map(({ capacity }) => numberOf(capacity) ?? 0)),
      largestVolume: Math.max(...segments.map((each) => numberOf(each.maximumVolumeSize ?? each.capacity) ?? 0)),
    };
  });
}

/** An answer for each demand, if all are made at once. */
export function storageAnswers(
  demands: readonly Demand[],
  storage: Reading<readonly StorageRoom[]> | undefined,
): Answer[] {
  const classes = storage && "value" in storage ? storage.value : undefined;
  const roomOf = (name: string) => classes?.find((room) => (name ? room.class === name : room.isDefault));
  const claims = groupBy(
    demands.flatMap((demand) => Object.entries(demand.storage)),
    ([name]) => roomOf(name),
  );

  const answerFor = ([name, { largest }]: [string, Demand["storage"][string]]): Answer => {
    if (!storage || "unread" in storage)
      return answer([], [`The free storage could not be read. ${storage?.unread ?? ""}`.trim()]);
    const room = roomOf(name);
    if (!room) return answer([name ? `There is no StorageClass ${name}.` : "There is no default StorageClass."]);
    const { class: title, free, largestVolume = Infinity } = room;
    if (free === undefined) return answer([], [`The driver of StorageClass ${title} publishes no free capacity.`]);
    const needed = total(claims.get(room)!.map(([, { bytes }]) => bytes));
    if (needed > free)
      return answer([`StorageClass ${title} has ${bytesText(free)} free, and the peak needs ${bytesText(needed)}.`]);
    const tooLarge = `StorageClass ${title} can make no volume above ${bytesText(largestVolume)}, and one needs ${bytesText(largest)}.`;
    return answer(largest > largestVolume ? [tooLarge] : []);
  };
  return demands.map((demand) => together(Object.entries(demand.storage).map(answerFor)));
}

/** The text of `images`. */
import { addressText } from "../components/live/objects";
import type { Image } from "../operations/images/listing";
import { userText } from "../operations/images/users";
import { printable, table } from "./text";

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

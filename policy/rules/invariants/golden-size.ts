import * as z from "zod";
import * as field from "../../../components/base/checks/fields";
import { amount, formatBytes } from "../../../components/base/values/quantity";
import { minTalosDisk, talosDiskProblem } from "../../../components/model/catalog/rules";
import { talosVolumeKinds, talosVolumeOf } from "../../objects/volumes";
import { objectRule } from "../rule";

export const goldenSize = objectRule({
  name: "golden-size",
  description:
    "A golden, or a boot disk that is imported, is large enough for Talos, because its import never ends otherwise.",
  kinds: talosVolumeKinds,
  settings: z.strictObject({
    minSize: field.textOrNumber(field.bytes).default(formatBytes(minTalosDisk)).describe("The least size."),
  }),
  *judge(object, { minSize }) {
    const volume = talosVolumeOf(object);
    if (!volume || volume.isClone) return;
    const least = amount(minSize);
    yield volume.size
      ? talosDiskProblem(volume.size, least)
      : `The volume has no size. Give at least ${formatBytes(least)}.`;
  },
});

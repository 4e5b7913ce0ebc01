import { show } from "../../../components/base/checks/problems";
import { keys } from "../../../components/base/kubernetes/names";
import { anyVersion } from "../../objects/object";
import { talosVolumeKinds, talosVolumeOf } from "../../objects/volumes";
import { noSettings, objectRule } from "../rule";

/** The spellings that Go's ParseBool takes for false. */
const off = /^(0|f|false)$/i;

export const cloneUsesPopulator = objectRule({
  name: "clone-uses-populator",
  description:
    "Neither a golden nor a clone of it turns CDI's populators off, because every disk would then be copied over " +
    "the pod network.",
  kinds: talosVolumeKinds,
  settings: noSettings,
  *judge(object) {
    const volume = talosVolumeOf(object);
    if (!volume || !(object.is(anyVersion.DataVolume) || volume.isClone)) return;
    const value = volume.annotation(keys.usePopulator).text();
    if (!value || !off.test(value)) return;
    yield `The ${volume.isClone ? "clone" : "golden"} has the annotation ${keys.usePopulator}: ${show(value)}. Remove it.`;
  },
});

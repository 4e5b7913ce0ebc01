import { objectName } from "../../../components/base/checks/fields";
import { show } from "../../../components/base/checks/problems";
import { anyVersion } from "../../objects/object";
import { asGolden, talosVolumeKinds, volumesOf } from "../../objects/volumes";
import { objectRule } from "../rule";
import { allowList, useOneOf } from "./allow-list";

export const allowedStorageClasses = objectRule({
  name: "allowed-storage-classes",
  description:
    "Goldens and workers' disks use approved StorageClasses, because the class decides whether a VM can migrate and " +
    "outlive its host.",
  kinds: talosVolumeKinds,
  settings: allowList(objectName, "Names of StorageClasses."),
  *judge(object, { allowed }) {
    if (!allowed || (object.is(anyVersion.DataVolume) && !asGolden(object))) return;
    for (const { storageClass } of volumesOf(object)) {
      if (allowed.includes(storageClass)) continue;
      yield storageClass
        ? `The StorageClass ${show(storageClass)} is not allowed. ${useOneOf(allowed)}`
        : `A volume names no StorageClass, so it gets whichever is the default. Use ${allowed.map(show).join(" or ")}.`;
    }
  },
});

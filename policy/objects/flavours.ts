import { show } from "../../components/base/checks/problems";
import { parseImage } from "./images";
import { configSources, type ConfigTemplate, imagesOf } from "./machine-config";
import { anyVersion, type KubeObject } from "./object";
import { type FoundFlavour, talosVolumeKinds, talosVolumeOf } from "./volumes";

export const flavourKinds = [...talosVolumeKinds, anyVersion.TalosConfigTemplate];

/** The flavours that a TalosConfigTemplate installs. */
export function installerFlavours(template: ConfigTemplate): FoundFlavour[] {
  return imagesOf(configSources(template), "installerImage").map((image) => {
    const { name = "", tag = "" } = parseImage(image) ?? {};
    return { schematicID: name, version: tag, origin: "installer image" };
  });
}

/** Every flavour that a golden, a machine template or a config template names. */
export const flavoursIn = (object: KubeObject): FoundFlavour[] =>
  object.is(anyVersion.TalosConfigTemplate) ? installerFlavours(object) : (talosVolumeOf(object)?.flavours ?? []);

export const sameFlavour = (a: FoundFlavour, b: FoundFlavour): boolean =>
  a.schematicID === b.schematicID && a.version === b.version;

export const showFlavour = ({ schematicID, version }: FoundFlavour): string =>
  `Talos ${show(version)} of schematic ${show(schematicID)}`;

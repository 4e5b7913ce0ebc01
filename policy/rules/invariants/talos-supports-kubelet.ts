import { parseVersion } from "../../../components/base/values/version";
import { talosWindowProblem } from "../../../components/model/platform/versions";
import { installerFlavours } from "../../objects/flavours";
import { parseImage } from "../../objects/images";
import { configSpec, imagesOf } from "../../objects/machine-config";
import { anyVersion } from "../../objects/object";
import { Pool } from "../../objects/pool";
import { noSettings, stackRule } from "../rule";

const versions = (candidates: (string | undefined)[]) =>
  candidates.filter((text): text is string => text !== undefined && parseVersion(text) !== undefined);

export const talosSupportsKubelet = stackRule({
  name: "talos-supports-kubelet",
  description: "A pool's Talos supports its kubelet, because a worker rejects its config at boot otherwise.",
  kinds: [anyVersion.MachineDeployment],
  settings: noSettings,
  *judge(deployment, stack) {
    const pool = new Pool(deployment, stack);
    const config = pool.configTemplate;
    if (!config) return;
    const run = versions([pool.bootFlavour, ...installerFlavours(config)].map((flavour) => flavour?.version));
    // This field names the config's format, which may be older than the Talos that reads it.
    const talos = run.length > 0 ? run : versions([configSpec(config).at("talosVersion").text()]);
    if (talos.length === 0 && !config.leavesSpecAlone) {
      yield "Neither the boot disk nor the machine config gives a Talos version. Set machine.install.image.";
    }
    const tags = imagesOf(pool.configSources, "kubeletImage").map((image) => parseImage(image)?.tag);
    for (const kubelet of versions([pool.version, ...tags])) {
      for (const version of talos) yield talosWindowProblem(version, kubelet);
    }
  },
});

import { keys } from "../../../components/base/kubernetes/names";
import { installerFlavours, sameFlavour, showFlavour } from "../../objects/flavours";
import { anyVersion } from "../../objects/object";
import { Pool } from "../../objects/pool";
import { noSettings, stackRule } from "../rule";

export const installerMatchesDisk = stackRule({
  name: "installer-matches-disk",
  description:
    "A pool's installer has its boot disk's flavour, because an upgrade or reinstall would otherwise change a " +
    "worker's Talos or drop its extensions.",
  kinds: [anyVersion.MachineDeployment],
  settings: noSettings,
  *judge(deployment, stack) {
    const pool = new Pool(deployment, stack);
    const { machineTemplate: machine, configTemplate: config } = pool;
    if (!config || !machine?.is(anyVersion.KubevirtMachineTemplate) || machine.leavesSpecAlone) return;
    const disk = pool.bootFlavour;
    for (const installer of installerFlavours(config)) {
      if (!disk) {
        yield (
          `Nothing says which Talos ${machine.owner} boots. Import the disk from an Image Factory URL, or state ` +
          `its schematicID and version as JSON in the DataVolume's annotation ${keys.flavour}.`
        );
      } else if (!sameFlavour(installer, disk)) {
        yield (
          `The installer is ${showFlavour(installer)}, but the boot disk is ${showFlavour(disk)}. Set ` +
          "machine.install.image to the disk's schematic and version."
        );
      }
    }
  },
});

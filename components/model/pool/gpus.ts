/** Whether a pool's cards, its image and its kernel modules fit together. */
import type { Report } from "../../base/checks/problems";
import { knownExtensions } from "../talos/known-extensions";
import type { Pool } from "./resolve";

export const isNvidiaDevice = (name: string): boolean => name.startsWith("nvidia.com/");

/** Not every name that starts so: the kernel has modules of its own, such as nvidiafb. */
export const isNvidiaModule = (name: string): boolean => /^nvidia([_-](uvm|drm|modeset|peermem|fs))?$/.test(name);

const isDriver = (extension: string) => /(^|\/)(nonfree-kmod-nvidia|nvidia-open-gpu-kernel-modules)\b/.test(extension);

/** These run services that wait for the driver to find a card, and Talos's boot waits for them. */
const needsCard = (extension: string) => /(^|\/)nvidia-(container-toolkit|fabricmanager)\b/.test(extension);

const loadModules = "List nvidia, nvidia_uvm, nvidia_drm and nvidia_modeset in kernelModules";

export function checkGpus({ settings, machine, kernelModules, catalog }: Pool, report: Report): void {
  const { schematicID } = machine.flavour;
  const schematic = `The schematic ${schematicID.slice(0, 8)}…`;
  const extensions = knownExtensions(schematicID, catalog?.goldens ?? []);
  const hasCard = machine.gpus.some(isNvidiaDevice);
  const loads = kernelModules.some(({ name }) => isNvidiaModule(name));
  // A pool that lists its own modules, and none of NVIDIA's, has some other use for its card.
  const wantsDriver = loads || (hasCard && !settings.kernelModules);
  const offending = { schematicID, hasCard, loads };
  const service = extensions?.find(needsCard);

  if (wantsDriver && extensions && !extensions.some(isDriver)) {
    const key = !hasCard ? "kernelModules" : settings.gpus.length > 0 ? "gpus" : "instanceType";
    report
      .at(key)
      .hazard(
        "gpu-driver-missing",
        `${schematic} has no NVIDIA driver, so the workers cannot load its modules or use a GPU. Set this pool's ` +
          "talos.schematicID to one with siderolabs/nvidia-open-gpu-kernel-modules-production and " +
          "siderolabs/nvidia-container-toolkit-production.",
        offending,
      );
  } else if (service && !hasCard && !(machine.mayHaveOtherGpus && loads)) {
    report.hazard(
      "gpu-missing",
      `${schematic} has ${service}, but the pool ${machine.mayHaveOtherGpus ? "loads no NVIDIA module" : "has no NVIDIA GPU"}, ` +
        "so its workers never finish booting, and reboot about every 70 minutes. Give this pool a talos.schematicID " +
        `without NVIDIA's extensions.${machine.mayHaveOtherGpus ? ` Or, if its VMs have a card: ${loadModules}.` : ""}`,
      offending,
    );
  } else if (!loads && (wantsDriver || extensions?.some(isDriver))) {
    const [cause, remedy] = hasCard
      ? ["The pool has an NVIDIA GPU", loadModules]
      : [`${schematic} has NVIDIA's driver`, "Give a pool with no GPU a talos.schematicID without it"];
    report
      .at("kernelModules")
      .warn("gpu-driver-unloaded", `${cause}, but nothing loads the driver's modules. ${remedy}.`);
  }
}

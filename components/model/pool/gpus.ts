/** Whether a pool's cards, its image and its kernel modules fit together. */
import type { Report } from "../../base/checks/problems";
import { digList, digText } from "../../base/values/data";
import { knownExtensions } from "../talos/known-extensions";
import type { Pool } from "./resolve";

export const isNvidiaDevice = (name: string): boolean => name.startsWith("nvidia.com/");

/** Not every name that starts so: the kernel has modules of its own, such as nvidiafb. */
export const isNvidiaModule = (name: string): boolean => /^nvidia([_-](uvm|drm|modeset|peermem|fs))?$/.test(name);

const isDriver = (extension: string) => /(^|\/)(nonfree-kmod-nvidia|nvidia-open-gpu-kernel-modules)\b/.test(extension);

/** These run services that wait for the driver to find a card, and Talos's boot waits for them. */
const needsCard = (extension: string) => /(^|\/)nvidia-(container-toolkit|fabricmanager)\b/.test(extension);

const loadModules = "List nvidia, nvidia_uvm, nvidia_drm and nvidia_modeset in kernelModules";

/** Modules that Talos has only with an extension. The factory gives the first name's extension for the second too. */
const extensionModules: ReadonlyMap<string, readonly string[]> = new Map([
  ["amdgpu", ["amdgpu", "amdgpu-firmware"]],
  ["i915", ["i915", "i915-ucode"]],
  ["drbd", ["drbd"]],
  ["zfs", ["zfs"]],
]);

/** What a pool's workers boot with. */
interface Image {
  /** As a message starts with it. */
  readonly schematic: string;
  readonly extensions?: readonly string[];
  /** Those that are loaded, whether by `kernelModules` or by a patch. */
  readonly modules: readonly string[];
}

function checkOtherModules({ schematic, extensions, modules }: Image, report: Report): void {
  // An extension of somebody else's may hold any module.
  if (!extensions?.every((name) => name.startsWith("siderolabs/"))) return;
  for (const [module, sources] of extensionModules) {
    if (!modules.includes(module) || sources.some((name) => extensions.includes(`siderolabs/${name}`))) continue;
    const remedy = `Give this pool a schematic with siderolabs/${sources[0]}, or remove the module.`;
    report.warn("module-missing", `${schematic} has no module ${module}, so the workers cannot load it. ${remedy}`);
  }
}

/** The toolkit's extension holds the driver's libraries, which work only with the modules of their own version. */
function toolkitProblem({ schematic, extensions = [] }: Image): string | undefined {
  const driver = extensions.find(isDriver) ?? "";
  const branch = /^siderolabs\/.*-(lts|production)$/.exec(driver)?.[1];
  if (!branch) return undefined;
  const toolkit = extensions.find((name) => name.includes("nvidia-container-toolkit"));
  const wanted = `siderolabs/nvidia-container-toolkit-${branch}`;
  if (!toolkit) return `${schematic} has ${driver}, but not its libraries, so no pod can use a GPU. Add ${wanted}.`;
  if (toolkit === wanted || !/-(lts|production)$/.test(toolkit)) return undefined;
  return `${schematic} has ${driver} and ${toolkit}, whose versions differ, so no pod can use a GPU. Use ${wanted}.`;
}

function checkNvidia({ settings, machine, kernelModules }: Pool, image: Image, report: Report): void {
  const { schematicID } = machine.flavour;
  const { schematic, extensions } = image;
  const hasCard = machine.gpus.some(isNvidiaDevice);
  const loads = image.modules.some(isNvidiaModule);
  const isPatched = loads !== kernelModules.some(({ name }) => isNvidiaModule(name));
  // A pool that lists its own modules, and none of NVIDIA's, has some other use for its card.
  const wantsDriver = loads || (hasCard && !settings.kernelModules);
  const offending = { schematicID, hasCard, loads, ...(isPatched && { isPatched }) };
  const service = extensions?.find(needsCard);

  if (wantsDriver && extensions && !extensions.some(isDriver)) {
    const modulesAt = isPatched ? ["talos", "patches"] : ["kernelModules"];
    report
      .at(...(hasCard ? [settings.gpus.length > 0 ? "gpus" : "instanceType"] : modulesAt))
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
  } else if (loads) report.warn("gpu-toolkit", toolkitProblem(image));
}

/** @param patched The pool's config, if it has patches. */
export function checkDrivers(pool: Pool, patched: readonly object[] | undefined, report: Report): void {
  const { schematicID } = pool.machine.flavour;
  const loaded = patched ? digList(patched[0], "machine", "kernel", "modules") : pool.kernelModules;
  const image = {
    schematic: `The schematic ${schematicID.slice(0, 8)}…`,
    extensions: knownExtensions(schematicID, pool.catalog?.goldens ?? []),
    modules: loaded.flatMap((module) => digText(module, "name") ?? []),
  };
  checkNvidia(pool, image, report);
  checkOtherModules(image, report.at("kernelModules"));
}

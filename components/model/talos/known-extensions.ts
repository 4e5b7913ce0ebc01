/** Which extensions a schematic has. Its ID is a hash, so they are known only of a schematic that can be computed. */
import { schematicId, schematicSchema } from "./schematic";

const agent = "siderolabs/qemu-guest-agent";

/** Each driver with its toolkit, in both orders, since the factory's web form sorts them and its API does not. */
const nvidiaPairs = ["production", "lts"].flatMap((branch) =>
  ["nonfree-kmod-nvidia", "nvidia-open-gpu-kernel-modules"].flatMap((driver) => {
    const pair = [driver, "nvidia-container-toolkit"].map((name) => `siderolabs/${name}-${branch}`);
    return [pair, pair.toReversed()];
  }),
);

/** The empty schematic, the default one, and the usual ones for NVIDIA's cards. */
const usualSchematics: ReadonlyMap<string, readonly string[]> = new Map(
  [[], [agent], ...nvidiaPairs.flatMap((pair) => [pair, [...pair, agent], [agent, ...pair]])].map((extensions) => [
    schematicId(schematicSchema.parse({ extensions })),
    extensions,
  ]),
);

interface Described {
  readonly flavour: { readonly schematicID: string };
  readonly extensions?: readonly string[];
}

/** Undefined unless the schematic is a usual one, or one of the goldens spells it out. */
export const knownExtensions = (id: string, goldens: readonly Described[]): readonly string[] | undefined =>
  usualSchematics.get(id) ??
  goldens.find(({ flavour, extensions }) => extensions && flavour.schematicID === id)?.extensions;

import type Big from "big.js";
import { keys } from "../../components/base/kubernetes/names";
import { catalogSchema } from "../../components/model/catalog/schema";
import { parseJson } from "./documents";
import { Undecidable } from "./field";
import { anyVersion, type KubeObject } from "./object";
import type { Stack } from "./stack";
import { bootDiskOf, type FoundFlavour, Volume } from "./volumes";

/** What rules ask about a golden, whether it is an object of the stack or an entry in the policy config. */
export interface KnownGolden {
  readonly size?: Big;
  readonly storageClass: string;
  readonly flavours: readonly FoundFlavour[];
  readonly cloneCompatible: readonly (readonly string[])[];
  readonly deprecatedAfter?: string;
}

class GoldenInStack extends Volume implements KnownGolden {
  get cloneCompatible(): string[][] {
    const text = this.annotation(keys.cloneCompatible).text();
    const groups = text ? catalogSchema.shape.cloneCompatible.safeParse(parseJson(text) ?? null).data : [];
    if (groups) return groups;
    throw new Undecidable(
      `The annotation ${keys.cloneCompatible} of ${this.field.owner} cannot be read. Write it like [["a", "b"]].`,
    );
  }

  get deprecatedAfter(): string | undefined {
    return this.annotation(keys.deprecatedAfter).text();
  }
}

export interface Clone {
  readonly disk: Volume;
  /** The golden's `namespace/name`. */
  readonly id: string;
  /** Absent if it is neither in the stack nor in the policy config. */
  readonly golden?: KnownGolden;
}

/** What a machine template's boot disk clones. The object wins over the config, since a transform may have changed it. */
export function cloneOf(template: KubeObject, stack: Stack): Clone | undefined {
  const disk = bootDiskOf(template);
  if (!disk?.cloned) return undefined;
  const { namespace, name } = disk.cloned;
  const clone = { disk, id: `${namespace}/${name}` };

  const object = stack.find(anyVersion.DataVolume, namespace, name, template);
  if (object?.hasSpec) return { ...clone, golden: new GoldenInStack(object, object) };
  const { goldens = [], cloneCompatible = [] } = stack.catalog ?? {};
  const entry = goldens.find((golden) => golden.namespace === namespace && golden.name === name);
  const flavours = entry ? [{ ...entry.flavour, origin: "golden" }] : [];
  return { ...clone, golden: entry && { ...entry, flavours, cloneCompatible } };
}

/** The same, for a rule that has nothing to judge without the golden. */
export function knownCloneOf(template: KubeObject, stack: Stack): Required<Clone> | undefined {
  const clone = cloneOf(template, stack);
  if (!clone) return undefined;
  if (clone.golden) return { ...clone, golden: clone.golden };
  throw new Undecidable(
    "Its golden is not in this stack or in the policy config's catalog, so the rule cannot be judged. Add it to one.",
  );
}

import type { Path } from "../../base/checks/problems";
import type { Data } from "../../base/values/data";

/** One `$patch: delete`. */
export interface Deletion {
  /** Where it is written in its document. Empty for the whole document. */
  readonly path: Path;
  /** In a list, the key and the value of the item that goes. */
  readonly item?: readonly [key: string, value: unknown];
}

/** One document of a patch, checked. */
export interface Patch {
  /** Where it is in its list of patches. */
  readonly at: Path;
  readonly kind: string;
  readonly name?: string;
  /** They are applied first, in order. */
  readonly deletions: readonly Deletion[];
  /** What is merged. Absent if it only deletes. */
  readonly body?: Data;
  /** Its keys that only later Talos minors have. */
  readonly needs: readonly { readonly path: Path; readonly minor: string }[];
}

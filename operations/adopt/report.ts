import { tenantId } from "../../components/base/kubernetes/names";
import type { Adoption, Survey } from "./survey";

/** An adoption, as `--json` prints it. */
export interface AdoptionReport {
  /** False until it has been applied. */
  readonly done: boolean;
  readonly tenants: readonly {
    readonly tenant: string;
    /** `helm` is Cozystack's, `cluster` runs but no release or state knows it, and `stack` is in this stack already. */
    readonly from: Adoption["from"];
    /** What is different afterwards. */
    readonly changes: readonly string[];
    /** What the fleet does not say, or says differently from what runs. */
    readonly notCarried: readonly string[];
    /** The pools whose workers are replaced. */
    readonly rolls: readonly string[];
  }[];
  /** What happens to the goldens. */
  readonly catalog: readonly string[];
  /** The fleet files that are written, with their new text. */
  readonly files: readonly { readonly file: string; readonly text: string }[];
}

export function reportOf({ adoptions, catalogNotes }: Survey, files: AdoptionReport["files"]): AdoptionReport {
  const tenants = adoptions.map(({ running, from, notes }) => ({
    tenant: tenantId(running),
    from,
    changes: notes.changes,
    notCarried: notes.messages("warning"),
    rolls: notes.rolls,
  }));
  return { done: false, tenants, catalog: catalogNotes.changes, files };
}

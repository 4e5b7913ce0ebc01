import { tenantId } from "../../components/base/kubernetes/names";
import { bullets } from "../change/command";
import type { Adoption, Survey } from "../../operations/adopt/survey";

/** An adoption, as `--json` prints it. */
export interface AdoptionReport {
  readonly tenants: readonly {
    readonly tenant: string;
    readonly from: Adoption["from"];
    readonly changes: readonly string[];
    readonly notCarried: readonly string[];
    /** The pools whose workers are replaced. */
    readonly rolls: readonly string[];
  }[];
  readonly catalog: readonly string[];
  /** The fleet files that are written, with their new text. */
  readonly files: readonly { readonly file: string; readonly text: string }[];
}

export function reportOf({ adoptions, catalogNotes }: Survey, files: AdoptionReport["files"]): AdoptionReport {
  const tenants = adoptions.map(({ running, from, notes: { changes, notCarried, rolls } }) => ({
    tenant: tenantId(running),
    from,
    changes,
    notCarried,
    rolls,
  }));
  return { tenants, catalog: catalogNotes.changes, files };
}

const origins = {
  helm: "is taken over from Cozystack",
  cluster: "is recovered from the cluster",
  stack: "is in the stack already",
};

export function describeAdoption({ tenants, catalog, files }: AdoptionReport): string {
  const sections = [
    ...tenants.map(({ tenant, from, changes, notCarried, rolls }) => [
      `${tenant} ${origins[from]}. ${rolls.length > 0 ? `Every worker of ${rolls.join(", ")}` : "No worker"} is replaced.`,
      ...bullets("What changes:", changes),
      ...bullets("Not carried over:", notCarried),
    ]),
    bullets("Goldens:", catalog),
    bullets(
      "Files to write:",
      files.map(({ file }) => file),
    ),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

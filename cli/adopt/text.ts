import type { AdoptionReport } from "../../operations/adopt/report";
import { bullets } from "../change/command";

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

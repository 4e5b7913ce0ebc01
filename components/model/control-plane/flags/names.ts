import { meant } from "../../../base/checks/nearest";
import { show } from "../../../base/checks/problems";
import { type Abilities, lifetime } from "./table";

const titles = { flags: "flag", gates: "feature gate", admissionPlugins: "admission plugin" };

/** Says that a version lacks a name, and whether that is removed, too new or misspelt. */
export function unknownName(abilities: Abilities, list: keyof typeof titles, name: string): string {
  const start = list === "flags" ? "--" : "";
  const fault = `Kubernetes ${abilities.minor} has no ${titles[list]} ${show(start + name)}, so the API server exits`;
  const when = lifetime(abilities, list, name);
  if (when) return `${fault}: ${when}. Remove it.`;
  const near = meant(name, [...abilities[list].keys()]);
  // --insecure-port is no misspelling of --secure-port.
  const isTypo = near !== undefined && name !== `in${near}`;
  return `${fault}. ${isTypo ? `Write ${start}${near}, or remove it` : "Remove it"}.`;
}

/** Reads Talos's documents about registries, where they are documents of a fleet, as the platform's `registries`. */
import { type Path, type Problem, Report, show } from "../../base/checks/problems";
import { type Data, dig, isData } from "../../base/values/data";
import { readRegistryDocument, type RegistryEntry } from "../platform/registry-spellings";
import { refusal, type Section, section } from "./section";

export function withRegistryDocuments(
  platform: Section | undefined,
  documents: readonly Section[],
  problems: Problem[],
): Section | undefined {
  if (documents.length === 0) return platform;
  if (!platform) {
    const message = "This document adds to platform.registries, but the fleet has no platform. Add one.";
    return void problems.push(refusal(documents[0]!, ["kind"], "required", message));
  }
  const own = (...path: Path) => dig(platform.value, ...path) ?? {};
  // Whatever is no map is refused by the schema.
  const maps = [[], ["registries"], ["registries", "mirrors"], ["registries", "config"]];
  if (!maps.every((path) => isData(own(...path)))) return platform;

  const added = new Map<string, RegistryEntry & { document: Section }>();
  for (const document of documents) {
    const report = new Report();
    const entry = readRegistryDocument(document.value, report);
    for (const finding of report.findings) problems.push(document.locate(finding));
    if (!entry) continue;
    const { key, host } = entry;
    const path = ["registries", key, host];
    const first =
      dig(platform.value, ...path) === undefined
        ? added.get(`${key} ${host}`)?.document
        : section({}, () => platform.origin(path));
    if (!first) added.set(`${key} ${host}`, { ...entry, document });
    else {
      const message = `${show(host)} is already given at ${first.place()}. Merge the two.`;
      problems.push(refusal(document, ["name"], "duplicate", message));
    }
  }
  const joined = (kind: RegistryEntry["key"]) => ({
    ...(own("registries", kind) as Data),
    ...Object.fromEntries(
      [...added.values()].filter(({ key }) => key === kind).map(({ host, value }) => [host, value]),
    ),
  });
  const registries = { ...(own("registries") as Data), mirrors: joined("mirrors"), config: joined("config") };
  const whole = section({ ...(own() as Data), registries }, (path) => {
    const entry = path[0] === "registries" ? added.get(`${path[1]} ${path[2]}`) : undefined;
    if (!entry) return platform.origin(path);
    return entry.document.origin(path.length === 3 ? ["name"] : path.slice(3 + entry.within.length));
  });
  return { ...whole, files: [...new Set([platform, ...documents].flatMap(({ files }) => files))] };
}

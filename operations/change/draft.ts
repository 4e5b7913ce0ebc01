/** A fleet's files, the included ones too, while a command edits them. Nothing is written before `save`. */
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { load } from "js-yaml";
import { formatPath, formatProblem, isError, type Path, type Problem } from "../../components/base/checks/problems";
import { type ClusterRef, toYaml } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { type Data, dig, isData, withoutUndefined } from "../../components/base/values/data";
import { plainText, readSources } from "../../components/model/fleet/files";
import { withIncludes } from "../../components/model/fleet/includes";
import { type Fleet, parseFleet } from "../../components/model/fleet/load";
import { PatchFiles, withPatchFiles } from "../../components/model/fleet/patch-files";
import { type Origin, type Section, writtenId } from "../../components/model/fleet/section";
import { sortSections } from "../../components/model/fleet/sections";
import { parseDocuments, type SourceDocument } from "../../components/model/fleet/yaml";
import type { Tenant } from "../../components/model/tenant/resolve";
import { groupBy } from "../common/lists";
import { withValue } from "./yaml-edit";

/** The command looked, and found reasons not to go on. Each says what to do. */
export class Refused extends Error {
  constructor(readonly reasons: readonly string[]) {
    super(reasons.join("\n"));
  }
}

export type Part = "platform" | "catalog" | ClusterRef;

const isJson = (file: string) => /\.json$/i.test(file);

export class Draft {
  private readonly texts = new Map<string, string>();
  private readonly onDisk = new Map<string, string>();
  private readonly unread: Problem[] = [];
  private readonly parsed = new Map<string, { text: string; documents: SourceDocument[] }>();
  private saved: Map<string, string>;
  private checked?: Fleet;

  /** @param path A file or a folder, which need not exist yet. */
  constructor(private readonly path: string) {
    const own = existsSync(path) ? readSources(path, this.unread) : [];
    // What is wrong with an include is found again when the fleet is checked.
    const { sources, documents } = withIncludes(own, readSources, []);
    const documentsOf = groupBy(documents, ({ file }) => file);
    for (const { name, text } of sources) {
      // Line ends and a byte-order mark are kept. A file in UTF-16 is saved as UTF-8.
      const raw = readFileSync(name, "utf8");
      this.onDisk.set(name, raw);
      this.texts.set(name, raw.includes("\0") ? text : raw);
      this.parsed.set(name, { text: this.texts.get(name)!, documents: documentsOf.get(name) ?? [] });
    }
    this.saved = new Map(this.texts);
  }

  /** @throws Refused if the fleet has an error. */
  get fleet(): Fleet {
    if (this.checked) return this.checked;
    const sources = [...this.texts].map(([name, text]) => ({ name, text: plainText(text) }));
    const { fleet, problems } = parseFleet(sources, [...this.unread]);
    if (!fleet) throw new Refused(problems.filter(isError).map(formatProblem));
    return (this.checked = fleet);
  }

  tenant(cluster: ClusterRef): Tenant | undefined {
    return this.fleet.tenants.find(({ tenant }) => tenantId(tenant.controlPlane.cluster) === tenantId(cluster))?.tenant;
  }

  private documents(file: string, text: string): SourceDocument[] {
    if (this.parsed.get(file)?.text !== text) {
      const source = { name: file, text: plainText(text) };
      const { documents } = withPatchFiles(source, parseDocuments(source, []), new PatchFiles(readSources, []));
      this.parsed.set(file, { text, documents });
    }
    return this.parsed.get(file)!.documents;
  }

  /** A part as the loader finds it. The fleet need not be valid, as it may not be between two edits. */
  find(part: Part): Section | undefined {
    const documents = [...this.texts].flatMap(([file, text]) => this.documents(file, text));
    const sections = sortSections(documents, [], false);
    if (typeof part === "string") return sections[part];
    return sections.tenants.find(({ value }) => writtenId(value) === tenantId(part));
  }

  /** Where a field of a part that exists is set. That is never in a class, which other tenants share. */
  placeOf(part: Part, field: Path): Origin {
    const origin = this.find(part)!.origin(field);
    return origin.inherited?.override ?? origin;
  }

  /** What a file says at a field of a part that exists, for a tenant in its own entry or in a class. */
  written(part: Part, field: Path): unknown {
    const { document, path } = this.find(part)!.origin(field);
    return dig(document.value, ...path);
  }

  /** Sets a value in a part that exists. A map is merged into the map that is there. */
  set(part: Part, field: Path, given: unknown): void {
    const value = withoutUndefined(given);
    const { document, path } = this.placeOf(part, field);
    if (isData(value) && isData(dig(document.value, ...path))) {
      for (const [key, inner] of Object.entries(value)) this.set(part, [...field, key], inner);
      return;
    }
    const { file, index } = document;
    const text = this.texts.get(file)!;
    const edited = withValue(text, [index, ...path], value);
    if (edited === undefined) {
      throw new Refused([
        `${file}: ${formatPath(path)} cannot be set without changing something else, such as what shares its ` +
          "anchor. Move the shared part under an x- key, and run again.",
      ]);
    }
    this.put(file, isJson(file) && edited !== text ? `${JSON.stringify(load(edited), null, 2)}\n` : edited);
    if (value === null && this.written(part, field) !== null) {
      const { document, path } = this.find(part)!.origin(field);
      throw new Refused([
        `${document.file}: ${formatPath(path)} must go for one tenant, which cannot take it out of a class. Move it ` +
          "to the tenants that need it, and run again.",
      ]);
    }
  }

  /** Adds an entry that is complete as it is, and so keeps it out of the fleet's default class. */
  addTenant({ name, namespace }: ClusterRef, entry: Data): void {
    const hasDefault = Boolean(dig(this.find("platform")?.value, "defaultClass"));
    const head = { name, namespace, ...(hasDefault && { class: "" }) };
    this.add(`${namespace}.${name}`, { tenants: [{ ...head, ...entry, ...head }] });
  }

  /** Adds a document: in a file of this name if the fleet is a folder, and otherwise at the end of its one file. */
  add(name: string, document: Data): void {
    const isFolder = existsSync(this.path) ? statSync(this.path).isDirectory() : !/\.ya?ml$/i.test(this.path);
    const file = isFolder ? join(this.path, `${name}.yaml`) : this.path;
    if (isJson(file)) throw new Refused([`${file} is JSON, which takes no further document. Rename it to *.yaml.`]);
    const before = this.texts.get(file) ?? "";
    const added = (before ? `${before.endsWith("\n") ? "" : "\n"}---\n` : "") + toYaml(document);
    this.put(file, before + (before.includes("\r\n") ? added.replaceAll("\n", "\r\n") : added));
  }

  private put(file: string, text: string): void {
    if (text !== this.texts.get(file)) this.checked = undefined;
    this.texts.set(file, text);
  }

  /** The files that `save` would write, in the order in which they were first touched or read. */
  get changes(): { file: string; text: string }[] {
    return [...this.texts]
      .filter(([file, text]) => text !== this.saved.get(file))
      .map(([file, text]) => ({ file, text }));
  }

  /** Each file is replaced in one step, so a kill leaves its old text or its new one. */
  save(): void {
    const { changes } = this;
    const stale = changes.filter(
      ({ file }) => (existsSync(file) ? readFileSync(file, "utf8") : undefined) !== this.onDisk.get(file),
    );
    if (stale.length > 0) throw new Refused(stale.map(({ file }) => `${file} was edited meanwhile. Run again.`));
    for (const { file, text } of changes) {
      const real = existsSync(file) ? realpathSync(file) : file;
      const scratch = join(dirname(real), `.${basename(real)}.new`);
      mkdirSync(dirname(real), { recursive: true });
      writeFileSync(scratch, text, { mode: statSync(real, { throwIfNoEntry: false })?.mode });
      renameSync(scratch, real);
      this.onDisk.set(file, text);
    }
    this.saved = new Map(this.texts);
  }
}

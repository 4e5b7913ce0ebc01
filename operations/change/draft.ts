/** A fleet's files while a command edits them. Nothing is written before `save`. */
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { load } from "js-yaml";
import { formatPath, formatProblem, isError, type Path, type Problem } from "../../components/base/checks/problems";
import { plainText, readSources } from "../../components/fleet/files";
import { type Fleet, parseFleet } from "../../components/model/fleet/load";
import { type Section, writtenId } from "../../components/model/fleet/section";
import { sortSections } from "../../components/model/fleet/sections";
import { parseDocuments, type SourceDocument } from "../../components/model/fleet/yaml";
import type { Tenant } from "../../components/model/tenant/resolve";
import { type Data, dig, isData, withoutUndefined } from "../../components/base/values/data";
import { type ClusterRef, toYaml } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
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
    for (const { name, text } of existsSync(path) ? readSources(path, this.unread) : []) {
      // Line ends and a byte-order mark are kept. A file in UTF-16 is saved as UTF-8.
      const raw = readFileSync(name, "utf8");
      this.onDisk.set(name, raw);
      this.texts.set(name, raw.includes("\0") ? text : raw);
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
      this.parsed.set(file, { text, documents: parseDocuments({ name: file, text: plainText(text) }, []) });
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

  /** What a file says at a field of a part that exists. */
  written(part: Part, field: Path): unknown {
    const { document, path } = this.find(part)!.origin(field);
    return dig(document.value, ...path);
  }

  /** Sets a value in a part that exists. A map is merged into the map that is there. */
  set(part: Part, field: Path, given: unknown): void {
    const value = withoutUndefined(given);
    if (isData(value) && isData(this.written(part, field))) {
      for (const [key, inner] of Object.entries(value)) this.set(part, [...field, key], inner);
      return;
    }
    const { document, path } = this.find(part)!.origin(field);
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

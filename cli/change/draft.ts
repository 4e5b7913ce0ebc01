/** A fleet's files while a command edits them. Nothing is written before `save`. */
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { formatPath, formatProblem, isError, type Path, type Problem } from "../../components/checks/problems";
import { readSources } from "../../components/fleet/files";
import { type Fleet, parseFleet } from "../../components/fleet/load";
import type { Tenant } from "../../components/tenant/resolve";
import { type Data, dig, digList, isData, withoutUndefined } from "../../components/values/data";
import { type ClusterRef, toYaml } from "../../components/values/manifest";
import { tenantId } from "../../components/values/names";
import { documentsOf, withValue } from "./yaml-edit";

/** The command looked, and found reasons not to go on. Each says what to do. */
export class Refused extends Error {
  constructor(readonly reasons: readonly string[]) {
    super(reasons.join("\n"));
  }
}

export type Part = "platform" | "catalog" | ClusterRef;

export class Draft {
  private readonly texts = new Map<string, string>();
  private readonly onDisk = new Map<string, string>();
  private readonly unread: Problem[] = [];
  private readonly parsed = new Map<string, { text: string; documents: unknown[] }>();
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

  private saved: Map<string, string>;

  /** @throws Refused if the fleet has an error. */
  get fleet(): Fleet {
    if (this.checked) return this.checked;
    const sources = [...this.texts].map(([name, text]) => ({ name, text: text.replace(/^\ufeff|\r(?=\n)/g, "") }));
    const { fleet, problems } = parseFleet(sources, [...this.unread]);
    if (!fleet) throw new Refused(problems.filter(isError).map(formatProblem));
    return (this.checked = fleet);
  }

  tenant(cluster: ClusterRef): Tenant | undefined {
    return this.fleet.tenants.find(({ tenant }) => tenantId(tenant.controlPlane.cluster) === tenantId(cluster))?.tenant;
  }

  private documents(file: string, text: string): unknown[] {
    if (this.parsed.get(file)?.text !== text) this.parsed.set(file, { text, documents: documentsOf(text) });
    return this.parsed.get(file)!.documents;
  }

  /** Where a part is written, and what it says there. */
  find(part: Part): { file: string; path: Path; value: unknown } | undefined {
    for (const [file, text] of this.texts) {
      if (!text.includes(typeof part === "string" ? part : part.name)) continue;
      for (const [index, document] of this.documents(file, text).entries()) {
        const isIt = (entry: unknown, { name, namespace }: ClusterRef) =>
          dig(entry, "name") === name && String(dig(entry, "namespace")) === namespace;
        const path =
          typeof part === "string" ? [part] : ["tenants", digList(document, "tenants").findIndex((t) => isIt(t, part))];
        const value = dig(document, ...path);
        if (value !== undefined) return { file, path: [index, ...path], value };
      }
    }
    return undefined;
  }

  /** Sets a value in a part that exists. A map is merged into the map that is there. */
  set(part: Part, field: Path, given: unknown): void {
    const { file, path, value: present } = this.find(part)!;
    const value = withoutUndefined(given);
    if (isData(value) && isData(dig(present, ...field))) {
      for (const [key, inner] of Object.entries(value)) this.set(part, [...field, key], inner);
      return;
    }
    const edited = withValue(this.texts.get(file)!, [...path, ...field], value);
    if (edited === undefined) {
      throw new Refused([
        `${file}: ${formatPath([...path.slice(1), ...field])} cannot be set without changing something else, such as ` +
          "what shares its anchor. Move the shared part under an x- key, and run again.",
      ]);
    }
    this.put(file, edited);
  }

  /** Adds a document: in a file of this name if the fleet is a folder, and otherwise at the end of its one file. */
  add(name: string, document: Data): void {
    const isFolder = existsSync(this.path) ? statSync(this.path).isDirectory() : !/\.ya?ml$/i.test(this.path);
    const file = isFolder ? join(this.path, `${name}.yaml`) : this.path;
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

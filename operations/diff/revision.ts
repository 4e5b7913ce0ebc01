/** Reads files as a git revision has them. The work tree and the index are left alone. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { show } from "../../components/base/checks/problems";
import { CannotRun } from "../common/outcome";

interface Call {
  readonly cwd: string;
  readonly input?: string;
  /** A file to use in place of the repository's index. */
  readonly index?: string;
}

/** Users' text reaches git only through standard input, where nothing is an option. */
function git(args: readonly string[], { cwd, input, index }: Call): string {
  const settings = ["-c", "core.symlinks=true", "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"];
  const env = { ...process.env, ...(index && { GIT_INDEX_FILE: index }) };
  const run = spawnSync("git", [...settings, ...args], { cwd, input, env, encoding: "utf8", maxBuffer: Infinity });
  if (run.status === 0) return run.stdout;
  throw new CannotRun(`git says: ${run.error?.message ?? run.stderr.trim()}`, { cause: run.error });
}

export interface Revision {
  /** The top of the work tree. */
  readonly top: string;
  /** The path from there to the folder that the revision was looked up in. */
  readonly prefix: string;
  /** The ID of its tree. */
  readonly tree: string;
}

/** @throws CannotRun if the folder is in no repository, or the repository has no such revision. */
export function findRevision(name: string, cwd: string): Revision {
  const [top = "", prefix = ""] = git(["rev-parse", "--show-toplevel", "--show-prefix"], { cwd }).split("\n");
  const found = /[\n\0]/.test(name) ? "" : git(["cat-file", "--batch-check"], { cwd, input: `${name}^{tree}\n` });
  const tree = /^([0-9a-f]+) tree \d+\n$/.exec(found)?.[1];
  if (tree) return { top, prefix, tree };
  throw new CannotRun(`git knows no revision ${show(name)}. A shallow clone may have to fetch it first.`);
}

/** What Linux allows in one path. */
const mostLinks = 40;

const isUnder = (name: string, folder: string) => folder === "." || `${name}/`.startsWith(`${folder}/`);

/** A copy of a revision, into which files are written as they are asked for. Paths start at the repository's top. */
export class Checkout {
  /** The folder that stands for the top. */
  readonly root: string;
  private readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), "talos-fleet-diff-")));
  private readonly call: Call;
  private readonly files: string[] = [];
  /** The target of each. */
  private readonly links = new Map<string, string>();
  private readonly written = new Set<string>();

  private constructor(top: string) {
    this.root = join(this.scratch, "tree");
    this.call = { cwd: top, index: join(this.scratch, "index") };
  }

  /** Removes the copy once `use` has ended. */
  static of<T>({ top, tree }: Revision, use: (checkout: Checkout) => T): T {
    const checkout = new Checkout(top);
    try {
      checkout.list(tree);
      return use(checkout);
    } finally {
      rmSync(checkout.scratch, { recursive: true, force: true });
    }
  }

  /** An entry that is neither a file nor a link is a submodule, whose files the revision does not hold. */
  private list(tree: string): void {
    mkdirSync(this.root);
    git(["read-tree", tree], this.call);
    const links: string[] = [];
    for (const entry of git(["ls-files", "--stage", "-z"], this.call).split("\0")) {
      const name = entry.slice(entry.indexOf("\t") + 1);
      if (entry.startsWith("120000 ")) links.push(name);
      else if (entry.startsWith("100")) this.files.push(name);
    }
    this.write(links);
    for (const link of links) this.links.set(link, readlinkSync(join(this.root, link)));
  }

  private write(names: readonly string[]): void {
    if (names.length === 0) return;
    const input = names.map((name) => `${name}\0`).join("");
    git(["checkout-index", "--force", "-z", "--stdin", `--prefix=${this.root}/`], { ...this.call, input });
  }

  /** The path without links, or undefined if it leaves the repository. Links in a loop are left for the reader to name. */
  private real(path: string): string | undefined {
    let [at, followed] = [".", 0];
    for (const rest = path.split("/"); rest.length > 0 && followed <= mostLinks;) {
      const next = posix.join(at, rest.shift()!);
      const target = this.links.get(next);
      if (next === ".." || target?.startsWith("/")) return undefined;
      if (target === undefined) at = next;
      else {
        followed += 1;
        rest.unshift(...target.split("/"));
      }
    }
    return followed > mostLinks ? path : at;
  }

  /**
   * Writes out a file or a folder, with whatever its links lead to.
   * @returns The path itself, or the links below it, if they lead out of the repository. Those links are removed.
   */
  bring(path: string): string[] {
    if (this.real(path) === undefined) return [path];
    const outside: string[] = [];
    const wanted = [this.real(path)!];
    for (const real of wanted) {
      for (const link of this.links.keys()) {
        if (!isUnder(link, real)) continue;
        const target = this.real(link);
        if (target === undefined) outside.push(link);
        else if (!wanted.includes(target)) wanted.push(target);
      }
    }
    for (const link of outside) rmSync(join(this.root, link), { force: true });
    const fresh = wanted.filter((real) => !this.written.has(real));
    for (const real of fresh) this.written.add(real);
    if (fresh.length > 0) this.write(this.files.filter((name) => fresh.some((real) => isUnder(name, real))));
    return outside;
  }
}

import { basename, resolve } from "node:path";
import { platformSchema } from "../../components/model/platform/schema";
import { checkOptions, someOf, withDefaults } from "../common/options";
import { type Repository, repositoryFiles } from "./files";
import { declaredSource, editsNeeded, isTaken, mayExist, writeAll } from "./folder";
import { ownManifest, packSelf, tarballName } from "./own-package";

export interface InitOptions {
  /** Where to put the repository. @default the current folder */
  readonly folder?: string;
  /** The Pulumi project. @default the folder's name */
  readonly name?: string;
  /** The first environment. @default "production" */
  readonly stack?: string;
  /** The kube context of its management cluster. @default the stack's name */
  readonly context?: string;
  /** The kind of management cluster. @default "cozystack" */
  readonly profile?: Repository["profile"];
  /** Where npm gets talos-fleet, such as a git URL. @default a copy in vendor/ */
  readonly from?: string;
}

/** Paths are relative to the folder. */
export interface InitResult {
  readonly folder: string;
  readonly written: readonly string[];
  /** Files that the folder had, and that a repository may have of its own. */
  readonly kept: readonly string[];
  /** Files that are in the way. If there are any, nothing was written. */
  readonly clashes: readonly string[];
  /** What the user must add to the files that were kept. */
  readonly edits: readonly string[];
  /** The commands to run next. */
  readonly next: readonly string[];
}

export const profiles = platformSchema.shape.profile.unwrap().options;

export const initDefaults = { folder: ".", stack: "production", profile: "cozystack" as Repository["profile"] };

/** Pulumi, npm and every file system accept these. */
const plainName = (text: string) =>
  /^[a-z0-9][a-z0-9_-]{0,62}$/.test(text)
    ? undefined
    : "Use up to 63 lower-case letters, digits, - and _, starting with a letter or digit.";

const oneLine = (text: string) =>
  text.trim() && !/[\p{Cc}\u202a-\u202e\u2066-\u2069]/u.test(text) ? undefined : "Give one line of text.";

export const initRules = { folder: oneLine, name: plainName, stack: plainName, context: oneLine, from: oneLine };

const nameOfFolder = (folder: string) =>
  basename(resolve(folder))
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join("-")
    .slice(0, 63) ?? "fleet";

const nextSteps = ({ stack }: Repository) => [
  "npm install",
  `pulumi stack init ${stack}`,
  `npx talos-fleet doctor --stack ${stack}`,
  `npx talos-fleet up --stack ${stack}`,
];

/** `talos-fleet init`: starts a fleet repository. It overwrites nothing, and writes either all of its files or none. */
export function initRepository(options: InitOptions = {}): InitResult {
  checkOptions(options, { ...initRules, profile: (profile) => someOf(profiles)([profile]) });
  const { folder, name, stack, context = stack, profile, from } = withDefaults(options, initDefaults);
  const tarball = `vendor/${tarballName()}`;
  const given = from ?? declaredSource(folder, ownManifest().name);
  const repository = {
    project: name ?? nameOfFolder(folder),
    stack,
    context,
    profile,
    source: given ?? `file:${tarball}`,
  };
  const files = repositoryFiles(repository);

  // A fleet's folder is read whole, so a file added to one that exists would change that fleet.
  const wanted = [...Object.keys(files), `stacks/${stack}`, ...(given ? [] : [tarball])];
  const taken = wanted.filter((path) => isTaken(folder, path));
  const clashes = taken.filter((path) => !mayExist.includes(path));
  if (clashes.length > 0) return { folder, written: [], kept: [], clashes, edits: [], next: [] };

  const fresh = Object.fromEntries(Object.entries(files).filter(([path]) => !taken.includes(path)));
  if (!given) fresh[tarball] = packSelf();
  writeAll(folder, fresh);
  const edits = editsNeeded(folder, repository);
  return { folder, written: Object.keys(fresh), kept: taken, clashes, edits, next: nextSteps(repository) };
}

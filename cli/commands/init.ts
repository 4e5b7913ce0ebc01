import { basename, resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { platformSchema } from "../../components/model/platform/schema";
import { type Repository, repositoryFiles } from "../../operations/init/files";
import { declaredSource, editsNeeded, isTaken, mayExist, writeAll } from "../../operations/init/folder";
import { ownManifest, packSelf, tarballName } from "../../operations/init/own-package";
import { finish, type Outcome } from "../outcome";
import { printable } from "../text";

interface Options extends Pick<Repository, "stack" | "profile"> {
  readonly name?: string;
  readonly context?: string;
  readonly from?: string;
  readonly json?: boolean;
}

/** Pulumi, npm and every file system accept these. */
function plainName(text: string): string {
  if (/^[a-z0-9][a-z0-9_-]{0,62}$/.test(text)) return text;
  throw new InvalidArgumentError("Use up to 63 lower-case letters, digits, - and _, starting with a letter or digit.");
}

function oneLine(text: string): string {
  if (text.trim() && printable(text) === text) return text;
  throw new InvalidArgumentError("Give one line of text.");
}

const nameOfFolder = (folder: string) =>
  basename(resolve(folder))
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join("-")
    .slice(0, 63) ?? "fleet";

const list = (title: string, lines: readonly string[]) =>
  lines.length > 0 ? [[title, ...lines.map((line) => `  ${line}`)].map(printable).join("\n")] : [];

const nextSteps = ({ stack }: Repository) => [
  "npm install",
  `pulumi stack init ${stack}`,
  `npx talos-fleet doctor --stack ${stack}`,
  `npx talos-fleet up --stack ${stack}`,
];

function init(folder: string, { name, stack, context = stack, profile, from }: Options): Outcome {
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
  if (clashes.length > 0) {
    const title = `Nothing was written, because ${folder} already has these. Move them away, or give another folder.`;
    const json = { folder, written: [], kept: [], clashes, edits: [], next: [] };
    return { findings: true, json, text: () => list(title, clashes).join("") };
  }

  const fresh = Object.fromEntries(Object.entries(files).filter(([path]) => !taken.includes(path)));
  if (!given) fresh[tarball] = packSelf();
  writeAll(folder, fresh);

  const written = Object.keys(fresh);
  const edits = editsNeeded(folder, repository);
  const next = nextSteps(repository);
  const text = () =>
    [
      ...list(`Wrote in ${folder}:`, written),
      ...list("Kept as they were:", taken),
      ...list("Make these edits yourself:", edits),
      ...list(`Describe your platform and tenants in stacks/${stack}/, then run in ${folder}:`, next),
      "The workflows only validate until you set the repository variable FLEET_ENVIRONMENTS.",
    ].join("\n\n");
  return { json: { folder, written, kept: taken, clashes, edits, next }, text };
}

export function register(program: Command): void {
  const profiles = platformSchema.shape.profile.unwrap().options;
  program
    .command("init")
    .description("start a fleet repository of your own, overwriting nothing")
    .argument("[folder]", "where to put it", oneLine, ".")
    .option("--name <name>", "the Pulumi project (default: the folder's name)", plainName)
    .option("-s, --stack <name>", "the first environment", plainName, "production")
    .option("--context <name>", "the kube context of its management cluster (default: the stack's name)", oneLine)
    .addOption(new Option("--profile <name>", "the kind of management cluster").choices(profiles).default("cozystack"))
    .option("--from <source>", "where npm gets talos-fleet, such as a git URL (default: a copy in vendor/)", oneLine)
    .option("--json", "print one JSON value")
    .action((folder: string, options: Options) => finish(init(folder, options), options));
}

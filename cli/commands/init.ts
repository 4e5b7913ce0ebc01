import { type Command, Option } from "commander";
import {
  initDefaults,
  type InitOptions,
  initRepository,
  type InitResult,
  initRules,
  profiles,
} from "../../operations/init/run";
import { obeying } from "../flags";
import { finish } from "../outcome";
import { printable } from "../text";

type Options = InitOptions & { readonly stack: string; readonly json?: boolean };

const list = (title: string, lines: readonly string[]) =>
  lines.length > 0 ? [[title, ...lines.map((line) => `  ${line}`)].map(printable).join("\n")] : [];

function resultText({ folder, written, kept, clashes, edits, next }: InitResult, stack: string): string {
  const refusal = `Nothing was written, because ${folder} already has these. Move them away, or give another folder.`;
  if (clashes.length > 0) return list(refusal, clashes).join("");
  return [
    ...list(`Wrote in ${folder}:`, written),
    ...list("Kept as they were:", kept),
    ...list("Make these edits yourself:", edits),
    ...list(`Describe your platform and tenants in stacks/${stack}/, then run in ${folder}:`, next),
    "The workflows only validate until you set the repository variable FLEET_ENVIRONMENTS.",
  ].join("\n\n");
}

function init(folder: string, options: Options): void {
  const result = initRepository({ ...options, folder });
  finish({ findings: result.clashes.length > 0, json: result, text: () => resultText(result, options.stack) }, options);
}

export function register(program: Command): void {
  const [plainName, oneLine] = [obeying(initRules.name), obeying(initRules.context)];
  program
    .command("init")
    .description("start a fleet repository of your own, overwriting nothing")
    .argument("[folder]", "the folder of the new repository", oneLine, initDefaults.folder)
    .option("--name <name>", "the Pulumi project (default: the folder's name)", plainName)
    .option("-s, --stack <name>", "the first environment", plainName, initDefaults.stack)
    .option("--context <name>", "the kube context of its management cluster (default: the stack's name)", oneLine)
    .addOption(
      new Option("--profile <name>", "the kind of management cluster").choices(profiles).default(initDefaults.profile),
    )
    .option("--from <source>", "where npm gets talos-fleet, such as a git URL (default: a copy in vendor/)", oneLine)
    .option("--json", "print one JSON value")
    .action(init);
}

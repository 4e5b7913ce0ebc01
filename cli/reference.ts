/** The page docs/reference/commands.md, made from the commands themselves. */
import { type Argument, type Command, Help, type Option } from "commander";
import { buildProgram } from "./program";

const help = new Help();

const introduction = `# Command reference

\`npm run generate\` writes this page from the program, and \`talos-fleet COMMAND --help\` prints the same. In a repository that
\`init\` made, run a command as \`npx talos-fleet COMMAND\`. In a checkout of talos-fleet, run it as \`npm run -s fleet -- COMMAND\`.
[Exit status and JSON](exit-status.md) says how a command ends. The glossary defines terms such as
[golden](../glossary.md#golden), [shard](../glossary.md#shard), [signer](../glossary.md#signer) and [DataStore](../glossary.md#datastore).`;

/** A help text is a phrase in plain text. This makes it a sentence in Markdown, where `<` and `|` mean something. */
const sentence = (text: string) =>
  `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.$/, "")}.`.replace(/[<|*]/g, "\\$&");

const code = (text: string) => `\`${text.replaceAll("|", "\\|")}\``;

const argumentRow = (argument: Argument) =>
  `| ${code(argument.name())} | ${sentence(help.argumentDescription(argument))} |`;

const optionRow = (option: Option) =>
  `| ${code(option.flags)} | ${sentence(help.optionDescription(option))}${option.mandatory ? " It is required." : ""} |`;

function section(command: Command): string {
  const options = command.options.filter(({ hidden }) => !hidden);
  const rows = [...command.registeredArguments.map(argumentRow), ...options.map(optionRow)];
  return [
    `### ${command.name()}`,
    sentence(command.description()),
    `Usage: \`talos-fleet ${command.name()} ${command.usage()}\``,
    ["| Argument or option | Meaning |", "| --- | --- |", ...rows].join("\n"),
  ].join("\n\n");
}

export function commandReference(): string {
  const { commands } = buildProgram();
  const groups = [...new Set(commands.map((command) => command.helpGroup()))].map((heading) => ({
    title: heading.replace(/:$/, ""),
    members: commands.filter((command) => command.helpGroup() === heading),
  }));
  const links = (members: Command[]) => members.map((each) => `[\`${each.name()}\`](#${each.name()})`).join(", ");
  return [
    introduction,
    groups.map(({ title, members }) => `- ${title}: ${links(members)}.`).join("\n"),
    ...groups.flatMap(({ title, members }) => [`## ${title}`, ...members.map(section)]),
  ].join("\n\n");
}

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { projectRoot } from "./shared-data";

/** The README and the pages under docs/, each with its path from the project's root. */
export const pages = [
  "README.md",
  ...readdirSync(join(projectRoot, "docs"), { recursive: true }).map((file) => `docs/${file}`),
]
  .filter((path) => path.endsWith(".md"))
  .map((path) => ({ path, text: readFileSync(join(projectRoot, path), "utf8") }));

const fence = /^( *)```(\w*)\n([^]*?)^\1```$/gm;

export const withoutBlocks = (text) => text.replace(fence, "");

export const allBlocksOf = (text) =>
  [...text.matchAll(fence)].map(([, indent, language, body]) => ({
    language,
    body: body.replace(new RegExp(`^${indent}`, "gm"), ""),
  }));

export const blocksOf = (text, language) =>
  allBlocksOf(text)
    .filter((block) => block.language === language)
    .map(({ body }) => body);

/** Has bash read a block, with every command reporting its words in place of running. */
export function commandsOf(block) {
  const names = ["talos-fleet", "npm", "npx", "pulumi", "kubectl"];
  const script = [
    `report() { printf '%s\\0' "$@" $'\\1' >&3; }`,
    ...names.map((name) => `${name}() { report ${name} "$@"; }`),
    // Any other program is looked for in vain, and files are written to a folder that goes afterwards.
    `folder=$(mktemp -d) && trap "$(command -v rm) -r '$folder'" EXIT && mkdir "$folder/in" && cd "$folder/in" && PATH=/nonexistent`,
    `cd() { :; }; git() { echo ${"a".repeat(40)}; }; exec 3>&1 >/dev/null`,
    block,
    "exit 0",
  ].join("\n");
  const reported = execFileSync("bash", ["-c", script], { cwd: tmpdir(), encoding: "utf8", stdio: "pipe" });
  return reported
    .split("\u0001\0")
    .filter(Boolean)
    .map((command) => plainForm(command.split("\0").slice(0, -1)));
}

/** Names the program itself, where it is run through npm. */
function plainForm(words) {
  const rest = words.slice(1).filter((word, i) => i > 2 || !["-s", "--silent", "--no"].includes(word));
  if (words[0] === "npx") return rest;
  const program = words[0] === "npm" && rest[0] === "run" && { fleet: "talos-fleet", sandbox: "sandbox" }[rest[1]];
  return program ? [program, ...words.slice(words.indexOf("--") + 1)] : words;
}

let commands;

/** Every use of a program in the manual, as its page and its arguments. */
export function usesOf(program) {
  commands ??= pages.flatMap(({ path, text }) =>
    blocksOf(text, "sh")
      .flatMap(commandsOf)
      .map(([name, ...args]) => ({ name, path, args })),
  );
  return commands.filter(({ name }) => name === program);
}

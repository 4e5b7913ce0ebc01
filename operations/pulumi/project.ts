/** Reads Pulumi.yaml and a stack's config from their files, which takes neither a login nor a passphrase. */
import { existsSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { load } from "js-yaml";
import { dig, digText } from "../../components/base/values/data";
import { CannotRun } from "../common/outcome";

export interface Project {
  readonly name: string;
  /** The path of Pulumi.yaml. */
  readonly file: string;
  /** The program's file or folder. */
  readonly main: string;
  /** The folder of the stacks' config files. */
  readonly configDir: string;
  /** Whether every run reads the live objects first. */
  readonly refreshes: boolean;
  /** Whether Node is given arguments, which can load other code. */
  readonly hasNodeArguments: boolean;
}

export interface StackConfig {
  readonly secretsProvider?: string;
  /** Whether it imports an environment of Pulumi ESC, whose values are in no file. */
  readonly importsEnvironment: boolean;
  /** A value of the project's own, or `encrypted` for one that only Pulumi can read. */
  setting(key: string): string | typeof encrypted | undefined;
}

export const encrypted = Symbol("encrypted");

function readYaml(file: string, remedy: string): unknown {
  if (!existsSync(file)) throw new CannotRun(`${relative(".", file)} does not exist. ${remedy}`);
  try {
    return load(readFileSync(file, "utf8"));
  } catch {
    // The parser's error is left out, since it quotes lines that may hold a kubeconfig.
    throw new CannotRun(`${relative(".", file)} is not valid YAML. ${remedy}`);
  }
}

export function readProject(projectDir: string): Project {
  const file = join(projectDir, "Pulumi.yaml");
  const settings = readYaml(file, "Run this in the Pulumi project, or name it with --cwd.");
  return {
    name: digText(settings, "name") ?? "",
    file,
    main: resolve(projectDir, digText(settings, "main") ?? "."),
    configDir: join(projectDir, digText(settings, "stackConfigDir") ?? ""),
    refreshes: digText(settings, "options", "refresh") === "always",
    hasNodeArguments: dig(settings, "runtime", "options", "nodeargs") !== undefined,
  };
}

/** @param remedy What to do if the file is missing or broken. */
export function readStackConfig(file: string, project: string, remedy: string): StackConfig {
  const content = readYaml(file, remedy);
  return {
    secretsProvider: digText(content, "secretsprovider"),
    importsEnvironment: dig(content, "environment") !== undefined,
    setting(key) {
      const value = dig(content, "config", `${project}:${key}`) ?? dig(content, "config", key);
      if (dig(value, "secure") !== undefined) return encrypted;
      return typeof value === "number" ? String(value) : digText(value);
    },
  };
}

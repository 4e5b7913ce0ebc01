/** What a command is aimed at: a stack of a Pulumi project, and through it a fleet and a management cluster. */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Command } from "commander";
import { load } from "js-yaml";
import { LiveCluster } from "../../components/live/cluster";
import { parseStackName } from "../../components/model/shards/assignment";
import { dig, digText } from "../../components/base/values/data";
import { CannotRun } from "../../cli/outcome";

export interface StackOptions {
  readonly stack: string;
  readonly cwd: string;
  readonly json?: boolean;
}

export interface ClusterOptions extends Partial<StackOptions> {
  readonly context?: string;
  readonly kubeconfig?: string;
}

export interface StackTarget {
  /** The folder of Pulumi.yaml. */
  readonly projectDir: string;
  readonly project: string;
  /** Of a sharded fleet, the root. */
  readonly stack: string;
  /** The stack's config, which its shards share. */
  readonly configFile: string;
  /** Relative to the current folder. */
  readonly fleetPath: string;
  readonly context: string;
  readonly kubeconfig?: string;
  readonly live: LiveCluster;
}

/** A stack's name without organisation or project. */
export const shortName = (stack: string): string => stack.split("/").at(-1)!;

const withCommon = (command: Command) =>
  command.option("-C, --cwd <folder>", "the Pulumi project", ".").option("--json", "print one JSON value");

/** For a command that needs a stack. */
export const withStackOptions = (command: Command): Command =>
  withCommon(command.requiredOption("-s, --stack <name>", "the Pulumi stack"));

/** For a command that needs only a cluster. */
export const withClusterOptions = (command: Command): Command =>
  withCommon(command)
    .option("-s, --stack <name>", "use this stack's management cluster")
    .option("--context <name>", "use this kube context")
    .option("--kubeconfig <file>", "where to find the context");

function readYaml(file: string, remedy: string): unknown {
  if (!existsSync(file)) throw new CannotRun(`${relative(".", file)} does not exist. ${remedy}`);
  try {
    return load(readFileSync(file, "utf8"));
  } catch {
    throw new CannotRun(`${relative(".", file)} is not valid YAML. ${remedy}`);
  }
}

/** Reads the stack's config from its file, so that commands which need no state also need no login or passphrase. */
export function openStack({ stack, cwd }: Pick<StackOptions, "stack" | "cwd">): StackTarget {
  const projectDir = resolve(cwd);
  const settings = readYaml(join(projectDir, "Pulumi.yaml"), "Run this in the Pulumi project, or name it with --cwd.");
  const project = digText(settings, "name") ?? "";
  const { root, shard } = parseStackName(stack);
  if (shard !== undefined) {
    throw new CannotRun(
      `--stack: ${stack} is a shard. Give --stack ${root}; plan and up also take --only ${shortName(stack)}.`,
    );
  }
  const remedy = `Create the stack, then run: pulumi config set context <kube context> --stack ${stack}`;
  const file = join(projectDir, digText(settings, "stackConfigDir") ?? "", `Pulumi.${shortName(stack)}.yaml`);
  const config = dig(readYaml(file, remedy), "config");
  const setting = (key: string): string | undefined => {
    const value = dig(config, `${project}:${key}`) ?? dig(config, key);
    if (dig(value, "secure") === undefined) return typeof value === "number" ? String(value) : digText(value);
    return execFileSync("pulumi", ["config", "get", key, "--stack", stack], {
      cwd: projectDir,
      encoding: "utf8",
    }).trimEnd();
  };

  const context = setting("context");
  if (!context) throw new CannotRun(`Stack ${stack} names no context. ${remedy}`);
  const given = setting("kubeconfig");
  const kubeconfig = given && existsSync(resolve(projectDir, given)) ? resolve(projectDir, given) : given;
  const fleetPath = relative(".", resolve(projectDir, setting("fleet") ?? join("stacks", shortName(stack)))) || ".";
  return {
    projectDir,
    project,
    stack,
    configFile: file,
    fleetPath,
    context,
    kubeconfig,
    live: new LiveCluster(() => ({ kubeconfig, context })),
  };
}

/** It never falls back on the current context, which may be another environment's. */
export function openCluster({ stack, cwd = ".", context, kubeconfig }: ClusterOptions): LiveCluster {
  const target = stack ? openStack({ stack, cwd }) : undefined;
  const connection = { context: context ?? target?.context, kubeconfig: kubeconfig ?? target?.kubeconfig };
  if (!connection.context) throw new CannotRun("Name the management cluster with --stack or --context.");
  return new LiveCluster(() => connection);
}

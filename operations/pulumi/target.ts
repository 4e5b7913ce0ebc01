/** What an operation is aimed at: a stack of a Pulumi project, and through it a fleet and a management cluster. */
import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { LiveCluster } from "../../components/live/cluster";
import { parseStackName } from "../../components/model/shards/assignment";
import { CannotRun } from "../common/outcome";
import { secretSetting } from "./commands";
import type { EngineControl } from "./engine";
import { encrypted, readProject, readStackConfig } from "./project";

export interface StackOptions extends EngineControl {
  /** The Pulumi stack. Of a sharded fleet, the root. */
  readonly stack: string;
  /** The folder of Pulumi.yaml. @default the current folder */
  readonly cwd?: string;
}

/** Names a management cluster by a stack or by a kube context. What is given here overrides the stack's config. */
export interface ClusterOptions extends Partial<StackOptions> {
  readonly context?: string;
  /** The file that has the context. */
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
  readonly secretsProvider?: string;
  /** For every preview and update of its stacks. */
  readonly control?: EngineControl;
  /** Relative to the current folder. */
  readonly fleetPath: string;
  readonly context: string;
  readonly kubeconfig?: string;
  readonly live: LiveCluster;
}

/** A stack's name without organisation or project. */
export const shortName = (stack: string): string => stack.split("/").at(-1)!;

/** Reads the stack's config from its file, so that commands which need no state also need no login or passphrase. */
export function openStack({ stack, cwd = ".", signal, onEngine }: StackOptions): StackTarget {
  const projectDir = resolve(cwd);
  const { name: project, configDir } = readProject(projectDir);
  const { root, shard } = parseStackName(stack);
  if (shard !== undefined) {
    throw new CannotRun(
      `--stack: ${stack} is a shard. Give --stack ${root}; plan and up also take --only ${shortName(stack)}.`,
    );
  }
  const remedy = `Create the stack, then run: pulumi config set context <kube context> --stack ${stack}`;
  const configFile = join(configDir, `Pulumi.${shortName(stack)}.yaml`);
  const config = readStackConfig(configFile, project, remedy);
  const setting = (key: string) => {
    const value = config.setting(key);
    return value === encrypted ? secretSetting(projectDir, stack, key) : value;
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
    configFile,
    secretsProvider: config.secretsProvider,
    control: { signal, onEngine },
    fleetPath,
    context,
    kubeconfig,
    live: new LiveCluster(() => ({ kubeconfig, context })),
  };
}

/** It never falls back on the current context, which may be another environment's. */
export function openCluster({ stack, cwd, context, kubeconfig }: ClusterOptions): LiveCluster {
  const target = stack ? openStack({ stack, cwd }) : undefined;
  const connection = { context: context ?? target?.context, kubeconfig: kubeconfig ?? target?.kubeconfig };
  if (!connection.context) throw new CannotRun("Name the management cluster with --stack or --context.");
  return new LiveCluster(() => connection);
}

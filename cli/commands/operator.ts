import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import * as field from "../../components/base/checks/fields";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { conclude } from "../change/command";
import { requireLayout } from "../../operations/change/stack";
import { CannotRun, type Outcome } from "../outcome";
import { packsFor } from "../../operations/plan/planner";
import { qualified, secretsProviderOf } from "../../operations/shards/backend";
import { operatorManifests, type OperatorSettings } from "../../operations/operator/manifests";
import { openStack, type StackOptions, withStackOptions } from "../../operations/pulumi/target";

interface Options extends StackOptions, OperatorSettings {
  readonly policyConfig?: string;
}

const obeying = (rule: field.TextRule) => (text: string) => {
  const problem = rule(text);
  if (problem) throw new InvalidArgumentError(problem);
  return text;
};

/** Commander would quote the value that it refuses. */
function refuseCredentials({ repo, backend }: Options): void {
  for (const [flag, url = ""] of Object.entries({ repo, backend })) {
    if (!/^https?:\/\/[^/]*@|:\/\/[^/]*:[^/]*@/i.test(url)) continue;
    throw new CannotRun(`--${flag}: The URL holds a credential. Leave it out, and put it in a Secret.`);
  }
}

async function generate(options: Options): Promise<Outcome> {
  if (!options.branch && !options.commit) throw new CannotRun("Give --commit, or --branch to follow one.");
  refuseCredentials(options);
  const target = openStack(options);
  const layout = await requireLayout(target);
  const [root, ...shards] = layout.members;
  const [pack] = packsFor(target, { packs: ["invariants"], policyConfig: options.policyConfig }, layout);
  const installed = "node_modules/pulumi-talos-fleet/";
  const fleet = {
    project: target.project,
    stacks: [qualified(target, root.stack), ...shards.map(({ stack }) => qualified(target, stack))] as const,
    secretsProvider: secretsProviderOf(target),
    configFile: relative(target.projectDir, target.configFile).replaceAll(sep, "/"),
    packDirectory: `${existsSync(join(target.projectDir, installed)) ? installed : ""}policy/packs/invariants`,
    packConfig: pack!.config,
  };
  const objects = operatorManifests(fleet, options);
  return { json: objects, text: () => toYaml(...objects) };
}

export function register(program: Command): void {
  const [name, line] = [obeying(field.objectName), obeying(field.oneLine)];
  const commit = new Option("--commit <hash>", "the commit to apply")
    .argParser(obeying(field.matching(/^[0-9a-f]{40}([0-9a-f]{24})?$/, "a commit. Give its whole hash")))
    .conflicts("branch");
  withStackOptions(program.command("operator"))
    .description("print a Stack resource of the Pulumi Kubernetes Operator for each stack of a fleet")
    .requiredOption("--repo <url>", "the Git repository of the project")
    .addOption(commit)
    .option("--branch <name>", "the branch to follow, in place of a commit", line)
    .option("--repo-dir <folder>", "where in the repository Pulumi.yaml is (default: its top)", line)
    .option("--backend <url>", "where the state is (default: Pulumi Cloud)")
    .option("--namespace <name>", "where the resources go", obeying(field.dnsLabel), "talos-fleet")
    .option("--service-account <name>", "what the workspace pods run as", name, "talos-fleet")
    .option("--env-secret <name>", "the Secret whose keys become Pulumi's environment", name, "talos-fleet-env")
    .option("--kubeconfig-secret <name>", "the Secret with the key kubeconfig", name, "talos-fleet-kubeconfig")
    .option("--git-secret <name>", "for a private repository, the Secret with the key token", name)
    .option("--policy-config <file>", "the config of each pack by its name (default: <fleet>.policy.yaml)")
    .action((options: Options) => conclude(options, () => generate(options)));
}

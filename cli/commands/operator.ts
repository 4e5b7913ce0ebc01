import { type Command, Option } from "commander";
import * as field from "../../components/base/checks/fields";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { operatorDefaults, type OperatorOptions, operatorRules, renderOperator } from "../../operations/operator/run";
import { conclude } from "../change/command";
import { obeying, type StackFlags, withStackOptions } from "../flags";
import type { Outcome } from "../outcome";

type Options = StackFlags & OperatorOptions;

async function generate(options: Options): Promise<Outcome> {
  const objects = await renderOperator(options);
  return { json: objects, text: () => toYaml(...objects) };
}

export function register(program: Command): void {
  const { namespace, serviceAccount, envSecret, kubeconfigSecret, image } = operatorDefaults;
  const [name, line] = [obeying(field.objectName), obeying(field.oneLine)];
  const commit = new Option("--commit <hash>", "the commit to apply")
    .argParser(obeying(operatorRules.commit))
    .conflicts("branch");
  withStackOptions(program.command("operator"))
    .description("print a Stack resource of the Pulumi Kubernetes Operator for each stack of a fleet")
    .requiredOption("--repo <url>", "the Git repository of the project")
    .addOption(commit)
    .option("--branch <name>", "the branch to follow, in place of a commit", line)
    .option("--repo-dir <folder>", "where in the repository Pulumi.yaml is (default: its top)", line)
    .option("--backend <url>", "where the state is (default: Pulumi Cloud)")
    .option("--namespace <name>", "where the resources go", obeying(operatorRules.namespace), namespace)
    .option("--service-account <name>", "what the workspace pods run as", name, serviceAccount)
    .option("--env-secret <name>", "the Secret whose keys become Pulumi's environment", name, envSecret)
    .option("--kubeconfig-secret <name>", "the Secret with the key kubeconfig", name, kubeconfigSecret)
    .option("--git-secret <name>", "for a private repository, the Secret with the key token", name)
    .option("--image <image>", "what the workspace pods run", image)
    .option("--cpu <cores>", "the CPU that each pod requests (default: 1)", obeying(operatorRules.cpu))
    .option(
      "--memory <size>",
      "the memory that each pod requests (default: 1Gi, and 64Mi a tenant)",
      obeying(operatorRules.memory),
    )
    .option("--policy-config <file>", "the config of each pack by its name (default: <fleet>.policy.yaml)")
    .action((options: Options) => conclude(options, () => generate(options)));
}

import { existsSync } from "node:fs";
import { join, posix, relative, sep } from "node:path";
import * as field from "../../components/base/checks/fields";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { Refused } from "../change/draft";
import { requireLayout } from "../change/stack";
import { checkOptions, withDefaults } from "../common/options";
import { CannotRun } from "../common/outcome";
import { packsFor } from "../plan/planner";
import { openStack, type StackOptions } from "../pulumi/target";
import { qualified } from "../shards/backend";
import type { Layout } from "../shards/layout";
import { operatorManifests, type OperatorSettings } from "./manifests";
import { defaultImage } from "./workspace";

export interface OperatorOptions extends StackOptions, Partial<OperatorSettings> {
  /** The URL of the project's Git repository. */
  readonly repo: string;
  /** A file with the packs' config. @default the one beside the fleet, if it exists */
  readonly policyConfig?: string;
}

export const operatorDefaults = {
  namespace: "talos-fleet",
  serviceAccount: "talos-fleet",
  envSecret: "talos-fleet-env",
  kubeconfigSecret: "talos-fleet-kubeconfig",
  image: defaultImage,
};

export const operatorRules = {
  repo: field.oneLine,
  backend: field.oneLine,
  commit: field.matching(/^[0-9a-f]{40}([0-9a-f]{24})?$/, "a commit. Give its whole hash"),
  branch: field.oneLine,
  repoDir: field.oneLine,
  namespace: field.dnsLabel,
  serviceAccount: field.objectName,
  envSecret: field.objectName,
  kubeconfigSecret: field.objectName,
  gitSecret: field.objectName,
  image: field.imageReference,
  cpu: field.cores,
  memory: field.bytes,
};

/** The message leaves the URL out. */
function refuseCredentials({ repo, backend }: OperatorOptions): void {
  for (const [flag, url = ""] of Object.entries({ repo, backend })) {
    if (!/^https?:\/\/[^/]*@|:\/\/[^/:]*:[^/]*@/i.test(url)) continue;
    throw new CannotRun(`--${flag}: The URL holds a credential. Leave it out, and put it in a Secret.`);
  }
}

/** The operator clones the whole repository, and nothing else. */
export function refuseOutsideIncludes({ target, fleet }: Layout, repoDir = "."): void {
  const isWithin = (folder: string, file: string) => relative(folder, file).split(sep)[0] !== "..";
  const depth = posix
    .normalize(repoDir)
    .split("/")
    .filter((step) => step !== "" && step !== ".");
  const top = join(target.projectDir, ...depth.map(() => ".."));
  const names = new Set(fleet.sources.flatMap((file) => [file, ...(file.patchFiles ?? [])]).map(({ name }) => name));
  const outside = [...names].filter((name) => !isWithin(top, name) && !isWithin(target.fleetPath, name));
  if (outside.length === 0) return;
  throw new Refused(
    outside.map(
      (name) =>
        `The fleet includes ${name}, which is outside the repository that the operator clones. Move it there, or, ` +
        "if the project is not at the repository's top, give --repo-dir.",
    ),
  );
}

/**
 * `talos-fleet operator`: a Stack resource of the Pulumi Kubernetes Operator for each stack of the fleet, after a
 * ConfigMap with their policy config. It applies nothing.
 * @throws Refused if the fleet has an error, or includes a file that the repository lacks.
 */
export async function renderOperator(options: OperatorOptions): Promise<Manifest[]> {
  if (!options.branch && !options.commit) throw new CannotRun("Give --commit, or --branch to follow one.");
  if (options.branch && options.commit) throw new CannotRun("Give --commit or --branch, and not both.");
  refuseCredentials(options);
  checkOptions(options, operatorRules);
  const target = openStack(options);
  const layout = await requireLayout(target);
  refuseOutsideIncludes(layout, options.repoDir);
  const [root, ...shards] = layout.members;
  const [pack] = packsFor(target, { packs: ["invariants"], policyConfig: options.policyConfig }, layout);
  const installed = "node_modules/pulumi-talos-fleet/";
  const fleet = {
    project: target.project,
    stacks: [qualified(target, root.stack), ...shards.map(({ stack }) => qualified(target, stack))] as const,
    tenantCounts: layout.members.map(({ part }) => part.tenants.length),
    secretsProvider: target.secretsProvider,
    configFile: relative(target.projectDir, target.configFile).replaceAll(sep, "/"),
    packDirectory: `${existsSync(join(target.projectDir, installed)) ? installed : ""}policy/packs/invariants`,
    packConfig: pack!.config,
  };
  return operatorManifests(fleet, withDefaults(options, operatorDefaults));
}

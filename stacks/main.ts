/** The Pulumi program: one stack deploys one fleet, or one shard of it, to one management cluster. */
// This must come before anything that loads the SDK.
import "./lean";
import { relative, resolve } from "node:path";
import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { parseStackName } from "../components/model/shards/assignment";
import { deployFleet, requireSlice } from "../components/resources/fleet";
import { InvalidInput } from "../components/runtime/arguments";

const config = new pulumi.Config();
const stack = pulumi.getStack();
const { root, shard } = parseStackName(stack);

// Pulumi starts the program beside its compiled file, but paths in config and in messages belong to the project.
process.chdir(pulumi.runtime.getRootDirectory());
const { fleet, assignment } = requireSlice(relative(".", resolve(config.get("fleet") ?? `stacks/${root}`)) || ".");

const context = config.get("context");
if (!context) {
  const message =
    shard === undefined
      ? `This setting is required. Run: pulumi config set context <kube context> --stack ${stack}`
      : `A shard takes its settings from stack ${root}. Add: --config-file stacks/Pulumi.${root}.yaml`;
  throw new InvalidInput(`Stack ${stack}`, [{ severity: "error", rule: "required", path: "context", message }]);
}

const provider = new Provider("management", {
  context,
  kubeconfig: config.get("kubeconfig"),
  // New credentials or a new endpoint then replace nothing.
  clusterIdentifier: "talos-fleet",
  // Rotating a token would otherwise replace a protected Secret.
  enableSecretMutable: true,
  enableConfigMapMutable: true,
  // A run that was killed may have created objects which state does not hold. Hooks refuse those of other owners.
  upsertExistingObjects: true,
});

const deployed = deployFleet(fleet, provider, assignment);

export const goldens = deployed.catalog?.goldenNames ?? [];

export const tenants = Object.fromEntries(
  Object.entries(deployed.tenants).map(([id, tenant]) => [
    id,
    {
      endpoint: tenant.endpoint,
      kubeconfigSecret: tenant.kubeconfigSecretName,
      talosSecret: tenant.secrets.secretName,
      pools: Object.fromEntries(Object.entries(tenant.pools).map(([name, pool]) => [name, pool.machineDeploymentName])),
    },
  ]),
);

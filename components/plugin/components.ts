/** The components of the package: what each takes, and what it gives back. */
import type * as pulumi from "@pulumi/pulumi";
import * as z from "zod";
import type { Data } from "../base/values/data";
import { catalogSchema } from "../model/catalog/schema";
import { clusterSchema } from "../model/cluster/schema";
import { tenantSchema } from "../model/tenant/schema";
import type { CatalogArgs, ControlPlaneArgs, PoolArgs, SecretsArgs, TenantArgs } from "../resources/args/generated";
import { controlPlaneArgsSchema, namedPoolSchema, pkiArgsSchema, secretsArgsSchema } from "../resources/args/schemas";
import { GoldenImageCatalog, type GoldenImageCatalogArgs } from "../resources/catalog";
import { TenantControlPlane, type TenantControlPlaneArgs } from "../resources/control-plane";
import { notAskedFor } from "../resources/kubeconfig";
import { TalosPki, type TalosPkiArgs } from "../resources/pki";
import { WorkerPool, type WorkerPoolArgs } from "../resources/pool";
import { TalosSecrets, type TalosSecretsArgs } from "../resources/secrets";
import { TenantCluster, type TenantClusterArgs } from "../resources/tenant";
import type { ArgumentKind } from "../runtime/late/rules";
import { dropNodeGroups, plain, reference, type Shared, text } from "./arguments";
import { Teardown } from "./teardown";
import type { PropertySpec, Types } from "./types";

type Properties = Record<string, PropertySpec>;

/** The compiler demands a description of each argument that is not one of the fleet keys. */
type Beside<Args, Keys> = Record<Exclude<keyof Args, keyof Keys>, PropertySpec> & Properties;

export interface Offer<Made extends pulumi.ComponentResource = pulumi.ComponentResource> {
  readonly description: string;
  readonly Component: new (name: string, args: never, opts: pulumi.ComponentResourceOptions) => Made;
  /** The fleet keys that it takes. */
  readonly keys: z.ZodType;
  readonly kind?: ArgumentKind;
  /** Which of its other arguments must be given. */
  readonly required?: readonly string[];
  /** Its other arguments. */
  inputs(shared: Shared, types: Types): Properties;
  outputs(shared: Shared, types: Types): Properties;
  /** The value of each output. */
  state(made: Made, args: Data): pulumi.Inputs;
}

const offer = <Made extends pulumi.ComponentResource>(given: Offer<Made>): Offer => given;

const access = {
  endpoint: text("The API's public URL, or its URL inside the management cluster if it has no host."),
  kubeconfigSecretName: text("The name of the Secret that holds the administrator's kubeconfigs."),
  kubeconfig: {
    ...text(
      "The administrator's kubeconfig, if the argument `kubeconfig` asks for it. Otherwise one that is unusable.",
    ),
    secret: true,
  },
} satisfies Properties;

/** A provider that is given no kubeconfig falls back on the management cluster's. With this one it fails, and says why. */
const unusableKubeconfig = (made: pulumi.Resource) =>
  JSON.stringify({ apiVersion: "v1", kind: "Config", "current-context": notAskedFor(made).message });

const accessState = (made: TenantCluster | TenantControlPlane, args: Data) => ({
  endpoint: made.endpoint,
  kubeconfigSecretName: made.kubeconfigSecretName,
  kubeconfig: args.kubeconfig ? made.kubeconfig : unusableKubeconfig(made),
});

const poolOutputs = (shared: Shared) => ({
  machineDeploymentName: text("The name of the MachineDeployment."),
  templateNames: { ...shared.templateNames, description: "The templates in use, and the pool's fingerprint." },
});

const poolState = ({ machineDeploymentName, templateNames }: WorkerPool) => ({ machineDeploymentName, templateNames });

const mustNameDataStore = "The management cluster. It must name a `dataStore`.";

/** By the last part of their type tokens. */
export const offers: Readonly<Record<string, Offer>> = {
  TenantCluster: offer({
    description: "A whole tenant: its secrets, PKI, control plane, pools, controllers and addons.",
    Component: TenantCluster,
    keys: tenantSchema,
    required: ["platform"],
    inputs: (shared): Beside<TenantClusterArgs, TenantArgs> => ({
      ...shared.inheritance,
      ...shared.goldens,
      dropNodeGroups,
      platform: shared.platform(mustNameDataStore),
      seed: shared.seed,
      join: shared.join,
      kubeconfig: shared.kubeconfig,
    }),
    outputs(shared, types) {
      const properties = poolOutputs(shared);
      const fields = { properties, required: Object.keys(properties) };
      const pool = types.declare("DeployedPool", "One of a tenant's pools.", fields);
      return { ...access, pools: { type: "object", additionalProperties: pool, description: "Its pools by name." } };
    },
    state: (made, args) => ({
      ...accessState(made, args),
      pools: Object.fromEntries(Object.entries(made.pools).map(([name, pool]) => [name, poolState(pool)])),
    }),
  }),

  GoldenImageCatalog: offer({
    description:
      "Goldens, which are Talos disk images that are imported once and cloned by workers, and the right to clone " +
      "them. Nothing waits for an import here. A golden that leaves the catalog stays in the cluster.",
    Component: GoldenImageCatalog,
    keys: catalogSchema,
    kind: "catalog",
    inputs: (shared): Beside<GoldenImageCatalogArgs, CatalogArgs> => ({
      platform: shared.platform("Gives the defaults of its profile, and `createNamespaces`."),
    }),
    outputs: () => ({
      namespace: text("Where the goldens live."),
      goldenNames: { type: "array", items: { type: "string" }, description: "The names of the goldens' DataVolumes." },
    }),
    state: ({ namespace, goldenNames }) => ({ namespace, goldenNames }),
  }),

  TalosSecrets: offer({
    description: "A tenant's tokens and cluster identity. Each is made once and carried in state, encrypted.",
    Component: TalosSecrets,
    keys: secretsArgsSchema,
    inputs: (shared): Beside<TalosSecretsArgs, SecretsArgs> => ({
      platform: shared.platform("Gives the labels of its profile."),
      seed: shared.seed,
    }),
    outputs: (shared) => ({
      secretName: text("The name of the Secret that holds them."),
      tokens: { ...shared.tokens, secret: true, description: "The values in use." },
    }),
    state: ({ secretName, tokens }) => ({ secretName, tokens }),
  }),

  TalosPki: offer({
    description: "The Talos CA and the signer's certificate, both from cert-manager. Their keys stay in the cluster.",
    Component: TalosPki,
    keys: pkiArgsSchema,
    inputs: (shared): Beside<TalosPkiArgs, z.input<typeof pkiArgsSchema>> => ({
      platform: shared.platform("Gives the labels of its profile, and the time to wait."),
    }),
    outputs: () => ({
      caSecretName: text("The name of the Secret that holds the CA."),
      signerSecretName: text("The name of the Secret that holds the signer's certificate."),
    }),
    state: ({ caSecretName, signerSecretName }) => ({ caSecretName, signerSecretName }),
  }),

  TenantControlPlane: offer({
    description: "A hosted Kamaji control plane that Talos workers can join.",
    Component: TenantControlPlane,
    keys: controlPlaneArgsSchema,
    required: ["platform", "secrets", "pki"],
    inputs: (shared): Beside<TenantControlPlaneArgs, ControlPlaneArgs> => ({
      ...shared.inheritance,
      platform: shared.platform(mustNameDataStore),
      secrets: reference("TalosSecrets", "The tokens, made for the same name and namespace."),
      pki: reference("TalosPki", "The certificates, made for the same name and namespace."),
      join: shared.join,
      kubeconfig: shared.kubeconfig,
    }),
    outputs: (shared) => ({ ...access, join: { ...shared.joinInputs, description: "What its workers are given." } }),
    state: (made, args) => ({ ...accessState(made, args), join: made.join }),
  }),

  WorkerPool: offer({
    description:
      "A pool of Talos workers. A change to what they are built from replaces them; the autoscaler decides their number.",
    Component: WorkerPool,
    keys: namedPoolSchema,
    kind: "pool",
    inputs: (shared, types): Beside<WorkerPoolArgs, PoolArgs & { name: string }> => ({
      ...shared.inheritance,
      ...shared.goldens,
      controlPlane: reference("TenantControlPlane", "A control plane of this program. Give this or `cluster`."),
      cluster: plain(
        types.of(clusterSchema, { kind: "pool", path: ["cluster"], name: "Cluster" }),
        "A running cluster that something else owns. Its version and ranges must be stated as they are.",
      ),
      platform: shared.platform("With `cluster`: the management cluster."),
      secrets: { ...shared.tokens, description: "With `cluster`: its tokens. Default: read once from its Secret." },
      join: shared.join,
    }),
    outputs: poolOutputs,
    state: poolState,
  }),

  Teardown: offer({
    description:
      "Lets a program delete tenants that it no longer declares. It is needed only to delete the last tenant of a " +
      "Kubernetes provider, and must be given that provider. It creates nothing in the cluster.",
    Component: Teardown,
    keys: z.strictObject({}),
    inputs: () => ({}),
    outputs: () => ({}),
    state: () => ({}),
  }),
};

/** The arguments that components take beside fleet keys, as the package describes them. */
import { catalogSchema } from "../model/catalog/schema";
import { classSchema } from "../model/fleet/schema";
import type { JoinInputs } from "../model/identity/join";
import type { Tokens } from "../model/identity/tokens";
import { platformSchema } from "../model/platform/schema";
import type { TemplateNames } from "../model/pool/templates";
import type { KubeconfigArgs } from "../resources/kubeconfig";
import { type PropertySpec, tokenOf, type Types, type TypeSpec } from "./types";

export const text = (description: string): PropertySpec => ({ type: "string", description });

export const plain = (type: TypeSpec, description: string): PropertySpec => ({ ...type, plain: true, description });

export const reference = (component: string, description: string): PropertySpec =>
  plain({ $ref: `#/resources/${tokenOf(component)}` }, description);

const tokens = {
  token: text("The Talos token: 6 lower-case letters or digits, a dot, and 16 more."),
  bootstrapToken: text("The kubelets' bootstrap token, in the same form."),
  clusterId: text("Talos's `cluster.id`: 32 letters or digits, or 32 bytes in base64."),
  clusterSecret: text("Talos's `cluster.secret`, in the same form."),
} satisfies Record<keyof Tokens, PropertySpec>;

const joinInputs = {
  apiAddress: text("The address at which workers reach the control plane."),
  resolver: text("The address of the workers' DNS server."),
  talosCa: text("The Talos CA's certificate, in base64."),
  kubernetesCa: text("The Kubernetes CA's certificate, in base64."),
} satisfies Record<keyof JoinInputs, PropertySpec>;

const templateNames = {
  machine: text("The name of the machine template."),
  config: text("The name of the TalosConfigTemplate."),
  fingerprint: text("Changes whenever either template would."),
  inherited: { type: "boolean", description: "True while the pool uses templates that something else made." },
} satisfies Record<keyof TemplateNames, PropertySpec>;

const kubeconfigKeys = {
  inCluster: plain({ type: "boolean" }, "Dial the tenant's Service, from a pod of the management cluster."),
  server: text("Dial this URL, such as that of a tunnel."),
} satisfies Record<keyof KubeconfigArgs, PropertySpec>;

export const dropNodeGroups = plain(
  { type: "array", items: { type: "string", plain: true } },
  "The inherited pools to leave out. It stands for `false` under `nodeGroups` in a fleet file.",
);

/** Declares the types that several components share. */
export function sharedArguments(types: Types) {
  const at = (name: string, ...path: string[]) => ({ kind: "tenant", name, path }) as const;
  const whole = (name: string, description: string, properties: Record<string, PropertySpec>) =>
    types.declare(name, description, { properties, required: Object.keys(properties) });
  const partial = (name: string, description: string, properties: Record<string, PropertySpec>) =>
    types.declare(name, description, { properties, required: [] });

  const platform = types.of(platformSchema, at("Platform", "platform"));
  const keys = types.fieldsOf(classSchema, at("Class"));
  const tenantClass = partial("Class", "The keys that tenants share.", { ...keys.properties, dropNodeGroups });
  const seed = partial("Seed", "Values to use in place of random ones, when the secrets are first made.", tokens);
  const join = partial("Join", "Run-time inputs. Those left out are read from the management cluster.", joinInputs);
  return {
    platform: (description: string) => plain(platform, description),
    seed: plain(seed, "Secrets to start from. They are kept secret. Default: random values."),
    join: plain(join, "Run-time inputs, of which the first values are saved in state. Default: read from the cluster."),
    kubeconfig: plain(
      partial("Kubeconfig", "Where a kubeconfig dials. With neither key, that is the tenant's host.", kubeconfigKeys),
      "Asks for the output `kubeconfig`. Default: none, so no credential of the tenant's API is kept in state.",
    ),
    inheritance: {
      class: plain({ type: "string" }, "The class whose keys it inherits, out of `classes`. Empty is no class."),
      classes: plain(
        { type: "object", additionalProperties: { ...tenantClass, plain: true } },
        "The classes by name, as in a fleet file.",
      ),
    },
    goldens: {
      catalog: reference("GoldenImageCatalog", "A catalog of this program. Default: none, so disks are imported."),
      describedCatalog: plain(
        types.of(catalogSchema, at("Catalog", "catalog")),
        "In place of `catalog`: the description of a catalog that another stack owns.",
      ),
    },
    tokens: whole("Tokens", "The secrets that a worker's machine config holds.", tokens),
    joinInputs: whole("JoinInputs", "The addresses and certificates that workers are configured with.", joinInputs),
    templateNames: whole("TemplateNames", "The templates that a pool uses.", templateNames),
  };
}

export type Shared = ReturnType<typeof sharedArguments>;

/** Writes generated.ts. Types inferred from the schemas would have neither names nor documentation in an editor. */
import * as z from "zod";
import { catalogSchema } from "../../model/catalog/schema";
import { clusterRefSchema, clusterSchema } from "../../model/cluster/schema";
import { platformSchema } from "../../model/platform/schema";
import { poolSchema } from "../../model/pool/schema";
import { tenantSchema } from "../../model/tenant/schema";
import { controlPlaneArgsSchema, secretsArgsSchema } from "./schemas";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** By their names without `Args`. A type that several of them share is named after its place in the first. */
export const rootSchemas = {
  Platform: platformSchema.describe("The management cluster, and the defaults of its tenants."),
  Catalog: catalogSchema.describe("The goldens: Talos disk images that are imported once and cloned by workers."),
  ClusterRef: clusterRefSchema.describe("Which cluster this is."),
  Cluster: clusterSchema.describe("What a control plane and its pools must agree on."),
  Pool: poolSchema.describe("A pool of workers."),
  Tenant: tenantSchema.describe("The keys of a tenant in a fleet file."),
  ControlPlane: controlPlaneArgsSchema.describe("The keys of a tenant that concern its control plane."),
  Secrets: secretsArgsSchema.describe("The keys of a tenant that concern its secrets."),
};

/** A nested type takes its parent's name and its own key, unless that name is listed here. All are public. */
const betterNames: Record<string, string> = {
  PlatformImages: "Images",
  PlatformRegistriesMirror: "RegistryMirror",
  PlatformRegistriesConfig: "RegistryConfig",
  PlatformProxy: "Proxy",
  ProxyCredentials: "LoginSecret",
  CatalogImage: "Golden",
  ClusterTalos: "Talos",
  TenantControlPlane: "ControlPlanePods",
  ControlPlanePodsApiServer: "ApiServer",
  ControlPlanePodsControllerManager: "ControlPlaneProgram",
  KonnectivityServer: "Container",
  PlatformControlPlanePlacement: "ControlPlanePlacement",
  PlatformControlPlaneAudit: "Audit",
  PlatformControlPlaneExposureGateway: "Gateway",
  PlatformControlPlaneControllerManager: "ProgramFlags",
  PlatformEncryption: "Encryption",
  ControlPlanePodsExposure: "Exposure",
  ControlPlanePlacementToleration: "Toleration",
  ControlPlanePodsKonnectivity: "Konnectivity",
  ApiServerResources: "ContainerResources",
  ApiServerExtraVolumeConfigMapItem: "VolumeItem",
  TenantAddons: "Addons",
  AddonsCilium: "BuiltInAddon",
  AddonsCertManager: "OptionalAddon",
};

/** Where a schema has no default value, its description says what applies. The first match counts. */
const describedDefaults: [RegExp, string][] = [
  [/\bBy default (.+?)(?:\.(?: |$)|; empty |; `\[\]`)/, "$1"],
  [/(the cluster's), which is the default/, "$1"],
  [/^In place of (`[^`]*[./][^`]*`|the \w+'s)\./, "$1"],
  [/^Required\./, "none, so it must be given"],
  [/^As in Kubernetes/, "as in Kubernetes"],
  [/^(?:Overrides the preset|The (?:CPU|memory|storage) limit\.$)/, "the preset's"],
  [/^Replaces (the platform's mirrors)/, "$1"],
];

export function defaultOf(schema: JsonSchema): string {
  const value = JSON.stringify(schema.default) as string | undefined;
  if (value) return value;
  for (const [pattern, text] of describedDefaults) {
    const [found] = pattern.exec(schema.description ?? "") ?? [];
    if (found) return found.replace(pattern, text);
  }
  return "not set";
}

/** Prettier leaves comments as they are, so this wraps them. */
export function comment(...paragraphs: string[]): string {
  const lines = paragraphs.flatMap((text) => text.replaceAll("*/", "*\\/").match(/\S.{0,112}(?= |$)|\S+/g) ?? []);
  if (lines.length === 1 && lines[0]!.length <= 110) return `/** ${lines[0]} */`;
  return ["/**", ...lines.map((line) => ` * ${line}`), " */"].join("\n");
}

const capitalised = (key: string) => key.charAt(0).toUpperCase() + key.slice(1);
const singular = (name: string) => name.replace(/(?<=ss)es$|s$/, "");

export class Declarations {
  /** The source of each type, by its name. */
  readonly sources = new Map<string, string>();
  /** Objects with the same fields and the same documentation share one type. */
  private readonly namesByBody = new Map<string, string>();

  typeOf(schema: JsonSchema, name: string, path: string): string {
    // Programs pass any `string` as a preset. This allows that, and an editor still offers the choices.
    const other = path.endsWith(".resourcesPreset") ? ["(string & {})"] : [];
    if (schema.enum) return [...schema.enum.map((choice) => JSON.stringify(choice)), ...other].join(" | ");
    if (schema.anyOf) return schema.anyOf.map((choice) => this.typeOf(choice, name, path)).join(" | ");
    const element = (of: unknown) => this.typeOf(of as JsonSchema, singular(name), path);
    if (schema.type === "array") return `(${element(schema.items)})[]`;
    if (schema.properties) return this.declare(schema, betterNames[name] ?? name, path);
    if (schema.type === "object") return `Record<string, ${element(schema.additionalProperties)}>`;
    return [schema.type ?? "unknown"].flat().join(" | ").replace("integer", "number");
  }

  declare(schema: JsonSchema, name: string, path: string, summary = `The keys of \`${path}\`.`): string {
    const fields = Object.entries(schema.properties as Record<string, JsonSchema>).map(([key, field]) => {
      if (!field.description) throw new Error(`${path}.${key} has no description. Give its schema one.`);
      const type = this.typeOf(field, name + capitalised(key), `${path}.${key}`);
      if (schema.required?.includes(key)) return `${comment(field.description)}\n"${key}": ${type};`;
      return `${comment(field.description, `@default ${defaultOf(field)}`)}\n"${key}"?: ${type} | undefined;`;
    });
    if (schema.additionalProperties) fields.push("[key: string]: unknown;");
    const body = `{\n${fields.join("\n")}\n}`.replace(/^"(\w+)"(?=\??:)/gm, "$1");
    const known = this.namesByBody.get(body);
    if (known) return known;
    const typeName = `${name}Args`;
    if (this.sources.has(typeName)) throw new Error(`Two types are named ${typeName}. Rename one in betterNames.`);
    this.namesByBody.set(body, typeName);
    // Programs assign to these fields, and pass these objects as `Record<string, unknown>`. `readonly` would refuse
    // the first, and an interface the second.
    this.sources.set(typeName, `${comment(summary)}\nexport type ${typeName} = ${body};`);
    return typeName;
  }
}

export const header = "// Generated from the schemas by `npm run generate`. Do not edit.";

/** The text of generated.ts, before Prettier. */
export function argsSource(roots: Record<string, z.ZodType> = rootSchemas, declarations = new Declarations()): string {
  for (const [name, schema] of Object.entries(roots)) {
    const path = name.charAt(0).toLowerCase() + name.slice(1);
    declarations.declare(z.toJSONSchema(schema, { io: "input" }), name, path, schema.description);
  }
  return [header, ...declarations.sources.values()].join("\n\n");
}

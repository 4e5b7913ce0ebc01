/** Reads Cozystack's `Kubernetes` and `KubernetesNodes` resources, and their HelmReleases, as tenants and pools. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { type Path, type Problem, Report, show } from "../../base/checks/problems";
import { checkShape, withoutEchoes } from "../../base/checks/shape";
import { tenantId } from "../../base/kubernetes/names";
import { type Data, deepMerge, dig, isData, unlessEmpty } from "../../base/values/data";
import { ingressRole } from "../addons/values";
import { clusterSchema } from "../cluster/schema";
import { isSwamped } from "./listing";
import { isRegistryDocument } from "../platform/registry-spellings";
import { defaultFlavour } from "../talos/flavour";
import { inMetadata, readHelmRelease, type Release } from "./pasted-release";
import { inside, refusal, section, type Section, showWritten, textOf, writtenId } from "./section";

interface PastedPool {
  readonly name: string;
  /** As `spec.cluster` gives it. */
  readonly cluster: string;
  readonly namespace: string;
  readonly resource: Section;
  /** Where in the resource the values are. */
  readonly at: Path;
  readonly values: Data;
}

export interface Pasted {
  readonly tenants: Section[];
  readonly pools: PastedPool[];
  /** Talos's documents about registries. */
  readonly registries: Section[];
}

/** Cozystack's release, and so every object of the cluster, has this before the resource's name. */
const prefix = "kubernetes-";

const resourceSchema = z.strictObject({
  apiVersion: z.enum(["apps.cozystack.io/v1alpha1"]).describe("It is apps.cozystack.io/v1alpha1."),
  metadata: z.object({
    name: field.text(field.dnsLabel).describe("The resource's name."),
    namespace: field.text(field.dnsLabel).describe("The management cluster's namespace that holds the cluster."),
  }),
});

/** `kubectl get` prints the last two, which say nothing about what is wanted. */
const otherKeys = ["kind", "spec", "status", "appVersion"];

const without = (data: Data, keys: readonly string[]) =>
  Object.fromEntries(Object.entries(data).filter(([key]) => !keys.includes(key)));

export const isResource = (value: unknown): value is Data =>
  isData(value) && ("kind" in value || "apiVersion" in value) && !("tenants" in value || "name" in value);

function readTenant({ resource, name, namespace, at, values, origins }: Release, problems: Problem[]): Section {
  for (const key of ["name", "namespace"].filter((each) => each in values)) {
    problems.push(refusal(resource, [...at, key], "unknown-key", `The ${key} comes from metadata. Remove this one.`));
  }
  return section({ ...values, name, namespace }, (path) => {
    const [key] = path;
    return resource.origin(
      key === undefined ? [] : key === "name" || key === "namespace" ? origins[key] : [...at, ...path],
    );
  });
}

/** @param start What the release's name has before its cluster's. */
function readPool(release: Release, start: string, problems: Problem[]): PastedPool[] {
  const { resource, name, namespace, at, values: spec, origins } = release;
  const cluster = textOf(spec.cluster);
  if (!cluster) {
    const message = "This field is required. Add it: the name of the Kubernetes resource that the pool belongs to.";
    problems.push(refusal(resource, [...at, "cluster"], "required", message));
  } else if (!name.startsWith(`${start}${cluster}-`)) {
    const message = `${show(name)} does not start with its cluster's name. Write ${show(`${start}${cluster}-<pool>`)}.`;
    problems.push(refusal(resource, origins.name, "name", message));
  } else {
    if (spec.storageClass === "") {
      const message = "Empty means the tenant's class here, not the management cluster's default. Name the class.";
      problems.push({
        ...refusal(resource, [...at, "storageClass"], "ambiguous-value", message),
        severity: "warning",
      });
    }
    // The chart's only image is that of a Job, which talos-fleet does not run.
    const values = without(spec, ["cluster", "images"]);
    return [{ name: name.slice(start.length + cluster.length + 1), cluster, namespace, resource, at, values }];
  }
  return [];
}

/** Takes one resource, or the `List` that `kubectl get` prints for several. */
export function readResource(resource: Section, into: Pasted, problems: Problem[]): void {
  const [kind, items] = [dig(resource.value, "kind"), dig(resource.value, "items")];
  if (/^(Kubernetes(Nodes)?|HelmRelease)?List$/.test(textOf(kind)) && Array.isArray(items)) {
    const list = inside(resource, "items", items);
    for (let i = 0; i < items.length && !isSwamped(problems); i++)
      readResource(inside(list, i, items[i]), into, problems);
    return;
  }
  if (isRegistryDocument(resource.value)) return void into.registries.push(resource);
  if (kind === "HelmRelease") {
    const release = readHelmRelease(resource, problems);
    if (release?.chart === "kubernetes") into.tenants.push(readTenant(release, problems));
    else if (release) into.pools.push(...readPool(release, `${prefix}nodes-`, problems));
    return;
  }
  if (kind !== "Kubernetes" && kind !== "KubernetesNodes") {
    const message = `${showWritten(kind)} is not a kind that a fleet holds. Paste a Kubernetes or KubernetesNodes resource, or its HelmRelease.`;
    return void problems.push(refusal(resource, ["kind"], "value", message));
  }
  const report = new Report();
  const written = without(resource.value as Data, otherKeys);
  const head = checkShape(resourceSchema, { ...written, metadata: written.metadata ?? {} }, report);
  for (const finding of withoutEchoes(report.findings)) {
    const isStray = finding.rule === "unknown-key";
    const message = `${show(finding.path[0])} is not a key of a resource. Indent it under spec, or remove it.`;
    problems.push(resource.locate(isStray ? { ...finding, message } : finding));
  }
  const spec = dig(resource.value, "spec") ?? {};
  if (!isData(spec)) {
    const message = `${showWritten(spec)} is not a map. Give the chart's values.`;
    return void problems.push(refusal(resource, ["spec"], "type", message));
  }
  // A stand-in lets the values be checked while the metadata is refused.
  const { name, namespace } = head?.metadata ?? { name: `unnamed-${into.tenants.length}`, namespace: "unnamed" };
  const release = { resource, name, namespace, at: ["spec"], values: spec, origins: inMetadata };
  if (kind === "Kubernetes") into.tenants.push(readTenant({ ...release, name: prefix + name }, problems));
  else if (head) into.pools.push(...readPool(release, "", problems));
}

/**
 * The settings that a pool in `nodeGroups` inherits from its cluster but a `KubernetesNodes` resource does not, each
 * with the default that Cozystack's chart gives it.
 */
function chartDefaults(): [inTenant: Path, inPool: Data][] {
  const { version, nodeHealthCheck, maxNodeProvisionTime } = clusterSchema.parse({ name: "any", namespace: "any" });
  return [
    [["version"], { version }],
    [["storageClass"], { storageClass: "replicated" }],
    [["talos", "version"], { talos: { version: defaultFlavour.version } }],
    [["talos", "schematicID"], { talos: { schematicID: defaultFlavour.schematicID } }],
    [["talos", "alias"], { talos: { version: defaultFlavour.version, schematicID: defaultFlavour.schematicID } }],
    [["nodeHealthCheck"], nodeHealthCheck],
    [["maxNodeProvisionTime"], { maxNodeProvisionTime }],
  ];
}

/** An empty value counts as left out. */
function withDefaults(value: unknown, defaults: unknown): unknown {
  if (!isData(value) || !isData(defaults)) return value ?? defaults;
  const filled = Object.entries(defaults).map(([key, usual]) => [key, withDefaults(value[key], usual)] as const);
  return { ...value, ...Object.fromEntries(filled) };
}

function withPools(tenant: Section, pools: readonly PastedPool[], problems: Problem[]): Section {
  const own = dig(tenant.value, "nodeGroups") ?? {};
  if (!isData(own)) return tenant;
  const inherited = chartDefaults().filter(([path]) => dig(tenant.value, ...path));
  const defaults = inherited.reduce<Data>((all, [, value]) => deepMerge(all, value), {});
  // A pool's own alias decides both its version and its schematic.
  const filled = (values: Data) =>
    withDefaults(values, dig(values, "talos", "alias") ? without(defaults, ["talos"]) : defaults);
  const added = new Map<string, PastedPool>();
  for (const pool of pools) {
    const first = Object.hasOwn(own, pool.name)
      ? inside(inside(tenant, "nodeGroups", own), pool.name, {})
      : added.get(pool.name)?.resource;
    if (!first) added.set(pool.name, pool);
    else {
      const message = `Pool ${pool.name} is already declared at ${first.place()}. Remove or rename one.`;
      problems.push(refusal(pool.resource, ["metadata", "name"], "duplicate", message));
    }
  }
  const nodeGroups = {
    // Adding a pool must not delete the one that a tenant has by default.
    ...(unlessEmpty(own) ?? { md0: { roles: [ingressRole] } }),
    ...Object.fromEntries([...added].map(([name, { values }]) => [name, filled(values)])),
  };
  const joined = section({ ...(tenant.value as Data), nodeGroups }, (path) => {
    const pool = path[0] === "nodeGroups" ? added.get(String(path[1])) : undefined;
    return pool ? pool.resource.origin([...pool.at, ...path.slice(2)]) : tenant.origin(path);
  });
  return { ...joined, files: [...new Set([...tenant.files, ...pools.flatMap(({ resource }) => resource.files)])] };
}

/** The tenants, each with the pasted pools that name it: as a pasted resource, or else by its own name. */
export function attachPools({ tenants, pools }: Pasted, problems: Problem[]): Section[] {
  if (pools.length === 0) return tenants;
  const byId = new Map(tenants.map((tenant) => [writtenId(tenant.value), { tenant, pools: [] as PastedPool[] }]));
  for (const pool of pools) {
    const [id, verbatim] = [prefix, ""].map((start) =>
      tenantId({ namespace: pool.namespace, name: start + pool.cluster }),
    );
    const owner = byId.get(id!) ?? byId.get(verbatim!);
    if (owner) owner.pools.push(pool);
    else {
      const message = `The fleet has no tenant ${show(id)}. Paste its Kubernetes resource too, or correct the name.`;
      problems.push(refusal(pool.resource, [...pool.at, "cluster"], "unknown-tenant", message));
    }
  }
  return tenants.map((tenant) => {
    const owner = byId.get(writtenId(tenant.value))!;
    return owner.tenant === tenant && owner.pools.length > 0 ? withPools(tenant, owner.pools, problems) : tenant;
  });
}

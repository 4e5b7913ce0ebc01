/** Which plans may be applied without checkpoints, and what must be kept to recover if that update is killed. */
import * as z from "zod";
import { type KindName, knownKinds } from "../../components/base/kubernetes/kinds";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { keys } from "../../components/base/kubernetes/names";
import type { Fleet } from "../../components/model/fleet/load";
import { idOf } from "../../components/model/fleet/part";
import { parseStackName } from "../../components/model/shards/assignment";
import { tenantIdIn } from "../../components/resources/tenant-id";
import { resourceName, type Step } from "../pulumi/events";

const objectSchema = z.object({
  apiVersion: z.string(),
  kind: z.enum(Object.keys(knownKinds) as KindName[]),
  metadata: z.object({ namespace: z.string().optional(), name: z.string() }),
});

/** Another release may read it, so fields may only be added. */
const intentSchema = z.object({
  /** The files that the program read, as the text of a slice. */
  slice: z.string(),
  /** The `project/stack` with which the program marks its objects. */
  owner: z.string(),
  /** What is to be created, each after all that it depends on. */
  resources: z.array(z.object({ urn: z.string(), parent: z.string(), object: objectSchema.optional() })),
});

export type Intent = z.output<typeof intentSchema>;
export type Intended = Intent["resources"][number];

/** Undefined if the text is not an intent. */
export function parseIntent(text: string): Intent | undefined {
  try {
    return intentSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

const outermost = (urn: string) => urn.split("::")[2]?.split("$")[0];

/** The name of each resource of a tenant starts with the tenant's ID. */
export const tenantOf = (urn: string): string | undefined =>
  outermost(urn) === "talos-fleet:index:TenantCluster" ? tenantIdIn(resourceName(urn)) : undefined;

export const tenantsOf = ({ resources }: Intent): string[] => [
  ...new Set(resources.flatMap(({ urn }) => tenantOf(urn) ?? [])),
];

/** They exist only in state. */
const stateOnly = /^(talos-fleet:index:\w+|pulumi:index:Stash|random:index\/randomPassword:RandomPassword)$/;

/** Undefined for a resource that could not be found again. */
function intended({ urn, type, parent, after }: Step, owner: string): Intended | undefined {
  // A namespace is never deleted, and several stacks may declare it, so it says nothing about what a run has made.
  if (stateOnly.test(type) || type === "kubernetes:core/v1:NamespacePatch") return { urn, parent };
  const object = objectSchema.safeParse(after?.inputs).data;
  const isMarked = object && (after?.inputs as unknown as Manifest).metadata.annotations?.[keys.owner] === owner;
  return isMarked ? { urn, parent, object } : undefined;
}

/**
 * Undefined unless the steps only create, and create only what the slice declares. An adopted tenant's objects may
 * exist beforehand, so a catch-up could not tell which of them the update has applied.
 */
export function intentOf(steps: readonly Step[], fleet: Fleet, slice: string): Intent | undefined {
  const changes = steps.filter(({ op }) => op !== "same");
  if (!changes[0] || changes.some(({ op }) => op !== "create")) return undefined;
  const [stack = "", project] = changes[0].urn.replace("urn:pulumi:", "").split("::");
  const owner = `${project}/${parseStackName(stack).root}`;
  const own = new Set(fleet.tenants.filter(({ tenant }) => !tenant.controlPlane.settings.adopted).map(idOf));
  const isDeclared = ({ urn }: Step) =>
    own.has(tenantOf(urn) ?? "") || outermost(urn) === "talos-fleet:index:GoldenImageCatalog";
  // Every update creates the providers, whatever its targets.
  const created = changes.filter(({ type }) => !type.startsWith("pulumi:providers:"));
  const resources = created.flatMap((step) => (isDeclared(step) && intended(step, owner)) || []);
  return resources.length > 0 && resources.length === created.length ? { slice, owner, resources } : undefined;
}

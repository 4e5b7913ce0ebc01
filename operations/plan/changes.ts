/** Puts a preview's steps in terms of tenants, pools and goldens. */
import { keys } from "../../components/base/kubernetes/names";
import { sortedEntries } from "../../components/base/values/data";
import type { TenantFacts } from "../../components/model/tenant/change-rules";
import { groupBy } from "../common/lists";
import { resourceName, type ResourceState, type Step, unknownShown } from "../pulumi/events";
import type { Running } from "./live";
import {
  type Changes,
  type FieldChange,
  type GoldenChange,
  isLabelPath,
  type ObjectChange,
  type PoolChange,
  type TenantChange,
} from "./model";
import { isClusterApi, isComponent, isObject, objectOf, type Owner, ownersOf, parentKind } from "./owners";
import { poolEffect } from "./pools";
import { fieldChanges } from "./rollout";

const actions = { create: "created", update: "changed", replace: "replaced", delete: "deleted" } as const;
const lastName = (step: Step) => resourceName(step.urn).split("/").at(-1)!;
const isStash = (step: Step, name?: string) => step.type === "pulumi:index:Stash" && (!name || lastName(step) === name);
const isLogins = (step: Step) => isStash(step) && lastName(step).startsWith("logins-");
const isTemplate = (step: Step) => /Template(Patch)?$/.test(step.type);

/** The tenant's own line says that its protection changes. */
const onlyProtection = ({ op, paths, before, after }: Step) =>
  op === "update" && paths.length === 0 && before?.protect !== after?.protect;

/** Such a step leaves a Secret's content alone. */
const onlyLabels = ({ op, paths }: Step) => op === "update" && paths.length > 0 && paths.every(isLabelPath);

export function objectChange(step: Step): ObjectChange {
  const object = isObject(step) ? objectOf(step) : undefined;
  return {
    action: actions[step.op as keyof typeof actions],
    kind: object?.kind || step.type.split(":").slice(-2).join(":"),
    name: unknownShown(object?.metadata.name || resourceName(step.urn)),
    fields: step.paths,
  };
}

/** In order of key, and without the steps that have none. */
function grouped(steps: readonly Step[], key: (step: Step) => string | undefined): [string, Step[]][] {
  const groups = [...groupBy(steps, key)].filter((group): group is [string, [Step]] => group[0] !== undefined);
  return sortedEntries(Object.fromEntries(groups));
}

function poolChange(pool: string, steps: readonly Step[], live: Running): PoolChange {
  const deployments = steps.filter((step) => isClusterApi(step, "MachineDeployment"));
  // If its URN changes with no alias, Pulumi applies the object under the new URN and deletes it under the old.
  const deployment = deployments.find(({ op }) => op === "delete") ?? deployments[0];
  const effect = deployment ? poolEffect(deployment, live) : { action: "changed" as const, causes: [], settings: [] };
  const explained = (step: Step) =>
    effect.action === "rolled" && (step === deployment || isTemplate(step) || isLogins(step));
  const listed = ["changed", "rolled"].includes(effect.action) ? steps.filter((step) => !explained(step)) : [];
  return { pool, ...effect, objects: listed.map(objectChange) };
}

function settingsOf(steps: readonly Step[]): FieldChange[] {
  const compare = (name: string, read: (state: ResourceState) => Record<string, unknown>) => {
    const step = steps.find((candidate) => isStash(candidate, name) && candidate.op === "update");
    const text = (state: ResourceState) =>
      Object.fromEntries(Object.entries(read(state)).map(([key, value]) => [key, String(value)]));
    return step ? fieldChanges(text(step.before!), text(step.after!)) : [];
  };
  return [
    ...compare("facts", ({ inputs }) => {
      const { version, fixed, generations, teardown, hibernated = false } = inputs.input as Partial<TenantFacts>;
      return { version, ...fixed, ...generations, deleteVolumes: teardown?.deleteVolumes, hibernated };
    }),
    ...compare("deletion-protection", ({ protect }) => ({ deletionProtection: protect })),
  ];
}

function tenantAction(tenant: string, steps: readonly Step[], live: Running): TenantChange["action"] {
  const clusters = steps.filter((step) => isClusterApi(step, "Cluster"));
  const guards = steps.filter((step) => isStash(step, "deletion-protection"));
  if ([...clusters, ...guards].some(({ op }) => op === "delete" || op === "replace")) return "deleted";
  if (!clusters.some(({ op }) => op === "create")) return "changed";
  return live.clusters.has(tenant) ? "adopted" : "created";
}

function tenantChange(tenant: string, steps: Step[], ownerOf: (step: Step) => Owner | undefined, live: Running) {
  const action = tenantAction(tenant, steps, live);
  const pools = grouped(steps, (step) => ownerOf(step)?.pool).map(([pool, own]) => poolChange(pool, own, live));
  const rest = action === "changed" ? steps.filter((step) => !ownerOf(step)?.pool && !onlyProtection(step)) : [];
  const tokens = rest.filter((step) => isStash(step) && parentKind(step) === "TalosSecrets");
  const secrets = tokens.map((step): ObjectChange => ({
    ...objectChange(step),
    kind: "token",
    name: lastName(step),
    fields: [],
  }));
  const objects: ObjectChange[] = [];
  for (const step of rest.filter(isObject)) {
    const change = objectChange(step);
    if (change.kind !== "Secret") objects.push(change);
    else (onlyLabels(step) ? objects : secrets).push({ ...change, fields: [] });
  }
  return { tenant, action, settings: settingsOf(steps), pools, secrets, objects };
}

function goldenChanges(step: Step): GoldenChange[] {
  const at = (side: "before" | "after") => {
    const { namespace, name } = objectOf(step, side).metadata;
    return `${namespace}/${name}`;
  };
  if (step.op === "update") return [{ golden: at("after"), action: "changed" }];
  return [
    ...(step.before ? [{ golden: at("before"), action: "dropped" as const }] : []),
    ...(step.after ? [{ golden: at("after"), action: "created" as const }] : []),
  ];
}

export function changesOf(all: readonly Step[], live: Running): Changes {
  const ownerOf = ownersOf(all);
  const steps = all.filter((step) => step.op !== "same" && !isComponent(step)).sort((a, b) => (a.urn < b.urn ? -1 : 1));
  const unowned = steps.filter((step) => !ownerOf(step));
  const ofCatalog = (step: Step) => isObject(step) && objectOf(step).metadata.labels?.[keys.golden];
  const isGolden = (step: Step) => ofCatalog(step) && objectOf(step).kind === "DataVolume";
  // A golden's clone grant comes and goes with it.
  const implied = (step: Step) => isGolden(step) || (ofCatalog(step) && step.op !== "update");
  return {
    tenants: grouped(steps, (step) => ownerOf(step)?.tenant).map(([id, own]) => tenantChange(id, own, ownerOf, live)),
    goldens: unowned.filter(isGolden).flatMap(goldenChanges),
    objects: unowned.filter((step) => !implied(step)).map(objectChange),
  };
}

/** What a preview tells of a program's tenants beside their changes, so that code counts as fleet files do. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { knownKinds } from "../../components/base/kubernetes/kinds";
import { isKind } from "../../components/base/kubernetes/live-object";
import { keys } from "../../components/base/kubernetes/names";
import { dig } from "../../components/base/values/data";
import { type Member, membersVariable } from "../../components/model/rollout/member";
import type { Lifespans } from "../../components/model/tenant/lifespans";
import { type EngineRequest, type EngineRun, previewStack } from "../pulumi/engine";
import { resourceName, type Step } from "../pulumi/events";
import { isComponent, objectOf, ownersOf } from "./owners";

export interface Declared {
  readonly members: readonly Member[];
  readonly lifespans: readonly Lifespans[];
  /** For each `namespace/name`, the URN patterns of the components that hold its resources. */
  readonly targets: ReadonlyMap<string, readonly string[]>;
  /** The URNs of what changes outside any tenant. */
  readonly shared: readonly string[];
  /** The control planes that take up a renewed certificate of their signer, and whether that is their only change. */
  readonly renewals: readonly { readonly tenant: string; readonly urn: string; readonly alone: boolean }[];
}

type OwnerOf = ReturnType<typeof ownersOf>;

/** The revision that a control plane's pods serve, and the rest of it with no trace of that. */
function splitRevision(step: Step, side: "before" | "after") {
  const object = objectOf(step, side);
  const deployment = isKind(object, knownKinds.KamajiControlPlane) ? object.spec?.deployment : undefined;
  const { [keys.signerRevision]: revision, ...annotations } = deployment?.podAdditionalMetadata?.annotations ?? {};
  const pods = { ...deployment?.podAdditionalMetadata, annotations };
  const spec = { ...(dig(object, "spec") as object), deployment: { ...deployment, podAdditionalMetadata: pods } };
  return { revision, rest: { ...object, spec } };
}

function renewalsOf(steps: readonly Step[], ownerOf: OwnerOf): Declared["renewals"] {
  return steps
    .filter(({ op, type }) => op === "update" && type.endsWith(":KamajiControlPlane"))
    .flatMap((step) => {
      const [before, after] = [splitRevision(step, "before"), splitRevision(step, "after")];
      const tenant = ownerOf(step)?.tenant;
      if (!tenant || !after.revision || after.revision === before.revision) return [];
      return { tenant, urn: step.urn, alone: isDeepStrictEqual(before.rest, after.rest) };
    });
}

function targetsOf(steps: readonly Step[], ownerOf: OwnerOf): Map<string, string[]> {
  const components = new Map(steps.filter(isComponent).map((step) => [step.urn, step]));
  const outermost = (component: Step): Step =>
    components.has(component.parent) ? outermost(components.get(component.parent)!) : component;
  const found = new Map<string, Set<string>>();
  for (const step of steps) {
    const tenant = ownerOf(step)?.tenant;
    if (!tenant) continue;
    const parent = components.get(step.parent);
    const top = parent && outermost(parent);
    const own = top ? `**:${top.type.split(":").at(-1)}**::${resourceName(top.urn)}` : urnPattern(step.urn);
    if (!found.has(tenant)) found.set(tenant, new Set());
    for (const pattern of top ? [own, `${own}/**`] : [own]) found.get(tenant)!.add(pattern);
  }
  return new Map([...found].map(([tenant, patterns]) => [tenant, [...patterns]]));
}

/** Pulumi refuses a plain URN that a stack lacks, but not a pattern that matches nothing. */
export const urnPattern = (urn: string): string => `**::${urn.split("::").slice(2).join("::")}`;

export async function previewDeclaring(request: EngineRequest): Promise<EngineRun & { declared: Declared }> {
  const folder = mkdtempSync(join(tmpdir(), "talos-fleet-members-"));
  const file = join(folder, "members.jsonl");
  try {
    writeFileSync(file, "");
    const run = await previewStack({ ...request, env: { ...request.env, [membersVariable]: file } });
    const lines = readFileSync(file, "utf8").split("\n").slice(0, -1);
    const told = lines.map((line) => JSON.parse(line) as [Member, Lifespans]);
    const { steps } = run;
    const ownerOf = ownersOf(steps);
    const shared = steps.filter((step) => step.op !== "same" && !ownerOf(step)).map(({ urn }) => urn);
    return {
      ...run,
      declared: {
        members: told.map(([member]) => member),
        lifespans: told.map(([, lifespans]) => lifespans),
        targets: targetsOf(steps, ownerOf),
        shared,
        renewals: renewalsOf(steps, ownerOf),
      },
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

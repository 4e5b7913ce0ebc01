/**
 * Whether a stack still wants a golden or a template. The cluster cannot tell, since both look the same after Pulumi
 * has let go of them. So this asks the owning stack's files and its state, and any doubt keeps the object.
 */
import { redact } from "../../components/base/checks/problems";
import type { LiveObject } from "../../components/base/kubernetes/live-object";
import { keys, tenantId } from "../../components/base/kubernetes/names";
import { remembered } from "../../components/base/values/remembered";
import { addressText, lastWanted, stackOf } from "../../components/live/objects";
import { type Fleet, loadFleet } from "../../components/model/fleet/load";
import { stackName } from "../../components/model/shards/assignment";
import { exportState } from "../pulumi/state";
import { openStack, shortName, type StackTarget } from "../pulumi/target";
import type { LiveGolden } from "./goldens";
import { siblingStacks } from "./siblings";
import { holds, type Standing, standingIn } from "./state";

export interface Claims {
  /** Why a golden of ours must stay, or nothing if no catalog holds it. */
  onGolden(golden: LiveGolden): Promise<string | undefined>;
  onTemplate(template: LiveObject): Promise<Standing>;
}

const remainsOf = ({ volume, grant }: LiveGolden) => (volume ?? grant[0])!;

function askItsStack(golden: LiveGolden): string {
  const owner = stackOf(remainsOf(golden)) ?? "";
  return `It may still be in the catalog of ${owner}. Run prune with --stack ${shortName(owner)} in that project.`;
}

export const withoutStack: Claims = {
  onGolden: (golden) => Promise.resolve(askItsStack(golden)),
  onTemplate: () => Promise.resolve("unknown"),
};

/** Why something could not be read, on one line and without credentials. */
const causeOf = (error: unknown): string =>
  redact(error instanceof Error ? error.message : String(error))
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, 400);

/** What a stack's files put on the cluster of this context. There is no `fleet` if they do not load. */
function fleetIn({ stack, projectDir, context }: StackTarget): {
  fleet?: Pick<Fleet, "catalog" | "tenants">;
  cause?: string;
} {
  try {
    const opened = openStack({ stack, cwd: projectDir });
    return { fleet: opened.context === context ? loadFleet(opened.fleetPath).fleet : { tenants: [] } };
  } catch (error) {
    return { cause: causeOf(error) };
  }
}

const because = (cause: string | undefined) => (cause ? ` (${cause})` : "");

/** Reads nothing until it is first asked. */
export function withStack(target: StackTarget, readState = exportState): Claims {
  const isOwn = (object: LiveObject) => stackOf(object) === `${target.project}/${shortName(target.stack)}`;
  const stateOf = remembered((stack) =>
    readState(target, stack).then(
      (state) => ({ state, cause: undefined }),
      (error: unknown) => ({ state: undefined, cause: causeOf(error) }),
    ),
  );
  const filesOf = remembered((stack) => fleetIn({ ...target, stack }));
  return {
    async onGolden(golden) {
      if (!isOwn(remainsOf(golden))) return askItsStack(golden);
      const stacks = siblingStacks(target);
      const holder = stacks.find((stack) =>
        filesOf(stack).fleet?.catalog?.goldens.some((listed) => addressText(listed) === addressText(golden)),
      );
      if (holder) return `It is in the catalog of stack ${holder}. Drop the entry and apply that first.`;
      const unread = stacks.find((stack) => !filesOf(stack).fleet);
      if (unread) {
        const why = because(filesOf(unread).cause);
        return `The config or the fleet of stack ${unread} does not load, and its catalog may hold it. Mend that first.${why}`;
      }
      // The files at hand may be older than what was applied, or not applied yet.
      const { state, cause } = await stateOf(target.stack);
      const title = `stack ${target.stack}`;
      if (!state)
        return `The state of ${title} cannot be read, so it may be deployed. Check: pulumi stack export${because(cause)}`;
      return {
        held: `It is in the deployed catalog of ${title}. Apply the files that drop it first.`,
        unknown: `It is newer than the state of ${title}, so an update may be under way.`,
        released: undefined,
      }[standingIn(state, { kind: "DataVolume", ...golden }, lastWanted(remainsOf(golden)))];
    },

    async onTemplate(template) {
      if (!isOwn(template)) return "unknown";
      const { namespace, name, labels } = template.metadata;
      const cluster = { kind: "Cluster", namespace, name: labels?.[keys.tenant] ?? "" };
      const declared = filesOf(target.stack).fleet?.tenants.find(
        ({ tenant }) => tenantId(tenant.controlPlane.cluster) === addressText(cluster),
      );
      const { state } = await stateOf(stackName(target.stack, declared?.tenant.shard));
      // The tenant may still be in another shard, and then this one's silence says nothing.
      if (!state || !holds(state, cluster)) return "unknown";
      return standingIn(state, { kind: template.kind, namespace, name }, lastWanted(template));
    },
  };
}

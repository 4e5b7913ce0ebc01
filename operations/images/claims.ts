/**
 * Whether a stack still wants a golden or a template. The cluster cannot tell, since both look the same after Pulumi
 * has let go of them. So this asks the owning stack's files and its state, and any doubt keeps the object.
 */
import { type Fleet, loadFleet } from "../../components/model/fleet/load";
import type { LiveObject } from "../../components/live/cluster";
import { addressText, lastWanted, stackOf } from "../../components/live/objects";
import { stackName } from "../../components/model/shards/assignment";
import { keys, tenantId } from "../../components/base/kubernetes/names";
import { openStack, type StackTarget } from "../pulumi/target";
import type { LiveGolden } from "./goldens";
import { siblingStacks } from "./siblings";
import { exportedState, holds, type Standing, standingIn } from "../../cli/images/state";

export interface Claims {
  /** Why a golden of ours must stay, or nothing if no catalog holds it. */
  onGolden(golden: LiveGolden): string | undefined;
  onTemplate(template: LiveObject): Standing;
}

const remainsOf = ({ volume, grant }: LiveGolden) => (volume ?? grant[0])!;

export const withoutStack: Claims = {
  onGolden(golden) {
    const owner = stackOf(remainsOf(golden)) ?? "";
    return `It may still be in the catalog of ${owner}. Run prune with --stack ${owner.split("/").at(-1)} in that project.`;
  },
  onTemplate: () => "unknown",
};

/** What a stack's files put on the cluster of this context. Undefined if they do not load. */
function fleetIn({ stack, projectDir, context }: StackTarget): Pick<Fleet, "catalog" | "tenants"> | undefined {
  try {
    const opened = openStack({ stack, cwd: projectDir });
    return opened.context === context ? loadFleet(opened.fleetPath).fleet : { tenants: [] };
  } catch {
    return undefined;
  }
}

function remembered<T>(read: (stack: string) => T): (stack: string) => T {
  const known = new Map<string, T>();
  return (stack) => (known.has(stack) ? known : known.set(stack, read(stack))).get(stack) as T;
}

/** Reads nothing until it is first asked. */
export function withStack(target: StackTarget, readState = exportedState): Claims {
  const { projectDir } = target;
  const isOwn = (object: LiveObject) => stackOf(object) === `${target.project}/${target.stack.split("/").at(-1)}`;
  const stateOf = remembered((stack) => readState({ projectDir, stack }));
  const filesOf = remembered((stack) => fleetIn({ ...target, stack }));
  return {
    onGolden(golden) {
      if (!isOwn(remainsOf(golden))) return withoutStack.onGolden(golden);
      const stacks = siblingStacks(target);
      const holder = stacks.find((stack) =>
        filesOf(stack)?.catalog?.goldens.some((listed) => addressText(listed) === addressText(golden)),
      );
      if (holder) return `It is in the catalog of stack ${holder}. Drop the entry and apply that first.`;
      const unread = stacks.find((stack) => !filesOf(stack));
      if (unread) {
        return `The config or the fleet of stack ${unread} does not load, and its catalog may hold it. Mend that first.`;
      }
      // The files at hand may be older than what was applied, or not applied yet.
      const [state, title] = [stateOf(target.stack), `stack ${target.stack}`];
      if (!state) return `The state of ${title} cannot be read, so it may be deployed. Check: pulumi stack export`;
      return {
        held: `It is in the deployed catalog of ${title}. Apply the files that drop it first.`,
        unknown: `It is newer than the state of ${title}, so an update may be under way.`,
        released: undefined,
      }[standingIn(state, { kind: "DataVolume", ...golden }, lastWanted(remainsOf(golden)))];
    },

    onTemplate(template) {
      if (!isOwn(template)) return "unknown";
      const { namespace, name, labels } = template.metadata;
      const cluster = { kind: "Cluster", namespace, name: labels?.[keys.tenant] ?? "" };
      const declared = filesOf(target.stack)?.tenants.find(
        ({ tenant }) => tenantId(tenant.controlPlane.cluster) === addressText(cluster),
      );
      const state = stateOf(stackName(target.stack, declared?.tenant.shard));
      // The tenant may still be in another shard, and then this one's silence says nothing.
      if (!holds(state, cluster)) return "unknown";
      return standingIn(state, { kind: template.kind, namespace, name }, lastWanted(template));
    },
  };
}

/**
 * Whether a stack still wants a golden or a template. The cluster cannot tell, since both look the same after Pulumi
 * has let go of them. So this asks the owning stack's files and its state, and any doubt keeps the object.
 */
import { loadFleet } from "../../components/fleet/load";
import type { LiveObject } from "../../components/live/cluster";
import { addressText, lastWanted, stackOf } from "../../components/live/objects";
import type { StackTarget } from "../target";
import type { LiveGolden } from "./goldens";
import { siblingStacks } from "./siblings";
import { exportedState, type Standing, standingIn } from "./state";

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

/** The goldens in a stack's files, or undefined if those do not load. */
function listedBy(open: () => StackTarget, context: string): string[] | undefined {
  try {
    const target = open();
    if (target.context !== context) return [];
    const { fleet } = loadFleet(target.fleetPath);
    return fleet && (fleet.catalog?.goldens ?? []).map(addressText);
  } catch {
    return undefined;
  }
}

function lazily<T>(read: () => T): () => T {
  let known: { value: T } | undefined;
  return () => (known ??= { value: read() }).value;
}

/** Reads nothing until it is first asked. */
export function withStack(target: StackTarget, readState = exportedState): Claims {
  const stack = `stack ${target.stack}`;
  const isOwn = (object: LiveObject) => stackOf(object) === `${target.project}/${target.stack.split("/").at(-1)}`;
  const state = lazily(() => readState(target));
  const files = lazily(() =>
    siblingStacks(target).map(({ name, open }) => ({ name, goldens: listedBy(open, target.context) })),
  );
  return {
    onGolden(golden) {
      if (!isOwn(remainsOf(golden))) return withoutStack.onGolden(golden);
      const holders = files().filter(({ goldens }) => goldens?.includes(addressText(golden)));
      if (holders.length > 0) {
        return `It is in the catalog of ${holders.map(({ name }) => name).join(" and ")}. Drop the entry and apply that first.`;
      }
      const unread = files().find(({ goldens }) => !goldens);
      if (unread) {
        return `The config or the fleet of ${unread.name} does not load, and its catalog may hold it. Mend that first.`;
      }
      // The files at hand may be older than what was applied, or not applied yet.
      if (!state()) return `The state of ${stack} cannot be read, so it may be deployed. Check: pulumi stack export`;
      return {
        held: `It is in the deployed catalog of ${stack}. Apply the files that drop it first.`,
        unknown: `It is newer than the state of ${stack}, so an update may be under way.`,
        released: undefined,
      }[standingIn(state(), { kind: "DataVolume", ...golden }, lastWanted(remainsOf(golden)))];
    },
    onTemplate: (template) =>
      isOwn(template)
        ? standingIn(state(), { kind: template.kind, ...template.metadata }, lastWanted(template))
        : "unknown",
  };
}

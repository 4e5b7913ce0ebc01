/**
 * Whether a catalog still holds a golden. The cluster cannot tell, since a golden looks the same after its entry is
 * dropped. So this asks the owning stack's files and its state, and any doubt keeps the golden.
 */
import { spawnSync } from "node:child_process";
import { loadFleet } from "../../components/fleet/load";
import { addressText, stackOf } from "../../components/live/objects";
import { dig, digList, digText } from "../../components/values/data";
import type { StackTarget } from "../target";
import type { LiveGolden } from "./goldens";
import { siblingStacks } from "./siblings";

/** Says why a golden of ours must stay, or nothing if no catalog holds it. */
export type CatalogCheck = (golden: LiveGolden) => string | undefined;

const ownerOf = ({ volume, grant }: LiveGolden) => stackOf(volume ?? grant[0]) ?? "";

export const withoutStack: CatalogCheck = (golden) =>
  `It may still be in the catalog of ${ownerOf(golden)}. Run prune with --stack ${ownerOf(golden).split("/").at(-1)} in that project.`;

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

/** It decrypts nothing. Undefined if Pulumi cannot be run, or is not logged in. */
function exportedState({ projectDir, stack }: StackTarget): unknown {
  const args = ["stack", "export", "--stack", stack, "--non-interactive"];
  const { status, stdout } = spawnSync("pulumi", args, { cwd: projectDir, encoding: "utf8", maxBuffer: 2 ** 29 });
  try {
    return status === 0 ? dig(JSON.parse(stdout), "deployment") : undefined;
  } catch {
    return undefined;
  }
}

/** The files at hand may be older than what was applied, or not applied yet. */
export function stateReason(state: unknown, golden: LiveGolden, stack: string): string | undefined {
  if (!state) return `The state of ${stack} cannot be read, so it may still be deployed. Check: pulumi stack export`;
  const resources = [
    ...digList(state, "resources"),
    ...digList(state, "pending_operations").map((operation) => dig(operation, "resource")),
  ];
  const isIt = (resource: unknown) =>
    digText(resource, "inputs", "kind") === "DataVolume" &&
    digText(resource, "inputs", "metadata", "namespace") === golden.namespace &&
    digText(resource, "inputs", "metadata", "name") === golden.name;
  if (resources.some(isIt)) return `It is in the deployed catalog of ${stack}. Apply the files that drop it first.`;
  const saved = Date.parse(digText(state, "manifest", "time") ?? "");
  const created = Date.parse((golden.volume ?? golden.grant[0])?.metadata.creationTimestamp ?? "");
  return saved > created ? undefined : `It is newer than the state of ${stack}, so an update may be under way.`;
}

/** Reads nothing until it is first asked. */
export function withStack(target: StackTarget): CatalogCheck {
  const identity = `${target.project}/${target.stack.split("/").at(-1)}`;
  const read = () => ({
    files: siblingStacks(target).map(({ name, open }) => ({ name, goldens: listedBy(open, target.context) })),
    state: exportedState(target),
  });
  let known: ReturnType<typeof read> | undefined;
  return (golden) => {
    if (ownerOf(golden) !== identity) return withoutStack(golden);
    const { files, state } = (known ??= read());
    const holders = files.filter(({ goldens }) => goldens?.includes(addressText(golden))).map(({ name }) => name);
    if (holders.length > 0)
      return `It is in the catalog of ${holders.join(" and ")}. Drop the entry and apply that first.`;
    const unread = files.find(({ goldens }) => !goldens);
    if (unread)
      return `The config or the fleet of ${unread.name} does not load, and its catalog may hold it. Mend that first.`;
    return stateReason(state, golden, `stack ${target.stack}`);
  };
}

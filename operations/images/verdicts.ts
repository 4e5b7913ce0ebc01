/** What `prune` may remove, and why it keeps the rest. */
import type { Address, LiveObject } from "../../components/base/kubernetes/live-object";
import { deploymentName, keys } from "../../components/base/kubernetes/names";
import { lastApplied, lastTakenUp, lastWanted, stackOf } from "../../components/live/objects";
import type { LiveView } from "../../components/live/view";
import { some } from "../common/lists";
import type { Claims } from "./claims";
import { goldensOf, type LiveGolden } from "./goldens";
import { templatesIn } from "./reads";
import { ownerOf, type User, Users, userText } from "./users";

export interface Verdict extends Address {
  /** A template's kind, or `Golden`. */
  readonly kind: string;
  /** Why it stays. Without one, it can go. */
  readonly reason?: string;
  readonly users: readonly User[];
  /** What to delete, in this order. */
  readonly objects: readonly LiveObject[];
}

/** One at a time, since a claim may run Pulumi, and a fleet may have many shards. */
async function inTurn<T>(items: readonly T[], judge: (item: T) => Promise<Verdict>): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const item of items) verdicts.push(await judge(item));
  return verdicts;
}

function usedBy(users: readonly User[]): string | undefined {
  if (users.length === 0) return undefined;
  // Cluster API before v1.11 keeps an empty one for good.
  const hint = users.every(({ kind }) => kind === "MachineSet")
    ? " An old MachineSet may be deleted once it is empty."
    : "";
  return `It is used by ${some(users.map(userText), 5)}.${hint}`;
}

const notOurs = (object: LiveObject) =>
  stackOf(object) ? undefined : `It belongs to ${ownerOf(object) ?? "something else"}, and not to talos-fleet.`;

/**
 * An update writes a pool's templates and then its MachineDeployment. If it stops in between, state holds a template
 * that nothing names yet, and the next update will not make it again. So age proves nothing, and order does.
 */
function mayBeAwaited(template: LiveObject, deployment: LiveObject | undefined): boolean {
  // Cluster API makes the Cluster an owner of each template that a pool has named.
  const wasNamed = template.metadata.ownerReferences?.some(({ kind }) => kind === "Cluster");
  if (!deployment) return !wasNamed || lastTakenUp(template) !== undefined;
  return stackOf(deployment) !== stackOf(template) || lastWanted(template) >= (lastApplied(deployment) ?? 0);
}

async function awaitedBy(pool: string, template: LiveObject, deployment: LiveObject | undefined, claims: Claims) {
  const standing = await claims.onTemplate(template);
  if (standing === "held")
    return `The state of ${stackOf(template)} holds it for ${pool}. Run \`up\`, or let it finish.`;
  if (standing === "released" || !mayBeAwaited(template, deployment)) return undefined;
  return (
    `An update that is running, or that stopped part-way, may be about to give it to ${pool}. ` +
    `Let \`up\` finish in ${stackOf(template)}, and run prune with that --stack.`
  );
}

export function judgeTemplates(view: LiveView, claims: Claims): Promise<Verdict[]> {
  const all = new Users(view);
  return inTurn(templatesIn(view), async (template) => {
    const { namespace = "", name, labels = {} } = template.metadata;
    const pool = deploymentName({ namespace, name: labels[keys.tenant] ?? "" }, labels[keys.pool] ?? "");
    const users = all.ofTemplate(template);
    const deployment = view.find("MachineDeployment", { namespace, name: pool });
    const reason = usedBy(users) ?? notOurs(template) ?? (await awaitedBy(pool, template, deployment, claims));
    return { kind: template.kind, namespace, name, reason, users, objects: [template] };
  });
}

/** The grant goes last: if it is all that a killed run leaves, the next run still finds it. */
const objectsOf = ({ volume, grant }: LiveGolden) => [...(volume ? [volume] : []), ...grant];

/** @param gone Templates to take as removed. */
export function judgeGoldens(view: LiveView, claims: Claims, gone: ReadonlySet<LiveObject>): Promise<Verdict[]> {
  const present = goldensOf(view, new Users(view, gone)).filter((golden) => objectsOf(golden).length > 0);
  return inTurn(present, async (golden) => {
    const { namespace, name, users } = golden;
    const objects = objectsOf(golden);
    const reason = usedBy(users) ?? notOurs(objects[0]!) ?? (await claims.onGolden(golden));
    return { kind: "Golden", namespace, name, reason, users, objects };
  });
}

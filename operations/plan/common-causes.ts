/** Lists each class and each alias once, with the tenants that it changes. */
import { sortedEntries } from "../../components/base/values/data";
import { groupBy } from "../common/lists";
import { type AliasMove, type Changes, type ClassChange, type CommonCauses, type FieldChange, poolsOf } from "./model";

/** A pool records its alias as `name (what it names)`. */
const described = (text = "") => /^(\S+) \((.*)\)$/.exec(text)?.slice(1) ?? [];

/** Undefined unless the pool keeps its alias, and that names another golden. */
export function movedAlias({ field, from, to }: FieldChange): Omit<AliasMove, "tenants"> | undefined {
  if (field !== "talos.alias") return undefined;
  const [[old, was = ""], [alias, is = ""]] = [described(from), described(to)];
  return alias && alias === old ? { alias, from: was, to: is } : undefined;
}

const inOrder = <T>(items: readonly T[], key: (item: T) => string) =>
  sortedEntries(Object.fromEntries(groupBy(items, key))).map(([, group]) => group);

const tenantsOf = (group: readonly { readonly tenant: string }[]) => [...new Set(group.map(({ tenant }) => tenant))];

function aliasMoves(changes: Pick<Changes, "tenants">): AliasMove[] {
  const moves = poolsOf(changes).flatMap(({ tenant, causes }) =>
    causes.flatMap((cause) => movedAlias(cause) ?? []).map((move) => ({ tenant, move })),
  );
  return inOrder(moves, ({ move }) => JSON.stringify(move)).map((all) => ({ ...all[0].move, tenants: tenantsOf(all) }));
}

function classChanges({ tenants }: Pick<Changes, "tenants">): ClassChange[] {
  const effects = tenants.flatMap(({ tenant, classes = [], settings, pools }) => {
    const fields = [...settings, ...pools.flatMap((pool) => [...pool.causes, ...pool.settings])];
    return [
      ...fields.flatMap(({ class: name, ...cause }) => (name ? [{ tenant, name, causes: [cause] }] : [])),
      ...[...classes, ...pools.flatMap((pool) => pool.class ?? [])].map((name) => ({ tenant, name, causes: [] })),
    ];
  });
  return inOrder(effects, ({ name }) => name).map((all) => ({
    class: all[0].name,
    causes: inOrder(
      all.flatMap(({ causes }) => causes),
      (cause) => JSON.stringify(cause),
    ).map(([cause]) => cause),
    tenants: tenantsOf(all),
  }));
}

export function commonCauses(changes: Pick<Changes, "tenants">): CommonCauses {
  const [classes, aliases] = [classChanges(changes), aliasMoves(changes)];
  return { ...(classes.length > 0 && { classes }), ...(aliases.length > 0 && { aliases }) };
}

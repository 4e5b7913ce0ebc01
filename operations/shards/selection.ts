/** Narrows a run to a few tenants, so that it applies nobody else's pending edits. */
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { idOf } from "../../components/model/fleet/part";
import type { Layout, Member } from "./layout";

export interface Selection {
  readonly tenants: readonly ClusterRef[];
  readonly catalog?: boolean;
  /** Further URNs, of the root stack. */
  readonly urns?: readonly string[];
}

export const tenantTargets = (id: string): string[] => [`**:TenantCluster**::${id}`, `**:TenantCluster**::${id}/**`];

/** The stacks that hold something of the selection, each with its URN patterns. The root is asked for any stranger. */
export function selected({ members, assignment }: Layout, selection: Selection): Map<Member, string[]> {
  const ids = new Set(selection.tenants.map(tenantId));
  const ofRoot = [
    ...[...ids].filter((id) => !assignment[id]).flatMap(tenantTargets),
    ...(selection.catalog ? ["**:GoldenImageCatalog**"] : []),
    ...(selection.urns ?? []),
  ];
  const targets = members.map((member) => {
    const own = member.part.tenants.map(idOf).filter((id) => ids.has(id));
    return [member, [...own.flatMap(tenantTargets), ...(member.isRoot ? ofRoot : [])]] as [Member, string[]];
  });
  return new Map(targets.filter(([, patterns]) => patterns.length > 0));
}

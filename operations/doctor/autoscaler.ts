/** Whether each tenant's autoscaler can find its pools' machine templates. */
import type { Discovered } from "../../components/base/kubernetes/discovery";
import { groupOf } from "../../components/base/kubernetes/kind";
import { parseVersion } from "../../components/base/values/version";
import { ifReadable } from "../../components/live/errors";
import type { LiveView } from "../../components/live/view";
import { substrateOf } from "../../components/model/substrate";
import type { Tenant } from "../../components/model/tenant/resolve";
import { groupBy, some } from "../common/lists";
import { type Check, error, tenantTitle, warning } from "./check";

/** By minor, the first and last patch that look for a template only at the preferred version of its whole API group. */
const affectedPatches: Readonly<Record<number, readonly [number, number]>> = {
  30: [6, Infinity],
  31: [4, Infinity],
  32: [3, Infinity],
  33: [1, Infinity],
  34: [0, Infinity],
  35: [0, 0],
};

/** The tag of the tenant's autoscaler image, if it is one of the affected patches. */
function affectedRelease({ controlPlane }: Tenant): string | undefined {
  const tag = /:([^:/@]+)(?:@.*)?$/.exec(controlPlane.images.clusterAutoscaler)?.[1] ?? "";
  const { major, minor = 0, patch = 0 } = parseVersion(tag) ?? {};
  const range = major === 1 ? affectedPatches[minor] : undefined;
  return range && patch >= range[0] && patch <= range[1] ? tag : undefined;
}

async function preferredVersion(cluster: LiveView, group: string): Promise<string | undefined> {
  const read = () => cluster.live.request("GET", "/apis") as Promise<Discovered<"/apis"> | undefined>;
  const served = await cluster.once(["preferred versions"], read);
  return served?.groups.find(({ name }) => name === group)?.preferredVersion?.groupVersion;
}

/** The tenants whose Cluster exists or cannot be read. They have the fault already, so it must not stop their updates. */
async function existing(cluster: LiveView, tenants: readonly Tenant[]): Promise<Set<Tenant>> {
  const live = await Promise.all(
    tenants.map(({ controlPlane: { cluster: own } }) => ifReadable(cluster.get("Cluster", own.namespace, own.name))),
  );
  return new Set(tenants.filter((_, i) => live[i] !== undefined));
}

export const checkAutoscalers: Check = async function* (cluster, { tenants, forChange }) {
  const affected = tenants.filter(affectedRelease);
  if (affected.length === 0) return;
  // The autoscaler reads pools at Cluster API's preferred version, whichever the fleet writes. In v1beta1 a pool states
  // the API version of its template, so the autoscaler has no need to look that up.
  const poolsReadAs = await preferredVersion(cluster, "cluster.x-k8s.io");
  if (!poolsReadAs || poolsReadAs.endsWith("/v1beta1")) return;

  const templateOf = ({ controlPlane }: Tenant) => substrateOf(controlPlane.cluster).machineTemplateKind;
  for (const [template, alike] of groupBy(affected, templateOf)) {
    const served = await cluster.versionsOf(template);
    const preferred = await preferredVersion(cluster, groupOf(template));
    if (!preferred || served.length === 0 || served.includes(preferred)) continue;
    const deployed = forChange ? await existing(cluster, alike) : new Set();
    for (const [finding, found] of groupBy(alike, (tenant) => (deployed.has(tenant) ? warning : error))) {
      const releases = [...new Set(found.map(affectedRelease))].join(" and ");
      yield finding(
        `${template.kind}.${groupOf(template)}`,
        `Another provider makes ${preferred} the group's preferred version, which does not serve this kind. Autoscaler ` +
          `${releases} looks only there, so it hangs once a pool is empty in ${some(found.map(tenantTitle))}. Run ` +
          "Kubernetes v1.34 or later there with images.clusterAutoscaler unset, or remove the other provider's CRDs.",
      );
    }
  }
};

/** Whether a tenant's ranges hide addresses of the management cluster, which its workers live in. */
import { isIPv4Range, rangesOverlap } from "../../components/base/values/network";
import { ifReadable } from "../../components/live/errors";
import type { LiveView } from "../../components/live/view";
import { substrateOf } from "../../components/model/substrate";
import { groupBy, some } from "../common/lists";
import { type Check, error, tenantTitle, warning } from "./check";

interface Range {
  readonly range: string;
  readonly what: string;
}

const ranges = (what: string, found: readonly (string | undefined)[] = []): Range[] =>
  found
    .filter((text) => typeof text === "string")
    .map((text) => ({ range: text.includes("/") ? text : `${text}/32`, what: `${what} ${text}` }))
    .filter(({ range }) => isIPv4Range(range));

/** No one API states a cluster's ranges, so each of these tells a part. */
const sources: ((cluster: LiveView) => Promise<Range[]>)[] = [
  async (cluster) => (await cluster.list("ServiceCIDR")).flatMap((it) => ranges("Service range", it.spec?.cidrs)),
  async (cluster) =>
    (await cluster.list("Subnet"))
      // Other VPCs are networks of their own.
      .filter((it) => (it.spec?.vpc || "ovn-cluster") === "ovn-cluster")
      .flatMap((it) => ranges("Kube-OVN subnet", it.spec?.cidrBlock?.split(","))),
  async (cluster) =>
    (await cluster.list("Node")).flatMap((node) => [
      ...ranges("pod range", node.spec?.podCIDRs),
      ...ranges(
        "node address",
        node.status?.addresses?.map(({ address }) => address),
      ),
    ]),
  async (cluster) =>
    ranges("DNS address", [(await cluster.get("Service", "kube-system", "kube-dns"))?.spec?.clusterIP]),
  async (cluster) => ranges("API address", [(await cluster.get("Service", "default", "kubernetes"))?.spec?.clusterIP]),
];

export const checkNetwork: Check = async function* (cluster, { tenants, forChange }) {
  const hosted = tenants.filter(({ controlPlane }) => substrateOf(controlPlane.cluster).workersArePods);
  if (hosted.length === 0) return;
  const reads = await Promise.allSettled(sources.map((source) => source(cluster)));
  const taken = reads.flatMap((read) => (read.status === "fulfilled" ? read.value : []));

  for (const key of ["pods", "services"] as const) {
    for (const [range, alike] of groupBy(hosted, ({ controlPlane }) => controlPlane.cluster.network[key])) {
      const clash = taken.find((other) => rangesOverlap(range, other.range));
      if (!clash) continue;
      const message =
        `${range} overlaps the management cluster's ${clash.what}, which the workers of ` +
        `${some(alike.map(tenantTitle))} then cannot reach. Choose another range; a tenant that exists must be made anew.`;
      // A range cannot change, so an error would bar every later change to a tenant that exists.
      const live = alike.map(({ controlPlane: { cluster: own } }) =>
        forChange ? ifReadable(cluster.get("Cluster", own.namespace, own.name)) : Promise.resolve(undefined),
      );
      const allExist = (await Promise.all(live)).every((found) => found !== undefined);
      yield (allExist ? warning : error)(`network.${key}`, message);
    }
  }
  const failure = reads.find((read) => read.status === "rejected");
  if (failure) throw failure.reason;
};

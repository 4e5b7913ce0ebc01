import type { ClusterSettings } from "../cluster/schema";
import { kubevirt } from "./kubevirt";
import type { Substrate } from "./substrate";

const substrates: Record<ClusterSettings["substrate"], Substrate> = { kubevirt };

export const substrateOf = (cluster: Pick<ClusterSettings, "substrate">): Substrate => substrates[cluster.substrate];

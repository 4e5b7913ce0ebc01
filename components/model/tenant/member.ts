import { tenantId } from "../../base/kubernetes/names";
import type { Member } from "../rollout/member";
import type { Tenant } from "./resolve";

export const memberOf = ({ controlPlane: { cluster }, ring, paused, maintenance }: Tenant): Member => ({
  tenant: tenantId(cluster),
  ring,
  paused,
  labels: cluster.labels,
  maintenance,
  rings: cluster.platform.rings,
});

import type { Report } from "../../base/checks/problems";
import type { Pool } from "../pool/resolve";
import { repelsPods } from "../pool/taints";
import type { AddonContext } from "./addon";
import { isProxied } from "./proxied-ingress";
import { ingressRole, keepsToIngressPools } from "./values";

/**
 * A DaemonSet's pods never make the autoscaler add a worker, so workloads on another pool can be left with no ingress.
 * @param report The tenant's.
 */
export function checkIngressPools(context: AddonContext, pools: readonly Pool[], report: Report): void {
  const proxied = isProxied(context);
  if (!context.addons.ingressNginx.enabled || !(proxied || keepsToIngressPools(context))) return;
  const serving = pools.filter(({ settings }) => settings.roles.includes(ingressRole));
  const [first] = serving;
  if (first && serving.length < pools.length && serving.every(repelsPods)) {
    report
      .at("nodeGroups", first.name, "taints")
      .warn(
        "tainted-pools",
        `Every pool with the role ${ingressRole} is tainted, so ingress-nginx has no Node unless it tolerates that. ` +
          "Give it tolerations in addons.ingressNginx.valuesOverride, or give the role to a pool without taints.",
      );
  }
  if (!first || serving.length === pools.length || serving.some(({ settings }) => settings.minReplicas > 0)) return;
  report
    .at("nodeGroups", first.name, "minReplicas")
    .warn(
      "ingress-pool-empty",
      `It is 0 in every pool with the role ${ingressRole}, so ingress stops whenever they are empty, and nothing makes ` +
        `them grow. Give one minReplicas: 1${proxied ? "" : ", or set addons.ingressNginx.onEveryNode"}.`,
    );
}

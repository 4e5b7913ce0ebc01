import { type Report, show } from "../../base/checks/problems";
import type { Manifest } from "../../base/kubernetes/manifest";
import { maxLabelLength } from "../../base/kubernetes/names";
import { dig, repeats } from "../../base/values/data";
import type { Profile } from "../platform/profile";
import { substrateOf } from "../substrate";
import type { AddonContext, AddonSet, Switch } from "./addon";
import { addonManifests, addonValues, builtInAddons } from "./releases";
import { cozystackAddons } from "./cozystack";
import { checkCustomAddons } from "./custom";
import { genericAddons } from "./generic";
import { checkOverrides } from "./overrides";
import { isProxied, isWildcard, proxiedIngress } from "./proxied-ingress";
import { storageDelivery } from "./storage";
import { ingressRole } from "./values";

const sets: Record<Profile["name"], AddonSet> = { cozystack: cozystackAddons, generic: genericAddons };

export const setOf = ({ cluster }: AddonContext) => sets[cluster.platform.profile.name];

const prerequisites: [Switch, Switch][] = [
  ["hami", "gpuOperator"],
  ["ouroboros", "ingressNginx"],
];

/** Checks the ingress settings of a tenant whose workers run outside the management cluster. */
function checkOutsideIngress(context: AddonContext, report: Report): void {
  const { addons, cluster } = context;
  const workers = `${cluster.substrate} workers`;
  const exposeMethod = report.at("exposeMethod");
  if (isProxied(context)) {
    exposeMethod.error(
      "addon-unavailable",
      `Proxied forwards to the pods that run the VMs, and ${workers} have none. Set exposeMethod: LoadBalancer.`,
    );
  } else if (addons.ingressNginx.enabled && !Object.keys(addons.ingressNginx.valuesOverride).length) {
    exposeMethod.warn(
      "no-load-balancer",
      `Nothing gives an address to a LoadBalancer Service on ${workers}. Run a load balancer inside the tenant, such ` +
        "as Cilium's, or choose another Service type in valuesOverride.",
    );
  }
}

/** Why an addon cannot work on this tenant's profile or substrate. */
function unavailable(context: AddonContext): NonNullable<AddonSet["unavailable"]> {
  const { cluster } = context;
  const unreachable =
    `The agents write to Services inside the management cluster, which ${cluster.substrate} workers cannot reach. ` +
    "Turn them off, and install agents of your own in the tenant.";
  return {
    ...(!substrateOf(cluster).workersArePods && { monitoringAgents: unreachable }),
    ...setOf(context).unavailable,
  };
}

function checkIngress(context: AddonContext, report: Report): void {
  if (!isProxied(context)) return;
  const { hosts } = context.addons.ingressNginx;
  for (const i of repeats(hosts))
    report.at("hosts", i).error("duplicate", `${show(hosts[i])} is listed twice. Remove one.`);
  const wildcard = hosts.findIndex(isWildcard);
  if (wildcard >= 0 && !setOf(context).ingressTakesSnippets) {
    report
      .at("hosts", wildcard)
      .warn(
        "ingress-snippet",
        `The wildcard ${show(hosts[wildcard])} needs a snippet, which the management cluster's ingress-nginx refuses ` +
          'unless it has allow-snippet-annotations: "true" and annotations-risk-level: Critical. Set both, or list each host.',
      );
  }
  if (!context.hasIngressPool) {
    report
      .at("enabled")
      .warn(
        "ingress-pool",
        `No pool has the role ${ingressRole}, so nothing receives the traffic. Add it to one's roles.`,
      );
  }
}

/** @param report The tenant's. */
export function checkAddons(context: AddonContext, report: Report): void {
  const { addons, cluster } = context;
  const at = report.at("addons");
  for (const [addon, needed] of prerequisites) {
    if (!addons[addon].enabled || addons[needed].enabled) continue;
    at.at(addon, "enabled").error(
      "addon-dependency",
      `${addon} is on and needs ${needed}. Set addons.${needed}.enabled.`,
    );
  }
  const { valuesOverride } = addons.ouroboros;
  const watchesGateways = dig(valuesOverride.ouroboros ?? valuesOverride, "controller", "gatewayApi", "enabled");
  if (addons.ouroboros.enabled && watchesGateways && !addons.gatewayAPI.enabled) {
    at.at("ouroboros", "valuesOverride").error(
      "addon-dependency",
      "It turns on controller.gatewayApi, which crashes without the Gateway API's CRDs. Set addons.gatewayAPI.enabled.",
    );
  }
  checkOverrides(setOf(context), context, at);
  const builtIn = builtInAddons(setOf(context), context);
  checkCustomAddons(context, builtIn, at.at("custom"));
  const refused = unavailable(context);
  for (const [addon, why] of Object.entries(refused)) {
    if (addons[addon as Switch].enabled) at.at(addon, "enabled").error("addon-unavailable", why);
  }
  if (addons.monitoringAgents.enabled && !refused.monitoringAgents && !cluster.platform.monitoringNamespace) {
    at.at("monitoringAgents", "enabled").error(
      "addon-dependency",
      "The agents are on and have nowhere to write. Set platform.monitoringNamespace.",
    );
  }
  if (substrateOf(cluster).workersArePods) checkIngress(context, at.at("ingressNginx"));
  else checkOutsideIngress(context, at.at("ingressNginx"));

  // Flux labels what it installs with the name of the release.
  const names = builtIn.map(({ name }) => `${cluster.name}-${name}`);
  const longest = names.reduce((a, b) => (b.length > a.length ? b : a));
  if (longest.length > maxLabelLength) {
    const room = cluster.name.length - (longest.length - maxLabelLength);
    report
      .at("name")
      .error(
        "name-too-long",
        `The addon ${show(longest)} must fit a label of ${maxLabelLength}. Use at most ${room} characters.`,
      );
  }
}

/** Whether pods take their addresses from their Node's share of the pod range, as they do unless Cilium is told otherwise. */
export function usesNodeRanges(context: AddonContext): boolean {
  const cilium = setOf(context).addons.find(({ name }) => name === "cilium")!;
  const values = addonValues(cilium, context);
  return (dig(cilium.publicChart ? values : values.cilium, "ipam", "mode") ?? "kubernetes") === "kubernetes";
}

export const addonObjects = (context: AddonContext): Manifest[] => [
  ...addonManifests(setOf(context), context),
  ...storageDelivery(setOf(context), context),
  ...proxiedIngress(setOf(context), context),
];

/** Which addons a tenant has, and the objects that install them. */
import type { HelmAction } from "../../base/kubernetes/groups/flux";
import { kinds } from "../../base/kubernetes/kinds";
import { type Manifest, manifest } from "../../base/kubernetes/manifest";
import { inClusterKubeconfigKey, secretNames } from "../../base/kubernetes/names";
import { type Data, deepMerge, isData, unlessEmpty } from "../../base/values/data";
import { ownMetadata } from "../controllers/controller";
import { substrateOf } from "../substrate";
import type { Addon, AddonContext, AddonSet } from "./addon";
import { customAddons } from "./custom";
import { publicSource } from "./public-source";

export function builtInAddons(set: AddonSet, { addons, cluster }: AddonContext): Addon[] {
  const driver = substrateOf(cluster).storage(cluster)?.driver;
  return set.addons.filter(
    ({ when, installsDriver }) => (!when || addons[when].enabled) && (!installsDriver || installsDriver === driver),
  );
}

export function enabledAddons(set: AddonSet, context: AddonContext): Addon[] {
  const builtIn = builtInAddons(set, context);
  return [...builtIn, ...customAddons(context, builtIn)];
}

/** Overrides written for Cozystack sit under the public chart's name. They mean the same on the chart itself. */
function overridesOf({ overrides, publicChart }: Addon, { addons }: AddonContext): Data {
  const given = overrides ? addons[overrides].valuesOverride : {};
  if (!publicChart) return given;
  const { [publicChart.name]: wrapped, ...rest } = given;
  return isData(wrapped) ? deepMerge(wrapped, rest) : given;
}

export const addonValues = (addon: Addon, context: AddonContext): Data =>
  deepMerge(addon.values?.(context) ?? {}, overridesOf(addon, context));

export function addonManifests(set: AddonSet, context: AddonContext): Manifest[] {
  const { cluster } = context;
  const enabled = enabledAddons(set, context);
  return enabled.flatMap((addon) => {
    const source = (set.source && !addon.publicChart ? set.source : publicSource)(addon, context);
    const attempts: HelmAction = {
      // Nodes may come much later, so there is no last attempt.
      remediation: { retries: -1 },
      crds: set.replacesCrds ? "CreateReplace" : undefined,
      strategy: addon.retryInPlace ? { name: "RetryOnFailure", retryInterval: "30s" } : undefined,
    };
    const dependsOn = (addon.dependsOn ?? [])
      .filter((name) => enabled.some((other) => other.name === name))
      .map((name) => ({ name: `${cluster.name}-${name}`, namespace: cluster.namespace }));
    const release = manifest(kinds.HelmRelease, ownMetadata(cluster, addon.name, set.labels(cluster)), {
      spec: {
        ...source.spec,
        kubeConfig: { secretRef: { name: secretNames(cluster).adminKubeconfig, key: inClusterKubeconfigKey } },
        releaseName: addon.releaseName ?? addon.name,
        targetNamespace: addon.namespace,
        storageNamespace: addon.namespace,
        interval: "5m0s",
        timeout: "10m0s",
        install: { createNamespace: addon.namespace === "kube-system" ? undefined : true, ...attempts },
        upgrade: attempts,
        dependsOn: unlessEmpty(dependsOn),
        values: unlessEmpty(addonValues(addon, context)),
        ...addon.spec?.(context),
      },
    });
    return [...(source.objects ?? []), release];
  });
}

/** An addon is a Flux HelmRelease on the management cluster that installs a chart into the tenant. */
import type { Cluster } from "../cluster/cluster";
import type { Images } from "../platform/images";
import { ownMetadata } from "../controllers/controller";
import { substrateOf } from "../substrate";
import { type Data, deepMerge, isData, unlessEmpty } from "../../base/values/data";
import { kinds } from "../../values/kinds";
import { type Labels, type Manifest, manifest } from "../../base/kubernetes/manifest";
import { inClusterKubeconfigKey, secretNames } from "../../base/kubernetes/names";
import type { Chart } from "./charts";
import type { AddonSettings } from "./schema";

export type AddonKey = keyof AddonSettings;

/** The addons that have an `enabled` switch. */
export type Switch = { [Key in AddonKey]: AddonSettings[Key] extends { enabled: boolean } ? Key : never }[AddonKey];

export interface AddonContext {
  readonly cluster: Cluster;
  readonly addons: AddonSettings;
  readonly images: Images;
  /** Whether one of the tenant's pools has the role `ingress-nginx`. */
  readonly hasIngressPool: boolean;
}

export interface Addon {
  /** The HelmRelease is named `<cluster>-<name>`. */
  readonly name: string;
  /** The namespace inside the tenant. */
  readonly namespace: string;
  /** The switch that installs it. Without one it is always on. */
  readonly when?: Switch;
  /** The CSI driver whose node plugin it is. It is left out of a tenant that uses another. */
  readonly installsDriver?: string;
  /** Whose `valuesOverride` applies. */
  readonly overrides?: Exclude<AddonKey, "gatewayAPI">;
  /** Names of other addons. Those that are off are left out. */
  readonly dependsOn?: readonly string[];
  readonly values?: (context: AddonContext) => Data;
  /** Cozystack's chart, where its name is not the addon's. */
  readonly chart?: string;
  /** Set where the chart is taken from its own repository. */
  readonly publicChart?: Chart;
  readonly releaseName?: string;
  /** Retry a failed install in place. Flux otherwise uninstalls first, which would take the CNI or the classes away. */
  readonly retryInPlace?: boolean;
  /** Fields of the HelmRelease's spec that differ from the rest. */
  readonly spec?: (context: AddonContext) => Data;
}

/** The addons of one profile, and how Flux finds their charts there. */
export interface AddonSet {
  readonly addons: readonly Addon[];
  /** Why a switch cannot be turned on here, and what to do. */
  readonly unavailable?: Partial<Record<Switch, string>>;
  /** Whether Flux upgrades the CRDs in a chart's `crds` folder, which Helm would only ever create. */
  readonly replacesCrds?: boolean;
  labels(cluster: Cluster): Labels;
  /** The fields of a HelmRelease's spec that name the chart, and any objects that they refer to. */
  source(addon: Addon, context: AddonContext): { spec: Data; objects?: Manifest[] };
}

export function enabledAddons(set: AddonSet, { addons, cluster }: AddonContext): Addon[] {
  const driver = substrateOf(cluster).storage(cluster)?.driver;
  return set.addons.filter(
    ({ when, installsDriver }) => (!when || addons[when].enabled) && (!installsDriver || installsDriver === driver),
  );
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
    const source = set.source(addon, context);
    const attempts = {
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

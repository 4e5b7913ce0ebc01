/** An addon is a Flux HelmRelease on the management cluster that installs a chart into the tenant. */
import type { Labels } from "../../base/kubernetes/common";
import type { HelmReleaseSpec } from "../../base/kubernetes/groups/flux";
import type { Manifest } from "../../base/kubernetes/manifest";
import type { Data } from "../../base/values/data";
import type { Cluster } from "../cluster/cluster";
import type { Images } from "../platform/images";
import type { Chart } from "./charts";
import type { AddonSettings } from "./schema";

export type AddonKey = Exclude<keyof AddonSettings, "custom">;

/** The addons that have an `enabled` switch. */
export type Switch = { [Key in AddonKey]: AddonSettings[Key] extends { enabled: boolean } ? Key : never }[AddonKey];

export interface AddonContext {
  readonly cluster: Cluster;
  readonly addons: AddonSettings;
  readonly images: Images;
  /** Whether one of the tenant's pools has the role `ingress-nginx`. */
  readonly hasIngressPool: boolean;
}

/** The fields of a HelmRelease's spec that name its chart. */
export type ChartSpec = Pick<HelmReleaseSpec, "chart" | "chartRef">;

/** The fields of a HelmRelease's spec that one addon may set for itself. */
export type OwnSpec = Pick<HelmReleaseSpec, "kubeConfig" | "postRenderers" | "timeout" | "valuesFrom">;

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
  /** The Secret with which Flux logs in to that repository. */
  readonly repositorySecret?: string;
  readonly releaseName?: string;
  /** Retry a failed install in place. Flux otherwise uninstalls first, which would take the CNI or the classes away. */
  readonly retryInPlace?: boolean;
  /** Fields of the HelmRelease's spec that differ from the rest. */
  readonly spec?: (context: AddonContext) => OwnSpec;
}

/** The fields of a HelmRelease's spec that name an addon's chart, and any objects that they refer to. */
export type ChartSource = (addon: Addon, context: AddonContext) => { spec: ChartSpec; objects?: Manifest[] };

/** The addons of one profile, and how Flux finds their charts there. */
export interface AddonSet {
  readonly addons: readonly Addon[];
  /** Why a switch cannot be turned on here, and what to do. */
  readonly unavailable?: Partial<Record<Switch, string>>;
  /** Whether Flux upgrades the CRDs in a chart's `crds` folder, which Helm would only ever create. */
  readonly replacesCrds?: boolean;
  /** Whether the management cluster's ingress-nginx is known to accept snippets, which a stock one refuses. */
  readonly ingressTakesSnippets?: boolean;
  labels(cluster: Cluster): Labels;
  /** For the addons that have no `publicChart`. */
  readonly source?: ChartSource;
}

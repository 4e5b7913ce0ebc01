/** Flux's helm-controller v1.5.5 and source-controller. No chart is fetched, and nothing is installed in a tenant. */
import { CLUSTER_LABEL, condition, type KubeObject, ownerOf, type Secret } from "../kube/objects";
import type { Store } from "../kube/store";
import type { Profile } from "../settings";
import { bundledChart, fluxShards } from "./cozystack";
import type { Simulator, World } from "./loop";

interface Reference {
  kind?: string;
  name: string;
  namespace?: string;
}

interface ChartSpec {
  chart: string;
  version?: string;
  sourceRef: Reference;
}

interface HelmRelease extends KubeObject<unknown, ReleaseStatus> {
  spec: {
    interval: string;
    suspend?: boolean;
    chart?: { spec: ChartSpec };
    chartRef?: Reference;
    dependsOn?: Reference[];
    kubeConfig?: { secretRef?: { name: string; key?: string } };
    storageNamespace?: string;
  };
}

interface ReleaseStatus {
  observedGeneration?: number;
  helmChart?: string;
  /** Set from the first attempt to install. */
  storageNamespace?: string;
}

/** The reason and the message of a condition that does not hold. */
type Problem = [reason: string, message: string];

const FINALIZER = "finalizers.fluxcd.io";
const FLUX_INSTANCE = ["flux-instance", "fluxcd"];
const FLUX_OPERATOR = ["flux-operator", "fluxcd-operator"];
const FLUX_REMOVAL_MILLISECONDS = 2000;

const readyOf = (object: KubeObject | undefined) => object?.status?.conditions?.find(({ type }) => type === "Ready");

function isReady(object: KubeObject | undefined): boolean {
  const ready = readyOf(object);
  return ready?.status === "True" && ready.observedGeneration === object?.metadata.generation;
}

function readiness(object: KubeObject, problem: Problem | undefined, success: Problem) {
  const observedGeneration = object.metadata.generation;
  const ready = { ...condition(object, "Ready", !problem, ...(problem ?? success)), observedGeneration };
  return { observedGeneration: problem ? undefined : observedGeneration, conditions: [ready] };
}

const chartName = ({ spec }: HelmRelease) => spec.chart?.spec.chart ?? bundledChart(spec.chartRef) ?? "";

const dependencyOf = ({ metadata }: HelmRelease, { name, namespace }: Reference, store: Store) =>
  store.get<HelmRelease>("HelmRelease", namespace ?? metadata.namespace, name);

const kubeconfigOf = ({ metadata, spec }: HelmRelease, store: Store) =>
  store.get<Secret>("Secret", metadata.namespace, spec.kubeConfig?.secretRef?.name ?? "");

/** Kamaji and its provider own the Secrets, under the tenant's name. */
const tenantOf = (kubeconfig: Secret) =>
  (ownerOf(kubeconfig, "TenantControlPlane") ?? ownerOf(kubeconfig, "KamajiControlPlane"))?.name;

/** The HelmChart has no owner, so nothing collects it. */
async function ensureChart({ metadata, spec }: HelmRelease, { store, versions }: World) {
  if (!spec.chart) return undefined;
  const { chart, version, sourceRef } = spec.chart.spec;
  return store.ensure<KubeObject>({
    apiVersion: versions.get("HelmChart") ?? "",
    kind: "HelmChart",
    metadata: { name: `${metadata.namespace}-${metadata.name}`, namespace: sourceRef.namespace ?? metadata.namespace },
    spec: { chart, version, interval: spec.interval, sourceRef: { kind: sourceRef.kind, name: sourceRef.name } },
  });
}

function dependencyProblem(release: HelmRelease, store: Store): Problem | undefined {
  const awaited = release.spec.dependsOn?.find((other) => !isReady(dependencyOf(release, other, store)));
  return awaited && ["DependencyNotReady", `dependency '${awaited.name}' is absent or not ready`];
}

function sourceProblem({ spec }: HelmRelease, chart: KubeObject | undefined): Problem | undefined {
  if (chart) {
    const why = readyOf(chart)?.message ?? "it has no artifact yet";
    return isReady(chart) ? undefined : ["SourceNotReady", `HelmChart '${chart.metadata.name}' is not ready: ${why}`];
  }
  if (bundledChart(spec.chartRef)) return undefined;
  return ["ArtifactFailed", `could not get Source object: ${spec.chartRef?.kind} '${spec.chartRef?.name}' not found`];
}

function kubeconfigProblem(release: HelmRelease, store: Store): Problem | undefined {
  const reference = release.spec.kubeConfig?.secretRef;
  if (!reference) return undefined;
  const keys = reference.key ? [reference.key] : ["value", "value.yaml"];
  if (keys.some((key) => kubeconfigOf(release, store)?.data?.[key])) return undefined;
  return ["RESTClientError", `KubeConfig secret '${reference.name}' is absent, or has no key '${keys[0]}'`];
}

function isUnreachable(release: HelmRelease, { store, faults }: World): boolean {
  const kubeconfig = kubeconfigOf(release, store);
  const name = kubeconfig && tenantOf(kubeconfig);
  return name !== undefined && faults.hit("tenant-api-down", { metadata: { ...release.metadata, name } });
}

/** Helm waits for a chart's pods, so only a chart of CRDs becomes ready in a tenant that has no Node. */
function installProblem(release: HelmRelease, world: World): Problem | undefined {
  if (isReady(release)) return undefined;
  if (isUnreachable(release, world)) return ["StateError", "Kubernetes cluster unreachable"];
  const kubeconfig = kubeconfigOf(release, world.store);
  const tenant = kubeconfig && tenantOf(kubeconfig);
  if (!tenant || /-crds?$/.test(release.metadata.name)) return undefined;
  const hasNode = world.store
    .list<KubeObject<unknown, { nodeRef?: object }>>("Machine")
    .some(
      ({ metadata, status }) =>
        status?.nodeRef &&
        metadata.namespace === release.metadata.namespace &&
        metadata.labels?.[CLUSTER_LABEL] === tenant,
    );
  return hasNode ? undefined : ["InstallFailed", "timeout waiting for its pods: the tenant has no Node"];
}

/** Only a running flux-operator clears the finalizer of a FluxInstance, and it takes a while. Helm waits for that. */
function fluxInstanceProblem(release: HelmRelease, { store, lookAgain }: World): string | undefined {
  if (!FLUX_INSTANCE.includes(chartName(release))) return undefined;
  const operator = (release.spec.dependsOn ?? [])
    .flatMap((other) => dependencyOf(release, other, store) ?? [])
    .find((other) => FLUX_OPERATOR.includes(chartName(other)));
  if (!operator || operator.metadata.deletionTimestamp) return "FluxInstance is terminating, and its operator is gone";
  const left = Date.parse(release.metadata.deletionTimestamp!) + FLUX_REMOVAL_MILLISECONDS - Date.now();
  if (left <= 0) return undefined;
  lookAgain(left);
  return "FluxInstance is terminating";
}

/** A release that was never installed, or whose kubeconfig is gone, is let go. `dependsOn` orders nothing here. */
function uninstallProblem(release: HelmRelease, world: World): string | undefined {
  if (!release.status?.storageNamespace || !kubeconfigOf(release, world.store)) return undefined;
  if (isUnreachable(release, world)) return "Kubernetes cluster unreachable";
  return kubeconfigProblem(release, world.store)?.[1] ?? fluxInstanceProblem(release, world);
}

/** A suspended release is not uninstalled, and its HelmChart stays. */
async function finalize(release: HelmRelease, world: World): Promise<unknown> {
  const { store, faults } = world;
  if (!release.metadata.finalizers?.includes(FINALIZER) || faults.hit("helm-release-stuck", release)) return;
  if (!release.spec.suspend) {
    const problem = uninstallProblem(release, world);
    if (problem)
      return store.setStatus(release, { conditions: [condition(release, "Ready", false, "UninstallFailed", problem)] });
    const [namespace, name = ""] = release.status?.helmChart?.split("/") ?? [];
    const chart = store.get("HelmChart", namespace, name);
    if (chart) await store.client.remove(chart);
  }
  return store.setFinalizer(release, FINALIZER, false);
}

/** Makes a release ready once it has all that helm-controller asks for, in that controller's order. */
const helmReleases: Simulator<HelmRelease> = {
  kind: "HelmRelease",
  reads: ["HelmChart", "Machine"],
  finalizes: true,
  async reconcile(observed, world) {
    if (observed.metadata.deletionTimestamp) return void (await finalize(observed, world));
    const { store } = world;
    const release = await store.setFinalizer(observed, FINALIZER, true);
    if (release.spec.suspend) return;
    const chart = await ensureChart(release, world);
    const unmet =
      dependencyProblem(release, store) ?? sourceProblem(release, chart) ?? kubeconfigProblem(release, store);
    const problem = unmet ?? installProblem(release, world);
    await store.setStatus(release, {
      ...readiness(release, problem, ["InstallSucceeded", "Simulated: no chart was installed"]),
      helmChart: chart && `${chart.metadata.namespace}/${chart.metadata.name}`,
      storageNamespace: unmet ? undefined : (release.spec.storageNamespace ?? release.metadata.namespace),
    });
  },
};

/** A chart is ready at once if its repository exists, and is not on a host that ends in `.invalid`. */
const helmCharts: Simulator<KubeObject & { spec: ChartSpec }> = {
  kind: "HelmChart",
  reads: ["HelmRepository"],
  finalizes: true,
  async reconcile(observed, { store }) {
    const { deletionTimestamp, namespace } = observed.metadata;
    const chart = await store.setFinalizer(observed, FINALIZER, !deletionTimestamp);
    if (deletionTimestamp) return;
    const { name } = chart.spec.sourceRef;
    const url = store.get<KubeObject<{ url: string }>>("HelmRepository", namespace, name)?.spec?.url;
    const problem: Problem | undefined = !url
      ? ["SourceUnavailable", `failed to get source: HelmRepository '${name}' not found`]
      : new URL(url).hostname.endsWith(".invalid")
        ? ["ChartPullError", `${url}: no such host`]
        : undefined;
    await store.setStatus(chart, readiness(chart, problem, ["ChartPullSucceeded", "Simulated: nothing was pulled"]));
  },
};

const flux = [helmReleases, helmCharts];

/** What acts on addons' HelmReleases on each kind of management cluster. */
export const addonSimulators = (profile: Profile): Simulator[] =>
  profile === "cozystack" ? [...flux, fluxShards()] : flux;

/** The oracle's cases, as Flux, Helm and the chart's Jobs leave them on a management cluster. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { load } from "js-yaml";
import { toYaml } from "../../../components/base/kubernetes/manifest";
import { standIns as shared } from "../../oracle/cases";

export const base64 = (text) => Buffer.from(text).toString("base64");

const { apiAddress, talosCa, kubernetesCa } = shared.join;

/** The oracle's stand-ins for what exists only at run time. */
export const standIns = { apiAddress, talosCa, kubernetesCa, controlPlaneUid: "00000000-0000-4000-8000-000000000001" };

/** @param namespace In place of the case's own. */
export function readCase(oracle, name, namespace?) {
  const read = (file) => readFileSync(join(oracle, name, file), "utf8");
  const input = load(read("input.yaml"));
  const moved = (text) =>
    namespace
      ? text.replaceAll(input.namespace, namespace).replaceAll("lab.example.test", `${namespace}.example.test`)
      : text;
  const expected = JSON.parse(moved(read("expected.json")));
  return {
    ...load(moved(read("input.yaml"))),
    ...expected,
    name: input.release,
    namespace: namespace ?? input.namespace,
  };
}

/** A complete case, with the values and the objects of a partial one laid over it. */
export function overlaid(complete, partial) {
  const objects = [...complete.objects.filter(({ kind }) => !partial.kinds.includes(kind)), ...partial.objects];
  return { ...complete, ...partial, objects, live: [...complete.live, ...partial.live] };
}

/** The same tenant as an older chart made it: kubeadm workers, no Talos objects, and a health check that never heals. */
export function onKubeadm(complete) {
  const { name } = complete;
  const objects = structuredClone(complete.objects).filter(
    ({ kind, metadata }) => kind !== "TalosConfigTemplate" && !metadata.name.includes("-talos-"),
  );
  const specOf = (kind) => objects.find((object) => object.kind === kind).spec;
  const template = { apiVersion: "bootstrap.cluster.x-k8s.io/v1beta1", kind: "KubeadmConfigTemplate" };
  Object.assign(specOf("MachineDeployment"), { replicas: 2 });
  Object.assign(specOf("MachineDeployment").template.spec.bootstrap.configRef, template);
  Object.assign(specOf("MachineHealthCheck"), { maxUnhealthy: 0 });
  const { deployment, network } = specOf("KamajiControlPlane");
  for (const key of ["extraContainers", "extraVolumes"]) delete deployment[key];
  for (const key of ["additionalServicePorts", "certSANs"]) delete network[key];
  specOf("HelmRelease").dependsOn = [{ name }];
  objects.push(
    { ...template, metadata: { name: `${name}-md0` }, spec: { template: { spec: { preKubeadmCommands: ["true"] } } } },
    {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: `${name}-patch-containerd` },
      data: { "a.toml": base64("a") },
    },
  );
  const values = { nodeGroups: { md0: { minReplicas: 2, ephemeralStorage: "30Gi", roles: ["ingress-nginx"] } } };
  return { ...complete, objects, values, tenantObjects: [], controlPlanePatch: undefined };
}

export function storedRevision({ name, namespace, values, platform }, version = 1, status = "deployed", defaults = {}) {
  const release = {
    name,
    namespace,
    version,
    info: { status },
    chart: { values: defaults },
    config: { ...platform, ...values },
  };
  return {
    apiVersion: "v1",
    kind: "Secret",
    type: "helm.sh/release.v1",
    metadata: { name: `sh.helm.release.v1.${name}.v${version}`, namespace, labels: { owner: "helm", name, status } },
    data: { release: base64(gzipSync(JSON.stringify(release)).toString("base64")) },
  };
}

/** What Cozystack's API finds an application's HelmRelease by. */
export const applicationLabels = ({ name }) => ({
  "apps.cozystack.io/application.group": "apps.cozystack.io",
  "apps.cozystack.io/application.kind": "Kubernetes",
  "apps.cozystack.io/application.name": name.replace(/^kubernetes-/, ""),
});

/** The HelmRelease, the platform's values and Helm's record. */
export function releaseObjects(release) {
  const { name, namespace, values, platform } = release;
  const chartRef = { kind: "ExternalArtifact", name: release.chart, namespace: "cozy-system" };
  const valuesFrom = [{ kind: "Secret", name: "cozystack-values" }];
  return [
    {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "cozystack-values", namespace },
      data: { "values.yaml": base64(toYaml(platform)) },
    },
    {
      apiVersion: "helm.toolkit.fluxcd.io/v2",
      kind: "HelmRelease",
      metadata: { name, namespace, labels: applicationLabels(release) },
      spec: { interval: "5m", chartRef, values, valuesFrom },
    },
    storedRevision(release),
  ];
}

/** What Helm itself applies. Its hooks are gone again. */
export function helmObjects({ name, namespace, objects }) {
  const omitted = (key, value) => (value === "<omitted>" && key === "command" ? ["true"] : (value ?? undefined));
  return JSON.parse(JSON.stringify(objects, omitted))
    .filter(({ kind, metadata }) => kind !== "TalosConfigTemplate" && !metadata.annotations?.["helm.sh/hook"])
    .map(({ metadata, ...object }) => ({
      ...object,
      ...(object.stringData?.["config.yaml"] && {
        stringData: { "config.yaml": toYaml(object.stringData["config.yaml"]) },
      }),
      metadata: {
        namespace: object.kind.startsWith("ClusterRole") ? undefined : namespace,
        ...metadata,
        labels: { "app.kubernetes.io/managed-by": "Helm", ...metadata.labels, "helm.toolkit.fluxcd.io/name": name },
        annotations: {
          ...metadata.annotations,
          "meta.helm.sh/release-name": name,
          "meta.helm.sh/release-namespace": namespace,
        },
      },
    }));
}

/** What the chart's Job makes once the control plane runs. */
export function jobObjects({ objects, controlPlanePatch }, runTime = standIns) {
  const text = Object.entries(standIns).reduce(
    (json, [key, standIn]) => json.replaceAll(standIn, runTime[key]),
    JSON.stringify({ templates: objects.filter(({ kind }) => kind === "TalosConfigTemplate"), controlPlanePatch }),
  );
  const made = JSON.parse(text);
  for (const { spec } of made.templates) spec.template.spec.data = toYaml(...spec.template.spec.data);
  return made;
}

/** Values that connect a tenant to Cozystack's monitoring stack. */
import type { Data } from "../../base/values/data";
import type { AddonContext } from "./addon";

const stackHost = ({ cluster }: AddonContext, service: string) =>
  `${service}.${cluster.platform.monitoringNamespace}.svc.${cluster.platform.clusterDomain}`;

/** A section of a Fluent Bit config. Every value is a constant or a checked DNS name. */
const section = (kind: "FILTER" | "OUTPUT", ...settings: string[]) =>
  `[${kind}]\n${settings.map((setting) => `    ${setting}\n`).join("")}`;

export function monitoringAgentValues(context: AddonContext): Data {
  const tags = { cluster: context.cluster.name, tenant: context.cluster.namespace };
  const streamFields = ["stream", ...["pod", "container", "namespace"].map((part) => `kubernetes_${part}_name`)];
  const logPaths = { varlog: "/var/log", varlibdockercontainers: "/var/lib/docker/containers" };
  const outputs = section(
    "OUTPUT",
    "Name http",
    "Match kube.*",
    `Host ${stackHost(context, "vlinsert-generic")}`,
    "Port 9481",
    `URI /insert/jsonline?_stream_fields=${streamFields.join(",")}&_msg_field=log&_time_field=date`,
    "Format json_lines",
    "Json_Date_Format iso8601",
    "Compress gzip",
    "Header AccountID 0",
    "Header ProjectID 0",
  );
  const podSwitches = ["Merge_Log", "Keep_Log", "K8S-Logging.Parser", "K8S-Logging.Exclude"].map(
    (name) => `${name} On`,
  );
  const filters = [
    section("FILTER", "Name kubernetes", "Match kube.*", ...podSwitches),
    section("FILTER", "Name nest", "Match *", "Operation lift", "Nested_under kubernetes", "Add_prefix kubernetes_"),
    section("FILTER", "Name modify", "Match *", ...Object.entries(tags).map(([tag, value]) => `Add ${tag} ${value}`)),
  ].join("");
  return {
    vmagent: {
      externalLabels: tags,
      remoteWrite: { url: `http://${stackHost(context, "vminsert-shortterm")}:8480/insert/0/prometheus` },
    },
    "fluent-bit": {
      readinessProbe: { httpGet: { path: "/" } },
      daemonSetVolumes: Object.entries(logPaths).map(([name, path]) => ({ name, hostPath: { path } })),
      daemonSetVolumeMounts: [
        { name: "varlog", mountPath: logPaths.varlog },
        { name: "varlibdockercontainers", mountPath: logPaths.varlibdockercontainers, readOnly: true },
      ],
      config: { outputs, filters },
    },
  };
}

export function verticalPodAutoscalerValues(context: AddonContext): Data {
  const { name, namespace } = context.cluster;
  return {
    vpaForVPA: false,
    "vertical-pod-autoscaler": {
      recommender: {
        resources: { limits: { memory: "1600Mi" }, requests: { cpu: "100m", memory: "1600Mi" } },
        extraArgs: {
          storage: "prometheus",
          "prometheus-address": `http://${stackHost(context, "vmselect-shortterm")}:8481/select/0/prometheus/`,
          "prometheus-cadvisor-job-name": "cadvisor",
          "metric-for-pod-labels": `kube_pod_labels{job="kube-state-metrics", tenant="${namespace}", cluster="${name}"}[8d]`,
          "memory-saver": true,
          "container-name-label": "container",
          "container-namespace-label": "namespace",
          "container-pod-name-label": "pod",
          "pod-label-prefix": "label_",
          "pod-name-label": "pod",
          "pod-namespace-label": "namespace",
        },
      },
    },
  };
}

/** What every CSI driver needs inside a tenant. */
import type { PodSpec } from "kubernetes-types/core/v1";
import type { StorageClass } from "kubernetes-types/storage/v1";
import type { Labels } from "../../base/kubernetes/common";
import { exactly } from "../../base/kubernetes/exact";
import { kinds } from "../../base/kubernetes/kinds";
import { type Body, type Manifest, manifest } from "../../base/kubernetes/manifest";
import { allow, grant, serviceAccount } from "../../base/kubernetes/rbac";
import type { Images } from "../platform/images";

export interface NodePlugin {
  readonly driver: string;
  /** The name of the DaemonSet, its account and its role. */
  readonly name: string;
  readonly image: string;
  /** The driver must listen on /csi/csi.sock. `$(NODE_NAME)` is the name of its Node. */
  readonly args: readonly string[];
  /** The host's folders that it needs beside /dev and the kubelet's, by volume name. */
  readonly hostPaths: Labels;
}

const namespace = "kube-system";
const kubelet = "/var/lib/kubelet";
const socket = { name: "socket", mountPath: "/csi" };
const csiAddress = "--csi-address=/csi/csi.sock";
const healthPort = 10300;

/** Talos's OOM handler picks pods that have a container with no memory limit. */
const limitedTo = (memory: string) => ({ requests: { cpu: "10m", memory: "32Mi" }, limits: { memory } });

function podSpec(images: Images, { driver, name, image, args, hostPaths }: NodePlugin): PodSpec {
  const socketFolder = `${kubelet}/plugins/${driver}`;
  const shared = Object.entries({ dev: "/dev", ...hostPaths });
  return exactly<PodSpec>()({
    serviceAccountName: name,
    priorityClassName: "system-node-critical",
    tolerations: [{ operator: "Exists" }],
    containers: [
      {
        name: "csi-driver",
        image,
        args: [...args],
        env: [{ name: "NODE_NAME", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } }],
        securityContext: { privileged: true, runAsUser: 0 },
        livenessProbe: {
          httpGet: { path: "/healthz", port: healthPort },
          initialDelaySeconds: 10,
          timeoutSeconds: 3,
          failureThreshold: 5,
        },
        resources: limitedTo("512Mi"),
        volumeMounts: [
          socket,
          { name: "kubelet", mountPath: kubelet, mountPropagation: "Bidirectional" },
          ...shared.map(([volume, mountPath]) => ({ name: volume, mountPath })),
        ],
      },
      {
        name: "registrar",
        image: images.csiNodeRegistrar,
        args: [csiAddress, `--kubelet-registration-path=${socketFolder}/csi.sock`],
        resources: limitedTo("128Mi"),
        volumeMounts: [socket, { name: "registration", mountPath: "/registration" }],
      },
      {
        name: "liveness-probe",
        image: images.csiLivenessProbe,
        args: [csiAddress, "--probe-timeout=3s", `--health-port=${healthPort}`],
        resources: limitedTo("128Mi"),
        volumeMounts: [socket],
      },
    ],
    volumes: [
      { name: socket.name, hostPath: { path: socketFolder, type: "DirectoryOrCreate" } },
      ...Object.entries({ kubelet, registration: `${kubelet}/plugins_registry` })
        .concat(shared)
        .map(([volume, path]) => ({
          name: volume,
          hostPath: { path, type: "Directory" },
        })),
    ],
  });
}

export function nodePlugin(images: Images, plugin: NodePlugin): Manifest[] {
  const { name } = plugin;
  const labels = { app: name };
  return [
    manifest(
      kinds.CSIDriver,
      { name: plugin.driver },
      { spec: { attachRequired: true, podInfoOnMount: true, fsGroupPolicy: "ReadWriteOnceWithFSType" } },
    ),
    manifest(kinds.ServiceAccount, { name, namespace }),
    ...grant({ name }, [allow("", ["nodes"], ["get"])], [serviceAccount(namespace, name)]),
    manifest(
      kinds.DaemonSet,
      { name, namespace, labels },
      {
        spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec(images, plugin) } },
      },
    ),
  ];
}

export function storageClass(name: string, isDefault: boolean, fields: Body<StorageClass>): Manifest {
  const annotations = { "storageclass.kubernetes.io/is-default-class": String(isDefault) };
  return manifest(kinds.StorageClass, { name, annotations }, { allowVolumeExpansion: true, ...fields });
}

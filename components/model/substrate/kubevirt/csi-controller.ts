/** Turns the tenant's volume claims into DataVolumes on the management cluster, and plugs them into its VMs. */
import type { Container, EnvVar, VolumeMount } from "kubernetes-types/core/v1";
import { exactly } from "../../../base/kubernetes/exact";
import type { Manifest } from "../../../base/kubernetes/manifest";
import { keys } from "../../../base/kubernetes/names";
import { allow, grant } from "../../../base/kubernetes/rbac";
import {
  account,
  accountOf,
  controllerDeployment,
  kubeconfigFlag,
  kubeconfigMount,
  kubeconfigPath,
  outsideMetadata,
} from "../../controllers/controller";
import type { Images } from "../../platform/images";
import type { SubstrateCluster } from "../inputs";

const suffix = "kcsi";
const driverDirectory = "/var/lib/csi/sockets/pluginproxy/";
const sidecarDirectory = "/csi";
const healthPort = 10301;

const socketMount = (mountPath: string): VolumeMount => ({ name: "socket-dir", mountPath });
const fromPod = (name: string, fieldPath: string): EnvVar => ({ name, valueFrom: { fieldRef: { fieldPath } } });

function driver(cluster: SubstrateCluster, image: string): Container {
  return exactly<Container>()({
    name: "csi-driver",
    image,
    imagePullPolicy: "Always",
    args: [
      "--endpoint=$(CSI_ENDPOINT)",
      "--infra-cluster-namespace=$(INFRACLUSTER_NAMESPACE)",
      "--infra-cluster-labels=$(INFRACLUSTER_LABELS)",
      "--run-node-service=false",
      "--v=5",
    ],
    env: [
      { name: "CSI_ENDPOINT", value: `unix://${driverDirectory}csi.sock` },
      fromPod("KUBE_NODE_NAME", "spec.nodeName"),
      fromPod("INFRACLUSTER_NAMESPACE", "metadata.namespace"),
      // Teardown finds the tenant's volumes by this label.
      { name: "INFRACLUSTER_LABELS", value: `${keys.clusterName}=${cluster.name}` },
      {
        name: "INFRA_STORAGE_CLASS_ENFORCEMENT",
        valueFrom: { configMapKeyRef: { name: "driver-config", key: "infraStorageClassEnforcement", optional: true } },
      },
    ],
    ports: [{ name: "healthz", containerPort: healthPort, protocol: "TCP" }],
    volumeMounts: [socketMount(driverDirectory), kubeconfigMount],
  });
}

function sidecars(images: Images): Container[] {
  const socket = `${sidecarDirectory}/csi.sock`;
  const mounts = [socketMount(sidecarDirectory), kubeconfigMount];
  const volumeSidecar = (name: string, image: string, ...own: string[]): Container => ({
    name,
    image,
    args: ["--csi-address=$(ADDRESS)", ...own, kubeconfigFlag, "--v=5", "--timeout=3m", "--retry-interval-max=1m"],
    env: [{ name: "ADDRESS", value: `${driverDirectory}csi.sock` }],
    volumeMounts: [socketMount(driverDirectory), kubeconfigMount],
  });
  return [
    volumeSidecar("csi-provisioner", images.csiProvisioner, "--default-fstype=ext4"),
    volumeSidecar("csi-attacher", images.csiAttacher),
    {
      name: "csi-liveness-probe",
      image: images.csiLivenessProbe,
      args: [`--csi-address=${socket}`, "--probe-timeout=3s", `--health-port=${healthPort}`],
      volumeMounts: [socketMount(sidecarDirectory)],
    },
    {
      name: "csi-snapshotter",
      image: images.csiSnapshotter,
      imagePullPolicy: "IfNotPresent",
      args: ["--timeout=1m", "--csi-address=$(ADDRESS)", "--worker-threads=10", kubeconfigFlag],
      env: [{ name: "ADDRESS", value: socket }],
      volumeMounts: mounts,
    },
    {
      name: "snapshot-controller",
      image: images.snapshotController,
      imagePullPolicy: "IfNotPresent",
      args: ["--worker-threads=10", kubeconfigFlag],
      volumeMounts: [kubeconfigMount],
    },
    {
      name: "csi-resizer",
      image: images.csiResizer,
      args: [
        `-csi-address=${socket}`,
        `-kubeconfig=${kubeconfigPath}`,
        "-v=5",
        "-timeout=3m",
        "-handle-volume-inuse-error=false",
      ],
      volumeMounts: mounts,
    },
  ];
}

export function csiController(cluster: SubstrateCluster, images: Images): Manifest[] {
  const lifecycle = ["get", "create", "delete"];
  // The last is for an instance that outlives its VirtualMachine.
  const hotplug = ["virtualmachines/addvolume", "virtualmachines/removevolume", "virtualmachineinstances/removevolume"];
  return [
    ...account(cluster, suffix, [
      allow("cdi.kubevirt.io", ["datavolumes"], lifecycle),
      allow("kubevirt.io", ["virtualmachineinstances", "virtualmachines"], ["list", "get"]),
      allow("subresources.kubevirt.io", hotplug, ["update"]),
      allow("snapshot.storage.k8s.io", ["volumesnapshots"], [...lifecycle, "list"]),
      allow("", ["persistentvolumeclaims"], ["get", "patch"]),
      // A shared filesystem is served over NFS, behind a policy of its own.
      ...(cluster.platform.profile.hasCilium
        ? [allow("cilium.io", ["ciliumnetworkpolicies"], ["get", "create", "update", "delete"])]
        : []),
    ]),
    ...grant(
      outsideMetadata(cluster, suffix),
      [
        allow("", ["persistentvolumes"], ["get"]),
        // It lists them before a snapshot, if `driver-config` forbids the default StorageClass.
        allow("snapshot.storage.k8s.io", ["volumesnapshotclasses"], ["list"]),
      ],
      [accountOf(cluster, suffix)],
    ),
    controllerDeployment(cluster, images, {
      suffix: `${suffix}-controller`,
      account: suffix,
      selector: { app: `${cluster.name}-${suffix}-driver` },
      pod: { priorityClassName: "system-cluster-critical" },
      volumes: [{ name: "socket-dir", emptyDir: {} }],
      containers: [driver(cluster, images.csiDriver), ...sidecars(images)],
    }),
  ];
}

/**
 * The cloud and CSI controllers. They run on the management cluster, because their token reaches the whole hypervisor
 * and a tenant can read any Secret inside it.
 */
import type { Container, Volume, VolumeMount } from "kubernetes-types/core/v1";
import { kinds } from "../../../base/kubernetes/kinds";
import { type Manifest, manifest } from "../../../base/kubernetes/manifest";
import { tenantId } from "../../../base/kubernetes/names";
import { sha256 } from "../../../base/values/canonical";
import { controllerDeployment, kubeconfigFlag, kubeconfigMount, ownMetadata } from "../../controllers/controller";
import type { Images } from "../../platform/images";
import type { SubstrateCluster } from "../inputs";
import type { InsecureTls } from "../substrate";
import { clusterSettings } from "./schema";

const credentialsMount: VolumeMount = { name: "credentials", mountPath: "/etc/proxmox-credentials", readOnly: true };
const configMount: VolumeMount = { name: "config", mountPath: "/etc/proxmox" };
const configPath = `${configMount.mountPath}/config.yaml`;
const configFlag = `--cloud-config=${configPath}`;
const driverMounts: VolumeMount[] = [kubeconfigMount, credentialsMount, { ...configMount, readOnly: true }];

/**
 * Takes the Secret's folder, the file to write, `features` as JSON, and `insecure`. The controllers read the token from
 * its files; only the URL and the region have to be in the config, as quoted YAML.
 */
const writeConfig = `set -eu
for key in url region token_id token_secret; do
  test -s "$0/$key" || { echo "The credentials Secret has no $key" >&2; exit 1; }
done
text() { tr -d '\\r\\n' < "$0/$1" | sed "s/'/''/g"; }
printf "features: %s\\nclusters:\\n- {url: '%s', region: '%s', insecure: %s, token_id_file: '%s', token_secret_file: '%s'}\\n" \\
  "$2" "$(text url)" "$(text region)" "$3" "$0/token_id" "$0/token_secret" > "$1"
`;

export const insecureTls: InsecureTls = {
  isSetBy: (command) =>
    command.at(-1) === "true" && command.some((part) => typeof part === "string" && part.includes("insecure: %s")),
  message: "It accepts any certificate from Proxmox. Give Proxmox a trusted one, and remove proxmox.insecure.",
};

interface ProxmoxController {
  readonly suffix: string;
  readonly secretName: string | undefined;
  readonly features?: { readonly controllerVmID: number };
  readonly containers: Container[];
  readonly volumes?: Volume[];
}

function controller(cluster: SubstrateCluster, images: Images, own: ProxmoxController): Manifest[] {
  const { suffix, secretName, containers, volumes = [] } = own;
  // With any other provider, a Node and its Machine get different provider IDs.
  const features = JSON.stringify({ provider: "capmox", ...own.features });
  const insecure = String(clusterSettings(cluster).insecure);
  return [
    // It has no rights: these controllers talk only to the tenant and to Proxmox.
    manifest(kinds.ServiceAccount, ownMetadata(cluster, suffix)),
    controllerDeployment(cluster, images, {
      suffix,
      account: suffix,
      selector: { app: `${cluster.name}-${suffix}` },
      pod: { automountServiceAccountToken: false },
      initContainers: [
        {
          name: "write-config",
          image: images.waitForKubeconfig,
          command: ["sh", "-c", writeConfig, credentialsMount.mountPath, configPath, features, insecure],
          volumeMounts: [credentialsMount, configMount],
        },
      ],
      containers,
      volumes: [
        { name: credentialsMount.name, secret: { secretName } },
        { name: configMount.name, emptyDir: { medium: "Memory" } },
        ...volumes,
      ],
    }),
  ];
}

function cloudController(cluster: SubstrateCluster, images: Images): Manifest[] {
  return controller(cluster, images, {
    suffix: "pccm",
    secretName: clusterSettings(cluster).ccm.credentialsSecretName,
    containers: [
      {
        name: "proxmox-cloud-controller-manager",
        image: images.proxmoxCloudController,
        args: [
          "--cloud-provider=proxmox",
          configFlag,
          "--controllers=cloud-node,cloud-node-lifecycle",
          "--leader-elect=false",
          // It serves nothing, because serving would need rights to read the management cluster's authentication
          // config.
          "--secure-port=0",
          kubeconfigFlag,
        ],
        volumeMounts: driverMounts,
      },
    ],
  });
}

/**
 * The ID of the VM that Proxmox names a tenant's volumes after. No VM may have it, and it differs between tenants. It
 * is a stored format.
 */
const volumeOwnerId = (cluster: SubstrateCluster): number =>
  100_000_000 + (parseInt(sha256(tenantId(cluster)).slice(0, 12), 16) % 900_000_000);

function csiController(cluster: SubstrateCluster, images: Images): Manifest[] {
  const socket: VolumeMount = { name: "socket", mountPath: "/csi" };
  const address = "--csi-address=unix:///csi/csi.sock";
  const sidecar = (name: string, image: string, own: string): Container => ({
    name,
    image,
    args: [address, kubeconfigFlag, "--timeout=3m", own],
    volumeMounts: [socket, kubeconfigMount],
  });
  return controller(cluster, images, {
    suffix: "pcsi-controller",
    secretName: clusterSettings(cluster).csi.credentialsSecretName,
    features: { controllerVmID: volumeOwnerId(cluster) },
    volumes: [{ name: socket.name, emptyDir: {} }],
    containers: [
      {
        name: "csi-driver",
        image: images.proxmoxCsiController,
        args: [address, configFlag, kubeconfigFlag],
        volumeMounts: [socket, ...driverMounts],
      },
      sidecar("csi-attacher", images.proxmoxCsiAttacher, "--default-fstype=ext4"),
      sidecar("csi-provisioner", images.proxmoxCsiProvisioner, "--default-fstype=ext4"),
      sidecar("csi-resizer", images.proxmoxCsiResizer, "--handle-volume-inuse-error=false"),
    ],
  });
}

export const controllers = (cluster: SubstrateCluster, images: Images): Manifest[] => [
  ...cloudController(cluster, images),
  ...(clusterSettings(cluster).csi.enabled ? csiController(cluster, images) : []),
];

import * as z from "zod";
import * as field from "../../base/checks/fields";
import { minorsAhead } from "../../base/values/version";
import { type AirGap, redirectImage } from "./air-gap";

const cozystack = (name: string, digest: string) => `ghcr.io/cozystack/cozystack/${name}:v1.6.0@sha256:${digest}`;
const storage = (image: string) => `registry.k8s.io/sig-storage/${image}`;

const proxmox = (image: string) => `ghcr.io/sergelogvinov/proxmox-${image}`;

const autoscaler = (tag: string) => `registry.k8s.io/autoscaling/cluster-autoscaler:${tag}`;

/**
 * Two releases of the upstream autoscaler. The newer finds a machine template even when several providers share its API
 * group, but it waits for resource.k8s.io/v1, which tenants serve only from v1.34.
 */
export const stockAutoscalers = { older: autoscaler("v1.34.3"), newer: autoscaler("v1.35.2") };

export const stockAutoscalerFor = (kubernetesVersion: string): string =>
  minorsAhead(kubernetesVersion, "v1.34") >= 0 ? stockAutoscalers.newer : stockAutoscalers.older;

/** The images of the controllers and the storage plugins. Those without a known digest are pinned by release tag. */
export const builtInImages = {
  talosCsrSigner: cozystack("talos-csr-signer", "85b41e16e5e40398b1272fe0a69de72e205532c8034d0e6a9fc4a1d510f17818"),
  waitForKubeconfig:
    "docker.io/library/busybox:1.37.0@sha256:1487d0af5f52b4ba31c7e465126ee2123fe3f2305d638e7827681e7cf6c83d5e",
  clusterAutoscaler: cozystack(
    "cluster-autoscaler",
    "d188f395a31e37ea09bfa91e45d7ce1606b7459192a437fa66bb760ffb5f17d2",
  ),
  cloudController: cozystack(
    "kubevirt-cloud-provider",
    "f005b99041d191eed9dde98f9f6691ba2d0cbfa1b3b0b2fe4b32cc0fdba74acf",
  ),
  csiDriver: cozystack("kubevirt-csi-driver", "d6326e343c7932ce3d375c6742b9b9745090a4a26bf5bbc5ad19f5504ea93d65"),
  csiProvisioner: storage("csi-provisioner:v5.3.0"),
  csiAttacher: storage("csi-attacher:v4.9.0"),
  csiLivenessProbe: storage("livenessprobe:v2.16.0"),
  csiSnapshotter: storage("csi-snapshotter:v8.3.0"),
  snapshotController: storage("snapshot-controller:v8.3.0"),
  csiResizer: storage("csi-resizer:v1.13.1"),
  csiNodeRegistrar: storage("csi-node-driver-registrar:v2.15.0"),
  proxmoxCloudController: proxmox("cloud-controller-manager:v0.13.1"),
  proxmoxCsiController: proxmox("csi-controller:v0.20.0"),
  proxmoxCsiNode: proxmox("csi-node:v0.20.0"),
  proxmoxCsiAttacher: storage("csi-attacher:v4.12.0"),
  proxmoxCsiProvisioner: storage("csi-provisioner:v6.3.0"),
  proxmoxCsiResizer: storage("csi-resizer:v2.2.1"),
};

export type Images = typeof builtInImages;
const imageNames = Object.keys(builtInImages) as (keyof Images)[];

const override = (purpose: string) => field.text(field.orEmpty(field.imageReference)).optional().describe(purpose);

export const imagesSchema = z.strictObject({
  ...(Object.fromEntries(
    imageNames.map((name) => [
      name,
      override(`The image to run in place of \`${builtInImages[name].split("@")[0]}\`.`),
    ]),
  ) as Record<keyof Images, ReturnType<typeof override>>),
  kubectl: override("Accepted so that Cozystack's values can be pasted in. Nothing here runs kubectl."),
});

/** The first override that is not empty wins. */
export function resolveImages(...overrides: z.output<typeof imagesSchema>[]): Images {
  const pick = (name: keyof Images) => overrides.map((images) => images[name]).find(Boolean) ?? builtInImages[name];
  return Object.fromEntries(imageNames.map((name) => [name, pick(name)])) as Images;
}

export function redirectImages(airGap: AirGap | undefined, images: Images): Images {
  return Object.fromEntries(imageNames.map((name) => [name, redirectImage(airGap, images[name])])) as Images;
}

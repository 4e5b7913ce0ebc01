import * as z from "zod";
import * as field from "../checks/fields";

const cozystack = (name: string, digest: string) => `ghcr.io/cozystack/cozystack/${name}:v1.6.0@sha256:${digest}`;
const storage = (image: string) => `registry.k8s.io/sig-storage/${image}`;

/** The images that run on the management cluster. Those without a known digest are pinned by release tag. */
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
};

export type Images = typeof builtInImages;
const imageNames = Object.keys(builtInImages) as (keyof Images)[];

const override = (purpose: string) => field.text(field.orEmpty(field.imageReference)).optional().describe(purpose);

export const imagesSchema = z.strictObject({
  ...(Object.fromEntries(
    imageNames.map((name) => [name, override(`In place of \`${builtInImages[name].split("@")[0]}\`.`)]),
  ) as Record<keyof Images, ReturnType<typeof override>>),
  kubectl: override("Accepted so that Cozystack's values can be pasted in. Nothing here runs kubectl."),
});

/** The first override that is not empty wins. */
export function resolveImages(...overrides: z.output<typeof imagesSchema>[]): Images {
  const pick = (name: keyof Images) => overrides.map((images) => images[name]).find(Boolean) ?? builtInImages[name];
  return Object.fromEntries(imageNames.map((name) => [name, pick(name)])) as Images;
}

/** The sidecar that stands in for trustd, which only a Talos control plane runs, and signs workers' certificates. */
import type { Container, Volume } from "kubernetes-types/core/v1";
import type { ClusterRef } from "../../base/kubernetes/manifest";
import { ports, secretNames } from "../../base/kubernetes/names";
import { restrictedContainer } from "../../base/kubernetes/pod-security";
import { volumeNames } from "./extras";

export const signerName = "talos-csr-signer";

export function signerContainer(cluster: ClusterRef, image: string): Container {
  return {
    name: signerName,
    image,
    imagePullPolicy: "IfNotPresent",
    ports: [{ name: "trustd", containerPort: ports.trustd, protocol: "TCP" }],
    env: [{ name: "TALOS_TOKEN", valueFrom: { secretKeyRef: { name: secretNames(cluster).talos, key: "token" } } }],
    volumeMounts: [
      { name: volumeNames.talosCa, mountPath: "/etc/talos-ca", readOnly: true },
      { name: volumeNames.signer, mountPath: "/etc/talos-server-crt", readOnly: true },
    ],
    resources: { requests: { cpu: "10m", memory: "32Mi" }, limits: { cpu: "200m", memory: "128Mi" } },
    securityContext: restrictedContainer,
  };
}

export function signerVolumes(cluster: ClusterRef): Volume[] {
  const { talosCa, signer } = secretNames(cluster);
  return [
    { name: volumeNames.talosCa, secret: { secretName: talosCa } },
    { name: volumeNames.signer, secret: { secretName: signer } },
  ];
}

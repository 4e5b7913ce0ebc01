import type { CertificateSpec, IssuerSpec } from "../../base/kubernetes/groups/cert-manager";
import { kinds } from "../../base/kubernetes/kinds";
import { type ClusterRef, type Manifest, manifest } from "../../base/kubernetes/manifest";
import { secretNames, serviceNames, tenantLabels } from "../../base/kubernetes/names";
import { formatDuration } from "../../base/values/duration";
import type { Profile } from "../platform/profile";

const days = (count: number) => formatDuration(count * 86_400);

export interface PkiManifests {
  readonly selfSigner: Manifest;
  readonly ca: Manifest;
  readonly issuer: Manifest;
  readonly signer: Manifest;
}

export function pkiManifests(cluster: ClusterRef, profile: Profile): PkiManifests {
  const labels = { ...profile.identityLabels(cluster), ...tenantLabels(cluster) };
  const metadata = (name: string) => ({ name, namespace: cluster.namespace, labels });
  const issuer = (name: string, spec: IssuerSpec) => manifest(kinds.Issuer, metadata(name), { spec });
  const certificate = (name: string, signedBy: string, spec: Omit<CertificateSpec, "secretName" | "issuerRef">) =>
    manifest(kinds.Certificate, metadata(name), {
      spec: {
        secretName: name,
        renewBefore: days(30),
        issuerRef: { group: "cert-manager.io", kind: "Issuer", name: signedBy },
        ...spec,
      },
    });
  const { talosCa, signer } = secretNames(cluster);
  const selfSigner = `${cluster.name}-talos-bootstrap`;

  return {
    selfSigner: issuer(selfSigner, { selfSigned: {} }),
    ca: certificate(talosCa, selfSigner, {
      isCA: true,
      commonName: "talos",
      duration: days(3650),
      // cert-manager's default would replace the key that every worker trusts at each reissue.
      privateKey: { algorithm: "Ed25519", rotationPolicy: "Never" },
    }),
    issuer: issuer(talosCa, { ca: { secretName: talosCa } }),
    // The Service has no address yet. A pool that dials by address adds it to this certificate later, with a patch.
    signer: certificate(signer, talosCa, {
      dnsNames: serviceNames(cluster),
      duration: days(365),
      privateKey: { algorithm: "Ed25519" },
      usages: ["digital signature", "server auth"],
    }),
  };
}

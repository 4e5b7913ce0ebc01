import type { Profile } from "../platform/profile";
import type { Data } from "../../base/values/data";
import { formatDuration } from "../../base/values/duration";
import { kinds } from "../../values/kinds";
import { type ClusterRef, type Kind, type Manifest, manifest } from "../../base/kubernetes/manifest";
import { secretNames, serviceNames, tenantLabels } from "../../base/kubernetes/names";

const days = (count: number) => formatDuration(count * 86_400);

export interface PkiManifests {
  readonly selfSigner: Manifest;
  readonly ca: Manifest;
  readonly issuer: Manifest;
  readonly signer: Manifest;
}

export function pkiManifests(cluster: ClusterRef, profile: Profile): PkiManifests {
  const labels = { ...profile.identityLabels(cluster), ...tenantLabels(cluster) };
  const object = (kind: Kind, name: string, spec: Data) =>
    manifest(kind, { name, namespace: cluster.namespace, labels }, { spec });
  const certificate = (name: string, issuer: string, spec: Data) =>
    object(kinds.Certificate, name, {
      secretName: name,
      renewBefore: days(30),
      issuerRef: { group: "cert-manager.io", kind: "Issuer", name: issuer },
      ...spec,
    });
  const { talosCa, signer } = secretNames(cluster);
  const selfSigner = `${cluster.name}-talos-bootstrap`;

  return {
    selfSigner: object(kinds.Issuer, selfSigner, { selfSigned: {} }),
    ca: certificate(talosCa, selfSigner, {
      isCA: true,
      commonName: "talos",
      duration: days(3650),
      // cert-manager's default would replace the key that every worker trusts at each reissue.
      privateKey: { algorithm: "Ed25519", rotationPolicy: "Never" },
    }),
    issuer: object(kinds.Issuer, talosCa, { ca: { secretName: talosCa } }),
    // No address is listed: the signer reads its certificate once, before the Service has one, and workers dial by name.
    signer: certificate(signer, talosCa, {
      dnsNames: serviceNames(cluster),
      duration: days(365),
      privateKey: { algorithm: "Ed25519" },
      usages: ["digital signature", "server auth"],
    }),
  };
}

import { X509Certificate } from "node:crypto";
import { generateKey, issue, type Identity, type KeyAlgorithm } from "../certificates";
import { condition, fromBase64, secret, type KubeObject, type Secret } from "../kube/objects";
import type { Store } from "../kube/store";
import { certificateRefusal, type CertificateSpec, hostsOf, lifetimeSeconds } from "./cert-manager-webhook";
import type { Simulator } from "./loop";

const CERTIFICATE_NAME = "cert-manager.io/certificate-name";

type Issuer = KubeObject<{ selfSigned?: object; ca?: { secretName: string } }>;

interface Certificate extends KubeObject {
  spec: CertificateSpec;
}

/** The key pair in a TLS Secret. */
export function identityIn(source: Secret | undefined): Identity | undefined {
  const { "tls.crt": cert, "tls.key": key } = source?.data ?? {};
  return cert && key ? { cert: fromBase64(cert), key: fromBase64(key) } : undefined;
}

function signerOf(issuer: Issuer | undefined, store: Store): Identity | "self" | undefined {
  if (!issuer?.spec?.ca) return issuer?.spec?.selfSigned && "self";
  const ca = identityIn(store.get("Secret", issuer.metadata.namespace, issuer.spec.ca.secretName));
  return ca && new X509Certificate(ca.cert).ca ? ca : undefined;
}

const KEY_TYPES: Record<KeyAlgorithm, string> = { Ed25519: "ed25519", ECDSA: "ec", RSA: "rsa" };

const hasKeyOf = (pem: string, { privateKey }: CertificateSpec) =>
  new X509Certificate(pem).publicKey.asymmetricKeyType === KEY_TYPES[privateKey?.algorithm ?? "RSA"];

/** Whether an issued certificate still says what its Certificate asks for. */
function satisfies(pem: string, spec: CertificateSpec): boolean {
  const issued = new X509Certificate(pem);
  const { dnsNames = [], ipAddresses = [] } = spec;
  return (
    issued.ca === (spec.isCA ?? false) &&
    hasKeyOf(pem, spec) &&
    /^CN=(.*)$/m.exec(issued.subject ?? "")?.[1] === spec.commonName &&
    (issued.subjectAltName?.split(", ").length ?? 0) === hostsOf(spec).length &&
    dnsNames.every((name) => issued.subjectAltName?.split(", ").includes(`DNS:${name}`)) &&
    ipAddresses.every((address) => issued.checkIP(address)) &&
    Math.abs((Date.parse(issued.validTo) - Date.parse(issued.validFrom)) / 1000 - lifetimeSeconds(spec)) <= 1
  );
}

/** Why the Secret is not this Certificate's to write, if so. */
function secretRefusal({ metadata, spec }: Certificate, store: Store): string | undefined {
  const target = store.get<Secret>("Secret", metadata.namespace, spec.secretName);
  const holder = target?.metadata.annotations?.[CERTIFICATE_NAME] ?? metadata.name;
  const rival = holder !== metadata.name && store.get<Certificate>("Certificate", metadata.namespace, holder);
  if (rival && rival.spec.secretName === spec.secretName) return `Certificate ${holder} has the same Secret`;
  const kept = spec.privateKey?.rotationPolicy === "Never" && identityIn(target);
  return kept && !hasKeyOf(kept.cert, spec) ? "The key may not be replaced, and is of another algorithm" : undefined;
}

export const issuers: Simulator<Issuer> = {
  kind: "Issuer",
  async reconcile(issuer, { store }) {
    const ready = signerOf(issuer, store) !== undefined;
    const reason = ready ? "IsReady" : "ErrGetKeyPair";
    await store.setStatus(issuer, { conditions: [condition(issuer, "Ready", ready, reason)] });
  },
};

/** How often each Certificate has been issued, by its UID. */
const revisions = new Map<string | undefined, number>();

/** Issues real certificates. As with cert-manager, a Secret outlives its Certificate. */
export const certificates: Simulator<Certificate> = {
  kind: "Certificate",
  async reconcile(certificate, { store, faults }) {
    const { spec, metadata } = certificate;
    const report = (ready: boolean, reason: string, message: string, rest: object = {}) => {
      const state = {
        ...condition(certificate, "Ready", ready, reason, message),
        observedGeneration: metadata.generation,
      };
      return store.setStatus(certificate, { conditions: [state], ...rest });
    };

    const refusal = certificateRefusal(spec) ?? secretRefusal(certificate, store);
    if (refusal) return void (await report(false, "Refused", refusal));

    let identity = identityIn(store.get("Secret", metadata.namespace, spec.secretName));
    if (!identity || !satisfies(identity.cert, spec)) {
      const signer = signerOf(store.get("Issuer", metadata.namespace, spec.issuerRef.name), store);
      if (!signer || faults.hit("certificate-stalls", certificate)) {
        await report(false, identity ? "SecretMismatch" : "DoesNotExist", `Waiting for issuer ${spec.issuerRef.name}`);
        return;
      }
      const keptKey = spec.privateKey?.rotationPolicy === "Never" ? identity?.key : undefined;
      identity = await issue({
        commonName: spec.commonName,
        hosts: hostsOf(spec),
        isCA: spec.isCA,
        usage: spec.usages?.includes("server auth") ? "server" : undefined,
        seconds: lifetimeSeconds(spec),
        key: keptKey ?? generateKey(spec.privateKey?.algorithm ?? "RSA"),
        issuer: signer === "self" ? undefined : signer,
      });
      const ca = signer === "self" ? identity : signer;
      const annotations = { [CERTIFICATE_NAME]: metadata.name };
      const values = { "tls.crt": identity.cert, "tls.key": identity.key, "ca.crt": ca.cert };
      const target = { namespace: metadata.namespace, name: spec.secretName, annotations };
      await store.ensure(secret(target, values, "kubernetes.io/tls"));
      revisions.set(metadata.uid, (revisions.get(metadata.uid) ?? 0) + 1);
    }
    const { validFrom, validTo } = new X509Certificate(identity.cert);
    const time = (text: string) => new Date(text).toISOString().replace(".000", "");
    await report(true, "Ready", "The certificate is up to date", {
      notBefore: time(validFrom),
      notAfter: time(validTo),
      revision: revisions.get(metadata.uid),
    });
  },
};

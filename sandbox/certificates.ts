import { createPrivateKey, createPublicKey, generateKeyPairSync, webcrypto } from "node:crypto";
import { isIP } from "node:net";
import * as x509 from "@peculiar/x509";

/** A certificate and its private key, both as PEM. */
export interface Identity {
  readonly cert: string;
  readonly key: string;
}

export interface CertificateRequest {
  readonly commonName?: string;
  readonly organization?: string;
  /** DNS names and IP addresses. */
  readonly hosts?: readonly string[];
  readonly isCA?: boolean;
  readonly usage?: "server" | "client";
  readonly seconds?: number;
  /** @default a new ECDSA key */
  readonly key?: string;
  /** @default self-signed */
  readonly issuer?: Identity;
}

export type KeyAlgorithm = "Ed25519" | "ECDSA" | "RSA";

const YEAR_SECONDS = 365 * 24 * 3600;
const WEB_ALGORITHMS: Record<string, (Algorithm & { hash?: string; namedCurve?: string }) | undefined> = {
  ed25519: { name: "Ed25519" },
  ec: { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" },
  rsa: { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" },
};

export function generateKey(algorithm: KeyAlgorithm = "ECDSA"): string {
  const generate = {
    Ed25519: () => generateKeyPairSync("ed25519"),
    ECDSA: () => generateKeyPairSync("ec", { namedCurve: "P-256" }),
    RSA: () => generateKeyPairSync("rsa", { modulusLength: 2048 }),
  };
  return generate[algorithm]().privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

/** An RSA key in PKCS #1, or an EC key in SEC 1, as kubeadm writes them. */
export function traditional(pem: string): string {
  const key = createPrivateKey(pem);
  return key.export({ type: key.asymmetricKeyType === "rsa" ? "pkcs1" : "sec1", format: "pem" }).toString();
}

export async function issue(request: CertificateRequest): Promise<Identity> {
  const { commonName, organization, hosts = [], isCA = false, usage, issuer } = request;
  const key = request.key ?? generateKey();
  const publicKey = new x509.PublicKey(createPublicKey(key).export({ type: "spki", format: "pem" }).toString());
  const subject = new x509.Name([
    ...(organization ? [{ O: [organization] }] : []),
    ...(commonName ? [{ CN: [commonName] }] : []),
  ]);
  const { digitalSignature, keyCertSign } = x509.KeyUsageFlags;
  const extensions: x509.Extension[] = [
    new x509.BasicConstraintsExtension(isCA, undefined, true),
    new x509.KeyUsagesExtension(isCA ? digitalSignature | keyCertSign : digitalSignature, true),
  ];
  if (usage) extensions.push(new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage[`${usage}Auth`]]));
  if (hosts.length > 0) {
    const names = hosts.map((value): x509.JsonGeneralName => ({ type: isIP(value) ? "ip" : "dns", value }));
    extensions.push(new x509.SubjectAlternativeNameExtension(names, !commonName));
  }
  const notBefore = new Date();
  const certificate = await x509.X509CertificateGenerator.create(
    {
      subject,
      issuer: issuer ? new x509.X509Certificate(issuer.cert).subjectName : subject,
      notBefore,
      notAfter: new Date(notBefore.getTime() + (request.seconds ?? 10 * YEAR_SECONDS) * 1000),
      publicKey,
      extensions,
      ...(await signer(issuer?.key ?? key)),
    },
    webcrypto as Crypto,
  );
  return { cert: `${certificate.toString("pem")}\n`, key };
}

async function signer(pem: string) {
  const key = createPrivateKey(pem);
  const signingAlgorithm = WEB_ALGORITHMS[key.asymmetricKeyType ?? ""];
  if (!signingAlgorithm) throw new Error(`The sandbox cannot sign with a key of type ${key.asymmetricKeyType}.`);
  const der = key.export({ type: "pkcs8", format: "der" });
  const signingKey = await webcrypto.subtle.importKey("pkcs8", der, signingAlgorithm, false, ["sign"]);
  return { signingAlgorithm, signingKey };
}

/** A client certificate that expires soon, signed with a CA of the tenant's. The CA's key goes no further than this file. */
import { createPrivateKey, webcrypto } from "node:crypto";
import type { Name } from "@peculiar/x509";
import * as field from "../../components/base/checks/fields";
import { show } from "../../components/base/checks/problems";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { secretNames, tenantId } from "../../components/base/kubernetes/names";
import { parseDuration, seconds } from "../../components/base/values/duration";
import { secretValue } from "../../components/live/cluster";
import type { LiveView } from "../../components/live/view";
import { CannotRun } from "../common/outcome";

export const usualTtl = "8h";
const longestTtl = "720h";

/** The server's clock may be behind this machine's. */
const skewSeconds = 300;

export const ttlProblem = (ttl: string): string | undefined =>
  field.duration(ttl) ??
  (parseDuration(ttl)! > seconds(longestTtl)
    ? `${show(ttl)} is too long for a credential that cannot be revoked. Give at most ${longestTtl}.`
    : undefined);

const ecdsa = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const algorithms = { ec: ecdsa, rsa: { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" }, ed25519: { name: "Ed25519" } };

/** How the keys of each CA's Secret begin, and the types of key that its reader takes. */
const authorities = {
  kubernetesCa: { prefix: "ca", types: "an RSA or P-256" },
  talosCa: { prefix: "tls", types: "an Ed25519, RSA or P-256" },
};

async function readAuthority(cluster: LiveView, tenant: ClusterRef, which: keyof typeof authorities) {
  const { X509Certificate } = await import("@peculiar/x509");
  const [name, { prefix, types }] = [secretNames(tenant)[which], authorities[which]];
  const secret = await cluster.get("Secret", tenant.namespace, name);
  try {
    const key = createPrivateKey(secretValue(secret, `${prefix}.key`)!);
    const der = key.export({ type: "pkcs8", format: "der" });
    const signingAlgorithm = algorithms[key.asymmetricKeyType as keyof typeof algorithms];
    const signingKey = await webcrypto.subtle.importKey("pkcs8", der, signingAlgorithm, false, ["sign"]);
    return { certificate: new X509Certificate(secretValue(secret, `${prefix}.crt`)!), signingAlgorithm, signingKey };
  } catch {
    // The cause is dropped, because a parser's message may quote the key.
    const lack = secret ? `has no CA with ${types} key` : "does not exist";
    throw new CannotRun(`Secret ${tenant.namespace}/${name} ${lack}. See: talos-fleet status ${tenantId(tenant)}`);
  }
}

/** The first three are PEM in base64, as config files hold them. */
export interface ClientCertificate {
  readonly ca: string;
  readonly crt: string;
  readonly key: string;
  /** Such as `2045-01-01T12:00:00Z`. */
  readonly expires: string;
}

const encoded = (pem: string) => Buffer.from(`${pem}\n`).toString("base64");

export async function issueCertificate(
  cluster: LiveView,
  tenant: ClusterRef,
  { ca, subject, ttl }: { readonly ca: keyof typeof authorities; readonly subject: Name; readonly ttl: string },
): Promise<ClientCertificate> {
  const x509 = await import("@peculiar/x509");
  const { certificate: authority, ...signer } = await readAuthority(cluster, tenant, ca);
  const now = Math.floor(Date.now() / 1000);
  const notAfter = new Date(Math.min(1000 * (now + seconds(ttl)), authority.notAfter.getTime()));
  const { publicKey, privateKey } = await webcrypto.subtle.generateKey(ecdsa, true, ["sign", "verify"]);
  const certificate = await x509.X509CertificateGenerator.create(
    {
      subject,
      issuer: authority.subjectName,
      notBefore: new Date(1000 * (now - skewSeconds)),
      notAfter,
      publicKey,
      extensions: [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        // Talos refuses a client whose certificate has any other use.
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth]),
      ],
      ...signer,
    },
    webcrypto as Crypto,
  );
  return {
    ca: encoded(authority.toString("pem")),
    crt: encoded(certificate.toString("pem")),
    key: encoded(x509.PemConverter.encode(await webcrypto.subtle.exportKey("pkcs8", privateKey), "PRIVATE KEY")),
    expires: notAfter.toISOString().replace(".000", ""),
  };
}

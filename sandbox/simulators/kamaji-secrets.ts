// The Secrets that hold a tenant's keys, and when Kamaji keeps one that it finds.
import { createHash, createPrivateKey, createPublicKey, generateKeyPair, X509Certificate } from "node:crypto";
import { promisify } from "node:util";
import { type Identity, issue, traditional } from "../certificates";
import { childOf, fromBase64, type Metadata, type Secret, secret } from "../kube/objects";
import type { Store } from "../kube/store";
import type { TenantControlPlane } from "./kamaji";

export type Values = Record<string, string>;

export const CHECKSUM = "kamaji.clastix.io/checksum";
/** Empty, it asks for new keys. Kamaji then sets it to the time. */
const ROTATE = "certs.kamaji.clastix.io/rotate";
const RENEW_MILLISECONDS = 24 * 3600 * 1000;

export const valuesOf = (source: Secret | undefined): Values =>
  Object.fromEntries(Object.entries(source?.data ?? {}).map(([key, value]) => [key, fromBase64(value)]));

export function checksumOf(values: Values): string {
  const ordered = Object.keys(values)
    .sort()
    .map((key) => values[key]);
  return createHash("md5").update(ordered.join("")).digest("hex");
}

/** Kamaji reads RSA keys in PKCS #1 and EC keys in SEC 1, and no other form. */
export const isReadableKey = (key: string): boolean => /^-----BEGIN (RSA|EC) PRIVATE KEY-----/.test(key.trimStart());

function passes(key: string, check: () => boolean): boolean {
  try {
    return isReadableKey(key) && check();
  } catch {
    // Kamaji, too, takes what it cannot parse to be invalid.
    return false;
  }
}

export const isValidPair = (cert = "", key = ""): boolean =>
  passes(key, () => {
    const parsed = new X509Certificate(cert);
    const now = Date.now();
    const current = Date.parse(parsed.validFrom) <= now && Date.parse(parsed.validTo) > now + RENEW_MILLISECONDS;
    return current && parsed.checkPrivateKey(createPrivateKey(key));
  });

/** One of a tenant's Secrets. */
export interface SecretRule {
  /** What follows the tenant's name in the Secret's. */
  readonly component: string;
  readonly finalizers?: string[];
  /** The values to keep of a Secret that exists, or undefined if they must be made anew. */
  keep(values: Values, annotations: Metadata["annotations"]): Values | undefined;
  generate(): Values | Promise<Values>;
}

/** Creates the Secret, takes it over, or gives it new values. */
export async function ensureSecret(plane: TenantControlPlane, store: Store, rule: SecretRule): Promise<Secret> {
  const { name, uid } = plane.metadata;
  const own = childOf(plane, `${name}-${rule.component}`);
  const live = store.get<Secret>("Secret", own.namespace, own.name);
  const { ownerReferences = [], annotations, labels } = live?.metadata ?? {};
  // Owners are told apart by kind and name, so a predecessor of the same name does not count.
  const others = ownerReferences.filter((owner) => owner.kind !== plane.kind || owner.name !== name);
  const controller = others.find((owner) => owner.controller);
  if (controller) throw new Error(`Secret ${own.name} is already owned by ${controller.kind} ${controller.name}.`);
  const metadata = {
    ...live?.metadata,
    ...own,
    ownerReferences: [...others, ...(own.ownerReferences ?? [])],
    finalizers: rule.finalizers ?? live?.metadata.finalizers,
  };

  const rotating = annotations?.[ROTATE] === "";
  const kept = live && !rotating && rule.keep(valuesOf(live), annotations);
  if (kept) {
    const owned = ownerReferences.some((owner) => owner.uid === uid);
    return store.patch(live, { ...(owned ? {} : { metadata }), data: secret(metadata, kept).data });
  }
  const values = await rule.generate();
  metadata.annotations = {
    ...annotations,
    [CHECKSUM]: checksumOf(values),
    ...(rotating && { [ROTATE]: new Date().toISOString().replace(/\.\d+/, "") }),
  };
  metadata.labels = {
    ...labels,
    "kamaji.clastix.io/project": "kamaji",
    "kamaji.clastix.io/name": name,
    "kamaji.clastix.io/component": rule.component,
  };
  const wanted = secret(metadata, values, live?.type);
  return live ? store.replace(wanted) : store.create(wanted);
}

/** Every pass looks at every Secret, and parsing keys is slow. */
export function onceForEach(check: (values: Values) => boolean): (values: Values) => boolean {
  const results = new Map<string, boolean>();
  return (values) => {
    const checksum = checksumOf(values);
    const result = results.get(checksum) ?? check(values);
    results.set(checksum, result);
    return result;
  };
}

export const identityOf = (values: Values, file: string): Identity => ({
  cert: values[`${file}.crt`] ?? "",
  key: values[`${file}.key`] ?? "",
});

/** @param files The names under which the pair is stored. The first counts, and the others are made equal to it. */
function authority(component: string, commonName: string, ...files: [string, ...string[]]): SecretRule {
  const stored = ({ cert, key }: Identity): Values =>
    Object.fromEntries(
      files.flatMap((file) => [
        [`${file}.crt`, cert],
        [`${file}.key`, key],
      ]),
    );
  const isValid = onceForEach((values) => isValidPair(values[`${files[0]}.crt`], values[`${files[0]}.key`]));
  return {
    component,
    keep: (values) => (isValid(values) ? stored(identityOf(values, files[0])) : undefined),
    async generate() {
      const { cert, key } = await issue({ commonName, isCA: true });
      return stored({ cert, key: traditional(key) });
    },
  };
}

const isAccountKey = onceForEach(({ "sa.pub": publicKey = "", "sa.key": key = "" }) =>
  passes(key, () => {
    const parsed = createPublicKey(publicKey);
    return parsed.asymmetricKeyType === "rsa" && parsed.equals(createPublicKey(key));
  }),
);

export const CA = authority("ca", "kubernetes", "ca", "tls");
export const FRONT_PROXY_CA = authority("front-proxy-ca-certificate", "front-proxy-ca", "front-proxy-ca");
export const ACCOUNT_KEY: SecretRule = {
  component: "sa-certificate",
  keep: (values) => (isAccountKey(values) ? values : undefined),
  async generate() {
    const { publicKey, privateKey } = await promisify(generateKeyPair)("rsa", {
      modulusLength: 2048,
      publicKeyEncoding: { type: "spki", format: "pem" },
      privateKeyEncoding: { type: "pkcs1", format: "pem" },
    });
    return { "sa.pub": publicKey, "sa.key": privateKey };
  },
};

/** A kubeconfig for a named user, or one that expires soon. */
import type { Name } from "@peculiar/x509";
import * as field from "../../components/base/checks/fields";
import { show } from "../../components/base/checks/problems";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import type { TenantKubeconfig } from "../../components/live/kubeconfig";
import type { LiveView } from "../../components/live/view";
import { checkOptions } from "../common/options";
import { issueCertificate, ttlProblem, usualTtl } from "./certificate";

export interface CredentialOptions {
  /** How long the credential lasts, such as `30m`. @default "8h" with `user`; otherwise Kamaji's own is given */
  readonly ttl?: string;
  /** The user's name inside the tenant. @default the administrator's, with that one's groups */
  readonly user?: string;
  /** The user's groups. */
  readonly group?: readonly string[];
}

const nameProblem = (name: string) =>
  field.oneLine(name) ??
  (name.length > 253 || name.trim() !== name
    ? `${show(name)} is not a usable name. Give up to 253 characters, with no space at either end.`
    : undefined);

export function checkCredential(options: CredentialOptions): void {
  const group = (names: readonly string[]) =>
    names.length > 0 && options.user === undefined
      ? "A group needs a user to be in it. Add --user NAME."
      : names.map(nameProblem).find(Boolean);
  checkOptions(options, { ttl: ttlProblem, user: nameProblem, group });
}

/** The kubeconfig with a new key and certificate in place of Kamaji's, and a sentence that says whose they are. */
export async function withCredential(
  cluster: LiveView,
  tenant: ClusterRef,
  kubeconfig: TenantKubeconfig,
  { ttl = usualTtl, user, group = [] }: CredentialOptions,
): Promise<{ kubeconfig: TenantKubeconfig; note: string }> {
  const x509 = await import("@peculiar/x509");
  const [admin] = kubeconfig.users;
  // Plain text would be read as the notation of names, in which quotes and # have a meaning.
  const subject: Name =
    user === undefined
      ? new x509.X509Certificate(Buffer.from(admin!.user["client-certificate-data"], "base64").toString()).subjectName
      : new x509.Name([
          ...[...new Set(group)].map((utf8String) => ({ O: [{ utf8String }] })),
          { CN: [{ utf8String: user }] },
        ]);

  const { crt, key, expires } = await issueCertificate(cluster, tenant, { ca: "kubernetesCa", subject, ttl });

  // Files for several users of one tenant can then be merged too.
  const name = user === undefined ? admin!.name : `${user}@${admin!.name}`;
  const credential = { "client-certificate-data": crt, "client-key-data": key };
  const groups = subject.getField("O");
  return {
    kubeconfig: {
      ...kubeconfig,
      users: [{ name, user: credential }],
      contexts: [{ name, context: { cluster: tenantId(tenant), user: name } }],
      "current-context": name,
    },
    note:
      `This credential is for ${subject.getField("CN").join()}${groups.length > 0 ? ` in ${groups.join(", ")}` : ""}, ` +
      `and expires at ${expires}.`,
  };
}

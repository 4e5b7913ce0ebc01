/** Whether what a new worker is given would let it join. Secrets are compared here and never quoted. */
import { X509Certificate } from "node:crypto";
import { loadAll } from "js-yaml";
import { type LiveObject, secretValue } from "../../components/live/cluster";
import { conditionOf } from "../../components/live/objects";
import { dig, digList, digText } from "../../components/base/values/data";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { secretNames } from "../../components/base/kubernetes/names";
import { expiry } from "./certificates";
import { broken, describeCommand, type Diagnosis, first, quoted, restoreRemedy } from "./diagnosis";
import type { Snapshot } from "../../cli/status/snapshot";

/** A parser's own message would quote the text. */
function documentsOf(text: string | undefined): unknown[] {
  try {
    return loadAll(text ?? "");
  } catch {
    return [];
  }
}

function certificateOf(base64: string | undefined): X509Certificate | undefined {
  try {
    return new X509Certificate(Buffer.from(base64 ?? "", "base64"));
  } catch {
    return undefined;
  }
}

export const machineConfigOf = (template: LiveObject | undefined): unknown =>
  documentsOf(digText(template, "spec", "template", "spec", "data")).find((document) => dig(document, "machine"));

/** Whether the bootstrap token has reached the tenant. For a tenant whose control plane is ours. */
export function diagnoseDelivery(snapshot: Snapshot, tenant: ClusterRef, cluster: LiveObject): Diagnosis | undefined {
  const { talos, bootstrapTokens } = secretNames(tenant);
  const pending = (message: string, remedy: string) =>
    snapshot.clock.pending(cluster.metadata.creationTimestamp, "token", message, remedy);
  const absent = [talos, bootstrapTokens].find((name) => snapshot.lacks("Secret", { ...tenant, name }));
  if (absent) return pending(`Secret ${tenant.namespace}/${absent} does not exist.`, restoreRemedy);
  if (snapshot.unread.has("ClusterResourceSet") || snapshot.unread.has("ClusterResourceSetBinding")) return undefined;
  const [set] = snapshot.of(tenant, "ClusterResourceSet");
  if (!set) return pending("The ClusterResourceSet that delivers the bootstrap token does not exist.", restoreRemedy);

  // The set reports success even for a payload that it skipped, so its binding is asked.
  const delivered = digList(snapshot.find("ClusterResourceSetBinding", tenant), "spec", "bindings")
    .flatMap((binding) => digList(binding, "resources"))
    .some((resource) => dig(resource, "name") === bootstrapTokens && dig(resource, "applied") === true);
  const applied = conditionOf(set, "ResourcesApplied");
  const failure = applied?.status === "False" ? applied : undefined;
  if (delivered && !failure) return undefined;
  return pending(`The bootstrap token has not reached the tenant${quoted(failure)}`, `See: ${describeCommand(set)}`);
}

const authorities = [
  { title: "Talos CA", section: "machine", secret: "talosCa" },
  { title: "Kubernetes CA", section: "cluster", secret: "kubernetesCa" },
] as const;

const restamp = "Raise the tenant's credentialsGeneration and run `talos-fleet up`, which replaces every worker.";

/** A renewed CA reaches workers only by a roll, which takes planning. */
const rollNoticeDays = 90;

/** Holds a pool's machine config against the tenant's live tokens and the calendar. */
export function diagnoseConfig(snapshot: Snapshot, tenant: ClusterRef, config: unknown): Diagnosis | undefined {
  if (!config) return undefined;
  const names = secretNames(tenant);
  const secret = (name: string) => snapshot.find("Secret", { ...tenant, name });
  const remedy = "Run `talos-fleet up` to finish a rotation, or `pulumi up --refresh` to undo an edit of the Secret.";
  const talosToken = secretValue(secret(names.talos), "token");
  if (talosToken !== undefined && talosToken !== digText(config, "machine", "token")) {
    return broken("token", `New workers get a Talos token that is not the one in Secret ${names.talos}.`, remedy);
  }
  const valid = documentsOf(secretValue(secret(names.bootstrapTokens), "objects.yaml"))
    .map((sent) => (key: string) => digText(sent, "stringData", key))
    .filter((field) => field("usage-bootstrap-authentication") === "true")
    .map((field) => `${field("token-id")}.${field("token-secret")}`);
  if (secret(names.bootstrapTokens) && !valid.includes(digText(config, "cluster", "token") ?? "")) {
    return broken(
      "token",
      "New workers get a bootstrap token that is revoked, or was never sent to the tenant.",
      remedy,
    );
  }
  return first(
    authorities.map(({ title, section }) => {
      const end = certificateOf(digText(config, section, "ca", "crt"))?.validTo ?? "";
      return expiry(
        snapshot.clock,
        `The workers' copy of the ${title}`,
        end,
        rollNoticeDays,
        `Wait for its renewal. ${restamp}`,
      );
    }),
  );
}

/** For a VM that runs and does not join. It reads the CAs' Secrets, which a healthy pool gives no cause to. */
export async function diagnoseTrust(
  snapshot: Snapshot,
  tenant: ClusterRef,
  config: unknown,
): Promise<Diagnosis | undefined> {
  if (!config) return undefined;
  for (const { title, section, secret } of authorities) {
    const found = await snapshot.fetch("Secret", { ...tenant, name: secretNames(tenant)[secret] });
    const [live, given] = [digText(found, "data", "tls.crt"), digText(config, section, "ca", "crt")].map(certificateOf);
    if (live && given && !live.publicKey.equals(given.publicKey)) {
      return broken("certificate", `The ${title} has a new key, which the pool's workers do not trust.`, restamp);
    }
  }
  const service = await snapshot.fetch("Service", tenant);
  const addresses = [dig(service, "spec", "clusterIP"), dig(service, "status", "loadBalancer", "ingress", 0, "ip")];
  const dialled = digText(config, "machine", "network", "extraHostEntries", 0, "ip");
  if (!service || !dialled || addresses.includes(dialled)) return undefined;
  return broken("control-plane", `The pool's workers dial ${dialled}, which is no longer the API's address.`, restamp);
}

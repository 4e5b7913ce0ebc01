/** Whether what a new worker is given would let it join. Secrets are compared here and never quoted. */
import { X509Certificate } from "node:crypto";
import type { Secret } from "kubernetes-types/core/v1";
import type { LiveObject } from "../../components/base/kubernetes/live-object";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { secretNames } from "../../components/base/kubernetes/names";
import { secretValue } from "../../components/live/cluster";
import { conditionOf } from "../../components/live/objects";
import { expiry } from "./certificates";
import { broken, describeCommand, type StatusFinding, first, quoted, restoreRemedy } from "./diagnosis";
import type { Inspection } from "./inspection";
import { documentsOf, type WorkerConfig } from "./worker-config";

/** Undefined if it is absent or is no certificate, which leaves nothing to compare. */
export function certificateOf(base64: string | undefined): X509Certificate | undefined {
  try {
    return new X509Certificate(Buffer.from(base64 ?? "", "base64"));
  } catch {
    return undefined;
  }
}

/** Whether the bootstrap token has reached the tenant. For a tenant whose control plane is ours. */
export function diagnoseDelivery(
  { view, clock }: Inspection,
  tenant: ClusterRef,
  cluster: LiveObject,
): StatusFinding | undefined {
  const { talos, bootstrapTokens } = secretNames(tenant);
  const pending = (message: string, remedy: string) =>
    clock.pending(cluster.metadata.creationTimestamp, "token", message, remedy);
  const absent = [talos, bootstrapTokens].find((name) => view.lacks("Secret", { ...tenant, name }));
  if (absent) return pending(`Secret ${tenant.namespace}/${absent} does not exist.`, restoreRemedy);
  if (view.unread.has("ClusterResourceSet") || view.unread.has("ClusterResourceSetBinding")) return undefined;
  const [set] = view.of(tenant, "ClusterResourceSet");
  if (!set) return pending("The ClusterResourceSet that delivers the bootstrap token does not exist.", restoreRemedy);

  // The set reports success even for a payload that it skipped, so its binding is asked.
  const delivered = view
    .find("ClusterResourceSetBinding", tenant)
    ?.spec?.bindings?.flatMap((binding) => binding.resources ?? [])
    .some(({ name, applied }) => name === bootstrapTokens && applied);
  const applied = conditionOf(set, "ResourcesApplied");
  const failure = applied?.status === "False" ? applied : undefined;
  if (delivered && !failure) return undefined;
  return pending(`The bootstrap token has not reached the tenant${quoted(failure)}`, `See: ${describeCommand(set)}`);
}

export const authorities = [
  { title: "Talos CA", secret: "talosCa" },
  { title: "Kubernetes CA", secret: "kubernetesCa" },
] as const;

export const newCredentials =
  "Raise the tenant's credentialsGeneration and run `talos-fleet up`, which replaces every worker.";

/** A renewed CA reaches workers only by a roll, which takes planning. */
export const rollNoticeDays = 90;

/** Compares a pool's tokens with the tenant's live ones, and checks when its copies of the CAs expire. */
export function diagnoseConfig(
  { view, clock }: Inspection,
  tenant: ClusterRef,
  config: WorkerConfig | undefined,
): StatusFinding | undefined {
  if (!config) return undefined;
  const names = secretNames(tenant);
  const secret = (name: string) => view.find("Secret", { ...tenant, name });
  const remedy = "Run `talos-fleet up` to finish a rotation, or `pulumi up --refresh` to undo an edit of the Secret.";
  const talosToken = secretValue(secret(names.talos), "token");
  if (talosToken !== undefined && talosToken !== config.talosToken) {
    return broken("token", `New workers get a Talos token that is not the one in Secret ${names.talos}.`, remedy);
  }
  const valid = (documentsOf(secretValue(secret(names.bootstrapTokens), "objects.yaml")) as (Secret | null)[])
    .map((sent) => (key: string) => sent?.stringData?.[key])
    .filter((field) => field("usage-bootstrap-authentication") === "true")
    .map((field) => `${field("token-id")}.${field("token-secret")}`);
  if (secret(names.bootstrapTokens) && !valid.includes(config.bootstrapToken ?? "")) {
    return broken(
      "token",
      "New workers get a bootstrap token that is revoked, or was never sent to the tenant.",
      remedy,
    );
  }
  return first(
    authorities.map(({ title, secret }) => {
      const end = certificateOf(config[secret])?.validTo ?? "";
      return expiry(
        clock,
        `The workers' copy of the ${title}`,
        end,
        rollNoticeDays,
        `Wait for its renewal. ${newCredentials}`,
      );
    }),
  );
}

/** For a VM that runs and does not join. It reads the CAs' Secrets, which a healthy pool gives no cause to. */
export async function diagnoseTrust(
  { view }: Inspection,
  tenant: ClusterRef,
  config: WorkerConfig | undefined,
): Promise<StatusFinding | undefined> {
  if (!config) return undefined;
  for (const { title, secret } of authorities) {
    const found = await view.attemptGet("Secret", { ...tenant, name: secretNames(tenant)[secret] });
    const [live, given] = [found?.data?.["tls.crt"], config[secret]].map(certificateOf);
    if (live && given && !live.publicKey.equals(given.publicKey)) {
      return broken(
        "certificate",
        `The ${title} has a new key, which the pool's workers do not trust.`,
        newCredentials,
      );
    }
  }
  const service = await view.attemptGet("Service", tenant);
  const addresses = [service?.spec?.clusterIP, service?.status?.loadBalancer?.ingress?.[0]?.ip];
  const dialled = config.apiAddress;
  if (!service || !dialled || addresses.includes(dialled)) return undefined;
  return broken(
    "control-plane",
    `The pool's workers dial ${dialled}, which is no longer the API's address.`,
    newCredentials,
  );
}

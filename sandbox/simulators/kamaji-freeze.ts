// The webhook that Kamaji puts inside a tenant while its data is copied, and that refuses every write it is asked about.
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import { issue } from "../certificates";
import { listenOnLoopback } from "../cluster/ports";
import { type Client, ignoring } from "../kube/client";
import { toBase64 } from "../kube/objects";

const FREEZE = {
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: "ValidatingWebhookConfiguration",
  metadata: { name: "kamaji-freeze" },
};

async function startWebhook(): Promise<{ url: string; caBundle: string }> {
  const ca = await issue({ commonName: "kamaji", isCA: true });
  const serving = await issue({ commonName: "kamaji-webhook", hosts: ["127.0.0.1"], usage: "server", issuer: ca });
  const server = createServer(serving, (incoming, response) => {
    const refuse = (review: unknown) => {
      const { apiVersion, kind, request } = review as { apiVersion: string; kind: string; request: { uid: string } };
      const status = { code: 500, message: "the control plane is in freezing mode while its data is migrated" };
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed: false, status } }));
    };
    json(incoming)
      .then(refuse)
      .catch(() => response.destroy());
  });
  return { url: `https://127.0.0.1:${await listenOnLoopback(server)}/migrate`, caBundle: toBase64(ca.cert) };
}

let webhook: ReturnType<typeof startWebhook> | undefined;
/** What each API server was last told. */
const frozen = new WeakMap<Client, boolean>();

/** Writes in `kube-system`, and updates of Nodes' leases, pass even while the tenant is frozen. */
export async function setFrozen(tenant: Client, wanted: boolean): Promise<void> {
  if (frozen.get(tenant) === wanted) return;
  if (wanted) {
    const clientConfig = await (webhook ??= startWebhook());
    const hook = (name: string, operations: string[], scope: string, operator: string, values: string[]) => ({
      name: `${name}.migrate.kamaji.clastix.io`,
      clientConfig,
      rules: [{ operations, apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], scope }],
      namespaceSelector: { matchExpressions: [{ key: "kubernetes.io/metadata.name", operator, values }] },
      sideEffects: "NoneOnDryRun",
      admissionReviewVersions: ["v1"],
    });
    const webhooks = [
      hook("leases", ["CREATE", "DELETE"], "Namespaced", "In", ["kube-node-lease"]),
      hook("catchall", ["*"], "*", "NotIn", ["kube-system", "kube-node-lease"]),
    ];
    await tenant.create({ ...FREEZE, webhooks }).catch(ignoring(409));
  } else {
    await tenant.remove(FREEZE);
  }
  frozen.set(tenant, wanted);
}

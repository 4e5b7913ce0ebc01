import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { issue, type Identity } from "../certificates";
import type { Client } from "../kube/client";
import { readManifests } from "../kube/manifests";
import { toBase64, type KubeObject } from "../kube/objects";
import { layout } from "../paths";
import type { Settings } from "../settings";
import { programPath } from "../tools";
import { Daemon } from "./daemon";
import { installDefinitions, isDefinition, type Definition } from "./definitions";
import { freePort } from "./ports";

interface WebhookConfiguration extends KubeObject {
  webhooks: { clientConfig: { service: { path: string } } }[];
}

const isWebhookConfiguration = (object: KubeObject): object is WebhookConfiguration => "webhooks" in object;

/** Runs the real Cluster API manager, where it is installed, and returns the CRDs that came with it. */
export async function startClusterApi(settings: Settings, admin: Client, ca: Identity): Promise<Definition[]> {
  if (!settings.tools.clusterApiManifests) return [];
  const files = layout(settings.dir);
  const certificates = join(files.run, "cluster-api");
  const serving = await issue({ commonName: "cluster-api", hosts: ["127.0.0.1"], usage: "server", issuer: ca });
  mkdirSync(certificates);
  writeFileSync(join(certificates, "tls.crt"), serving.cert);
  writeFileSync(join(certificates, "tls.key"), serving.key, { mode: 0o600 });

  const webhookPort = await freePort();
  const health = `127.0.0.1:${await freePort()}`;
  const clientConfig = (path: string) => ({
    url: `https://127.0.0.1:${webhookPort}${path}`,
    caBundle: toBase64(ca.cert),
  });
  const conversion = {
    strategy: "Webhook",
    webhook: { conversionReviewVersions: ["v1"], clientConfig: clientConfig("/convert") },
  };
  const manifests = readManifests(settings.tools.clusterApiManifests);
  const definitions = manifests
    .filter(isDefinition)
    // The largest schema by far, of a feature that the manager leaves off.
    .filter((crd) => crd.spec.names.kind !== "ClusterClass")
    .map((crd) => ({ ...crd, spec: { ...crd.spec, conversion } }));
  await installDefinitions(admin, definitions);
  for (const configuration of manifests.filter(isWebhookConfiguration)) {
    const webhooks = configuration.webhooks.map((hook) => ({
      ...hook,
      clientConfig: clientConfig(hook.clientConfig.service.path),
      // The most that is allowed. A write fails if a busy machine keeps the manager from answering in time.
      timeoutSeconds: 30,
    }));
    await admin.create({ ...configuration, webhooks });
  }

  await new Daemon({
    program: programPath(settings.tools, "cluster-api-manager"),
    log: join(files.logs, "cluster-api.log"),
    ready: () =>
      fetch(`http://${health}/readyz`).then(
        (response) => response.ok,
        () => false,
      ),
    flags: {
      kubeconfig: files.kubeconfig,
      "webhook-port": webhookPort,
      "webhook-cert-dir": certificates,
      "health-addr": health,
      "diagnostics-address": 0,
      // The limit of one reconcile a second for each object would add up to many seconds for each worker.
      "feature-gates": "ReconcilerRateLimiting=false",
      "skip-crd-migration-phases": "StorageVersionMigration,CleanupManagedFields",
    },
  }).start();
  return definitions;
}

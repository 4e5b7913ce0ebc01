/** What Cozystack v1.6.2 does for the HelmReleases of tenants. */
import { once } from "node:events";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { issue } from "../certificates";
import type { Client } from "../kube/client";
import { type Manifest, toBase64 } from "../kube/objects";
import type { Simulator } from "./loop";

const BUNDLE = "cozystack-kubernetes-application-kubevirt-kubernetes-";

/** The addons of packages/core/platform/sources/kubernetes-application.yaml. */
const BUNDLED_CHARTS = [
  ...["cert-manager", "cert-manager-crds", "cilium", "coredns", "fluxcd", "fluxcd-operator", "gateway-api-crds"],
  ...["gpu-operator", "hami", "ingress-nginx", "kubevirt-csi-node", "metrics-server", "monitoring-agents", "ouroboros"],
  ...["prometheus-operator-crds", "velero", "vertical-pod-autoscaler", "vertical-pod-autoscaler-crds"],
  ...["victoria-metrics-operator", "volumesnapshot-crd"],
];

/** The chart behind a `chartRef`, if Cozystack publishes an ExternalArtifact of that name. */
export function bundledChart(reference?: { kind?: string; name: string; namespace?: string }): string | undefined {
  if (reference?.kind !== "ExternalArtifact" || reference.namespace !== "cozy-system") return undefined;
  return BUNDLED_CHARTS.find((chart) => reference.name === BUNDLE + chart);
}

const SHARD_LABEL = "sharding.fluxcd.io/key";
const SHARD = "shard0";

/** Relabels a HelmRelease as it is created, in a namespace that has been given its shard. */
async function startWebhook(client: Client, placed: ReadonlySet<string>): Promise<void> {
  const ca = await issue({ commonName: "flux-shard-operator", isCA: true });
  const identity = await issue({ commonName: "webhook", hosts: ["127.0.0.1"], usage: "server", issuer: ca });
  const relabel = [{ op: "add", path: `/metadata/labels/${SHARD_LABEL.replace("/", "~1")}`, value: SHARD }];
  const server = createServer(identity, (incoming, outgoing) => {
    const answer = async () => {
      const { request, ...review } = (await json(incoming)) as { request: { uid: string; namespace: string } };
      const patch = placed.has(request.namespace) && {
        patchType: "JSONPatch",
        patch: toBase64(JSON.stringify(relabel)),
      };
      outgoing.setHeader("content-type", "application/json");
      outgoing.end(JSON.stringify({ ...review, response: { uid: request.uid, allowed: true, ...patch } }));
    };
    answer().catch(() => outgoing.destroy());
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await client.create<Manifest>({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "MutatingWebhookConfiguration",
    metadata: { name: "flux-shard-operator" },
    webhooks: [
      {
        name: "flux-shard.cozystack.io",
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        failurePolicy: "Ignore",
        clientConfig: { url, caBundle: toBase64(ca.cert) },
        objectSelector: { matchLabels: { [SHARD_LABEL]: "tenants" } },
        rules: [
          {
            operations: ["CREATE"],
            apiGroups: ["helm.toolkit.fluxcd.io"],
            apiVersions: ["v2"],
            resources: ["helmreleases"],
          },
        ],
      },
    ],
  });
}

/** The flux-shard-operator, with one shard. It keeps the sharding label of every HelmRelease in a `tenant-` namespace. */
export function fluxShards(): Simulator {
  const placed = new Set<string>();
  let webhook: Promise<void> | undefined;
  return {
    kind: "HelmRelease",
    async reconcile(release, { store }) {
      const { namespace = "", labels = {} } = release.metadata;
      if (!namespace.startsWith("tenant-") || !(SHARD_LABEL in labels)) return;
      placed.add(namespace);
      await store.patch(release, { metadata: { labels: { [SHARD_LABEL]: SHARD } } });
      await (webhook ??= startWebhook(store.client, placed));
    },
  };
}

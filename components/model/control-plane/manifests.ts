import type { Volume } from "kubernetes-types/core/v1";
import type { TemplateMetadata } from "../../base/kubernetes/common";
import { exactly } from "../../base/kubernetes/exact";
import type { ControlPlaneNetwork } from "../../base/kubernetes/groups/control-plane";
import type { Named } from "../../base/kubernetes/kinds";
import { type Manifest, manifest } from "../../base/kubernetes/manifest";
import { inClusterKubeconfigKey, keys, ports, serviceNames, tenantLabels } from "../../base/kubernetes/names";
import { shortHash } from "../../base/values/canonical";
import { definedEntries, unlessEmpty } from "../../base/values/data";
import { minorOf, parseVersion } from "../../base/values/version";
import { whileAwake } from "../cluster/hibernation";
import { redirectImage, redirectRegistry } from "../platform/air-gap";
import { substrateOf } from "../substrate";
import { exposureManifests, passthrough } from "./exposure";
import { authentication } from "./oidc/manifests";
import { disruptionBudget, podSelector, schedulingFields } from "./placement";
import { type ControlPlane, hostBeyondKamaji, ingressHost } from "./resolve";
import { containerResources } from "./resources";
import { signerContainer, signerVolumes } from "./signer";

/** Kamaji derives `v0.<minor>.0`, but no such image was published for these. */
const konnectivityPins: Readonly<Record<string, string>> = { "v1.35": "v0.34.0" };

/** Where Kamaji takes its images from unless it is told otherwise. */
const kamajiRegistry = "registry.k8s.io";
const konnectivityRepository = (part: "server" | "agent") => `${kamajiRegistry}/kas-network-proxy/proxy-${part}`;

/** The images that Kamaji adds by itself, as they are published. No object of ours names them in full. */
export function kamajiImages({ cluster: { version } }: ControlPlane): string[] {
  const tag = konnectivityPins[minorOf(version)] ?? `v0.${parseVersion(version)?.minor}.0`;
  return [
    ...["apiserver", "controller-manager", "scheduler"].map((part) => `${kamajiRegistry}/kube-${part}:${version}`),
    ...(["server", "agent"] as const).map((part) => `${konnectivityRepository(part)}:${tag}`),
  ];
}

const metadata = ({ cluster }: ControlPlane) => ({
  name: cluster.name,
  namespace: cluster.namespace,
  labels: tenantLabels(cluster),
});

export function clusterManifest(controlPlane: ControlPlane): Manifest<Named<"Cluster">> {
  const { cluster } = controlPlane;
  const { name, namespace, network, platform } = cluster;
  const api = platform.clusterApi;
  return manifest(api.kinds.Cluster, metadata(controlPlane), {
    spec: {
      clusterNetwork: { pods: { cidrBlocks: [network.pods] }, services: { cidrBlocks: [network.services] } },
      controlPlaneRef: api.reference(platform.kamaji.kind, name, namespace),
      infrastructureRef: api.reference(substrateOf(cluster).clusterKind, name, namespace),
    },
  });
}

function network(controlPlane: ControlPlane): ControlPlaneNetwork {
  const { cluster, exposure } = controlPlane;
  const host = ingressHost(controlPlane);
  const names = [...serviceNames(cluster), controlPlane.host, ...exposure.extraNames];
  return exactly<ControlPlaneNetwork>()({
    serviceType: substrateOf(cluster).serviceType,
    // Kamaji adds the Service's address and its Ingress's host itself.
    certSANs: [...new Set(names)].flatMap((name) => (name && name !== host ? [name] : [])),
    loadBalancerConfig: exposure.workerRanges && { loadBalancerSourceRanges: exposure.workerRanges },
    // Talos looks for trustd on the host of the API endpoint.
    additionalServicePorts: [{ name: "talos-trustd", protocol: "TCP", port: ports.trustd, targetPort: ports.trustd }],
    ingress: host
      ? {
          // Without the port, kubeconfigs would name 6443.
          hostname: `${host}:${ports.public}`,
          className: cluster.platform.ingressClass || undefined,
          extraAnnotations: passthrough,
        }
      : undefined,
  });
}

/** The signer reads its token once, and the API server its audit policy, so a new one must restart the pods. */
function podMetadata({ cluster, audit }: ControlPlane): TemplateMetadata | undefined {
  const { talosGeneration } = cluster.tokens;
  const labels = unlessEmpty(cluster.platform.profile.controlPlanePodLabels);
  const annotations = unlessEmpty(
    definedEntries({
      "talos-fleet/talos-token": talosGeneration > 1 ? String(talosGeneration) : undefined,
      "talos-fleet/audit-policy": audit && shortHash(audit),
    }),
  );
  return (labels ?? annotations) && { labels, annotations };
}

export function kamajiManifest(controlPlane: ControlPlane): Manifest<Named<"KamajiControlPlane">> {
  const { cluster, settings, flags, attachments } = controlPlane;
  const { platform } = cluster;
  const { replicas, apiServer, controllerManager, scheduler, konnectivity } = settings.controlPlane;
  const oidc = authentication(cluster, settings.oidc);
  const pin = konnectivityPins[minorOf(cluster.version)];
  const { airGap } = platform;
  const konnectivityImage = (part: "server" | "agent") => airGap && redirectImage(airGap, konnectivityRepository(part));
  const base = metadata(controlPlane);
  return manifest(
    platform.kamaji.kind,
    {
      ...base,
      labels: { ...base.labels, "cluster.x-k8s.io/role": "control-plane" },
      annotations: definedEntries({
        "kamaji.clastix.io/kubeconfig-secret-key": inClusterKubeconfigKey,
        [keys.hibernated]: cluster.hibernated ? "true" : undefined,
        [keys.publicHost]: hostBeyondKamaji(controlPlane),
      }),
    },
    {
      spec: {
        version: cluster.version,
        registry: airGap && redirectRegistry(airGap, kamajiRegistry),
        replicas: whileAwake(cluster, replicas),
        dataStoreName: controlPlane.dataStore,
        dataStoreSchema: controlPlane.dataStoreSchema,
        dataStoreUsername: controlPlane.dataStoreUsername,
        apiServer: {
          resources: containerResources(apiServer, platform),
          extraArgs: unlessEmpty(flags.apiServer),
          extraVolumeMounts: unlessEmpty([
            // The provider's rewrite of the object drops `readOnly: false`.
            ...apiServer.extraVolumeMounts.map((mount) => ({ ...mount, readOnly: mount.readOnly || undefined })),
            ...oidc.mounts,
            ...attachments.map(({ volume, directory }) => ({
              name: volume.name,
              mountPath: directory,
              readOnly: true,
            })),
          ]),
        },
        controllerManager: {
          resources: containerResources(controllerManager, platform),
          extraArgs: unlessEmpty(flags.controllerManager),
        },
        scheduler: { resources: containerResources(scheduler, platform), extraArgs: unlessEmpty(flags.scheduler) },
        addons: {
          konnectivity: {
            server: {
              port: ports.konnectivity,
              image: konnectivityImage("server"),
              version: pin,
              resources: containerResources(konnectivity.server, platform),
            },
            agent: pin || airGap ? { image: konnectivityImage("agent"), version: pin } : undefined,
          },
        },
        // Workers' host names do not resolve.
        kubelet: { cgroupfs: "systemd", preferredAddressTypes: ["InternalIP", "ExternalIP"] },
        network: network(controlPlane),
        deployment: {
          ...schedulingFields(cluster, controlPlane.placement),
          podAdditionalMetadata: podMetadata(controlPlane),
          extraVolumes: [
            ...signerVolumes(cluster),
            ...apiServer.extraVolumes.map((volume): Volume => volume),
            ...oidc.volumes,
            ...attachments.map(({ volume }) => volume),
          ],
          extraContainers: [signerContainer(cluster, redirectImage(airGap, controlPlane.images.talosCsrSigner))],
        },
      },
    },
  );
}

/** The objects that select the control plane's pods or lead to them, and that the pods do not wait for. */
export function surroundingManifests(controlPlane: ControlPlane): Manifest[] {
  const { cluster, settings, placement, exposure, host } = controlPlane;
  const monitors = cluster.platform.profile.monitors(metadata(controlPlane), {
    type: "control-plane",
    replicas: whileAwake(cluster, settings.controlPlane.replicas),
    minReplicas: whileAwake(cluster, 1),
    selector: podSelector(cluster),
  });
  return [...monitors, ...disruptionBudget(cluster, placement), ...exposureManifests(cluster, exposure, host)];
}

import { authentication } from "./oidc/manifests";
import { redirectImage, redirectRegistry } from "../platform/air-gap";
import { substrateOf } from "../substrate";
import { type Data, unlessEmpty } from "../../base/values/data";
import { type Manifest, manifest } from "../../base/kubernetes/manifest";
import { inClusterKubeconfigKey, ports, serviceNames, tenantLabels } from "../../base/kubernetes/names";
import { minorOf, parseVersion } from "../../base/values/version";
import type { ControlPlane } from "./resolve";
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

export function clusterManifest(controlPlane: ControlPlane): Manifest {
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

function network({ cluster, host }: ControlPlane): Data {
  return {
    serviceType: substrateOf(cluster).serviceType,
    // Kamaji adds the Service's address and the host itself.
    certSANs: serviceNames(cluster),
    // Talos looks for trustd on the host of the API endpoint.
    additionalServicePorts: [{ name: "talos-trustd", protocol: "TCP", port: ports.trustd, targetPort: ports.trustd }],
    ingress: host && {
      // Without the port, kubeconfigs would name 6443.
      hostname: `${host}:443`,
      className: cluster.platform.ingressClass || undefined,
      extraAnnotations: { "nginx.ingress.kubernetes.io/ssl-passthrough": "true" },
    },
  };
}

/** The signer reads its token once, so a new one must restart the pods. */
function podMetadata({ cluster }: ControlPlane): Data | undefined {
  const { talosGeneration } = cluster.tokens;
  const labels = unlessEmpty(cluster.platform.profile.controlPlanePodLabels);
  const annotations = talosGeneration > 1 ? { "talos-fleet/talos-token": String(talosGeneration) } : undefined;
  return (labels ?? annotations) && { labels, annotations };
}

export function kamajiManifest(controlPlane: ControlPlane): Manifest {
  const { cluster, settings } = controlPlane;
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
      annotations: { "kamaji.clastix.io/kubeconfig-secret-key": inClusterKubeconfigKey },
    },
    {
      spec: {
        version: cluster.version,
        registry: airGap && redirectRegistry(airGap, kamajiRegistry),
        replicas,
        dataStoreName: controlPlane.dataStore,
        dataStoreSchema: controlPlane.dataStoreSchema,
        dataStoreUsername: controlPlane.dataStoreUsername,
        apiServer: {
          resources: containerResources(apiServer, platform),
          extraArgs: unlessEmpty([...apiServer.extraArgs, ...oidc.args]),
          extraVolumeMounts: unlessEmpty([
            // The provider's rewrite of the object drops `readOnly: false`.
            ...apiServer.extraVolumeMounts.map((mount) => ({ ...mount, readOnly: mount.readOnly || undefined })),
            ...oidc.mounts,
          ]),
        },
        controllerManager: { resources: containerResources(controllerManager, platform) },
        scheduler: { resources: containerResources(scheduler, platform) },
        addons: {
          konnectivity: {
            server: {
              port: ports.konnectivity,
              image: konnectivityImage("server"),
              version: pin,
              resources: containerResources(konnectivity.server, platform),
            },
            agent: (pin ?? airGap) && { image: konnectivityImage("agent"), version: pin },
          },
        },
        // Workers' host names do not resolve.
        kubelet: { cgroupfs: "systemd", preferredAddressTypes: ["InternalIP", "ExternalIP"] },
        network: network(controlPlane),
        deployment: {
          podAdditionalMetadata: podMetadata(controlPlane),
          extraVolumes: [...signerVolumes(cluster), ...apiServer.extraVolumes, ...oidc.volumes],
          extraContainers: [signerContainer(cluster, redirectImage(airGap, controlPlane.images.talosCsrSigner))],
        },
      },
    },
  );
}

export function controlPlaneMonitors(controlPlane: ControlPlane): Manifest[] {
  const { cluster, settings } = controlPlane;
  return cluster.platform.profile.monitors(metadata(controlPlane), {
    type: "control-plane",
    replicas: settings.controlPlane.replicas,
    minReplicas: 1,
    selector: { "kamaji.clastix.io/component": "deployment", "kamaji.clastix.io/name": cluster.name },
  });
}

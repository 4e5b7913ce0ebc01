/** Fleets' parts for the generic profile, Proxmox and the air gap. */
import { loadAll } from "js-yaml";
import { deepMerge } from "../../../../components/base/values/data";
import { fleetOf, only } from "../../../support/fleets";

export const generic = { profile: "generic", dataStore: "default" };

export const airGap = {
  registry: "registry.example.test:5000/mirror",
  imageFactoryURL: "https://factory.example.test",
};

const on = (...names) => Object.fromEntries(names.map((name) => [name, { enabled: true }]));

/** Every addon that works on both profiles. */
export const portableAddons = on(
  "gatewayAPI",
  "certManager",
  "ingressNginx",
  "ouroboros",
  "gpuOperator",
  "hami",
  "velero",
  "fluxcd",
);

export const proxmoxPool = (more = {}) =>
  deepMerge(
    { resources: { cpu: 2, memory: "4Gi" }, proxmox: { templateTags: ["talos"], network: { bridge: "vmbr0" } } },
    more,
  );

/** The keys of a tenant on Proxmox with the one pool `md0`. */
export const proxmoxTenant = (more = {}, pool = {}) =>
  deepMerge(
    {
      substrate: "proxmox",
      proxmox: {
        ipv4Config: { addresses: ["10.0.0.10-10.0.0.50"], gateway: "10.0.0.1" },
        dnsServers: ["10.0.0.2"],
        ccm: { credentialsSecretName: "pve-ccm" },
        csi: { credentialsSecretName: "pve-csi", storageClasses: [{ name: "fast", storage: "local-zfs" }] },
      },
      nodeGroups: { md0: proxmoxPool(pool) },
    },
    more,
  );

/** Every addon that a profile and a substrate can run together. */
export const everyAddon = (profile, substrate) => ({
  ...portableAddons,
  ...(substrate === "proxmox" && { ingressNginx: { enabled: true, exposeMethod: "LoadBalancer" } }),
  ...(substrate === "kubevirt" && profile === "cozystack" && on("monitoringAgents")),
});

/** Each profile on each API version and substrate. `fleet` takes more keys for its pool `md0`, tenant and platform. */
export const combinations = ["cozystack", "generic"].flatMap((profile) =>
  ["v1beta1", "v1beta2"].flatMap((clusterApiVersion) =>
    ["kubevirt", "proxmox"].map((substrate) => ({
      title: `${profile}, ${clusterApiVersion} and ${substrate}`,
      profile,
      clusterApiVersion,
      substrate,
      fleet: ({ pool = {}, tenant = {}, platform = {} } = {}) =>
        fleetOf(
          substrate === "proxmox" ? proxmoxTenant(tenant, pool) : deepMerge({ nodeGroups: { md0: pool } }, tenant),
          {
            platform: { profile, clusterApiVersion, ...platform },
            catalog: {},
          },
        ),
    })),
  ),
);

/** The objects that the storage set of the tenant `acme` applies inside it. */
export const storageInside = (objects) => loadAll(only(objects, "ConfigMap", "acme-storage").data["objects.yaml"]);

/** The documents of the only machine config. */
export const machineConfig = (objects) => loadAll(only(objects, "TalosConfigTemplate").spec.template.spec.data);

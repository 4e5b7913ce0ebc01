/**
 * Every input, with what an edit of it does and a value that shows it. The table in docs/reference/what-replaces-workers.md is
 * made from these rows: after adding one, run `UPDATE_DOCS=1 npx mocha tests/docs/what-replaces-workers.test.ts`.
 */
import { rootCertificates } from "node:tls";
import { templateNames } from "../../../../components/model/pool/templates";
import { golden, goldenNamed, otherSchematicID, resolved, schematicID } from "../../../support/fleets";
import { baseFleet } from "./edits";

/**
 * @param given What the fleet must have beforehand. Under `since`, what a later `up` then changed, and under `along`,
 * what must change in the same edit.
 */
const rowOf =
  (effect) =>
  (keys, value, note = "", { since, along, ...given } = {}) => ({ keys, effect, value, note, given, since, along });

const [yes, no, stamped, refused, newTenant] = ["**Yes**", "No", "New pools", "Refused", "**New tenant**"].map(rowOf);

const url = "https://other.example.test";
const repository = "registry.example.test/installer";
const image = `registry.example.test/image@sha256:${"a".repeat(64)}`;
const ca = "-----BEGIN CERTIFICATE-----\nQUJD\n-----END CERTIFICATE-----\n";
const mirror = () => ({ "docker.io": { endpoints: ["https://mirror.example.test"] } });
const authentication = (name) => `kind: AuthenticationConfiguration\njwt: [{issuer: {url: "https://${name}.test"}}]\n`;

const imports = { "pool.osImage": { factory: {} } };
const sized = { "pool.resources": { cpu: 2, memory: "8Gi" } };
const otherGolden = { "catalog.images.4": golden("v1.13.6", { schematicID: otherSchematicID }) };
const revised = { "catalog.images.4": golden("v1.13.6", { revision: 2 }) };
const mirrors = {
  "platform.registries.mirrors": mirror(),
  "platform.registries.config": { "mirror.example.test": {} },
};
const proxied = { "platform.proxy.https": "http://other.example.test" };
const login = { secretName: "login" };
const ownMirrors = { "tenant.talos.registryMirrors": mirror() };
const poolMirrors = { "pool.talos.registryMirrors": mirror() };
const airGap = {
  "platform.airGap": { registry: "registry.example.test", imageFactoryURL: "https://files.example.test" },
};
const spread = {
  "platform.topologySpreadConstraints": [{ maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "DoNotSchedule" }],
};
const rings = { "platform.rings": [{ name: "first" }] };
const calendar = { windows: [{ start: "00:00", end: "24:00" }], freezes: [{ from: "2020-01-01", to: "2020-01-03" }] };
const maintenance = { "platform.maintenance": calendar, "tenant.maintenance": calendar };
const ownType = { "platform.instanceTypes": { own: { cpu: 2, memory: "8Gi" } }, "pool.instanceType": "own" };
const schematic = { "catalog.images[]": { version: "v1.13.7", schematic: {} } };
const withMeta = { "catalog.images[]": { version: "v1.13.7", schematic: { meta: [{ key: 10, value: "a" }] } } };
const addons = { "tenant.addons": { gpuOperator: { enabled: true }, ingressNginx: { enabled: true } } };
const charts = {
  "platform.addons": { custom: { own: { repository: "oci://registry.example.test/charts", version: "1.0.0" } } },
  "tenant.addons.custom": { own: {} },
};
const oidc = {
  "platform.oidc": { rootHost: "example.test" },
  "tenant.oidc": { mode: "System", users: [{ email: "a@example.test", role: "view" }] },
};
const issuer = (customConfig) => ({ "tenant.oidc": { mode: "CustomConfig", customConfig } });
const items = () => [{ key: "a", path: "a" }];
const volume = (source) => ({
  "tenant.controlPlane.apiServer.extraVolumes": [
    { name: "extra", ...source },
    { name: "other", configMap: { name: "other" } },
  ],
});
const configMap = volume({ configMap: { name: "a", items: items() } });
const secret = volume({ secret: { secretName: "a", items: items() } });
const mounted = {
  ...configMap,
  "tenant.controlPlane.apiServer.extraVolumeMounts": [{ name: "extra", mountPath: "/etc/a" }],
};
const secondTokens = { "tenant.tokens": { bootstrapGeneration: 2, talosGeneration: 2 } };
const oidcUsers = [{ email: "a@example.test", role: "view" }];
const adopted = { "tenant.adopted": { dataStoreSchema: "a", dataStoreUsername: "a", oidcUsers }, ...secondTokens };
const { fingerprint } = templateNames(resolved(baseFleet()).tenants[0].tenant.pools[0]);
const inherited = { "pool.templateNames": { machine: "helm-machine", config: "helm-config", fingerprint } };

const proxmoxSettings = {
  "tenant.proxmox": {
    ipv4Config: { addresses: ["10.0.0.10-10.0.0.50"], gateway: "10.0.0.1" },
    dnsServers: ["10.0.0.2"],
    ccm: { credentialsSecretName: "ccm" },
    csi: { credentialsSecretName: "csi", storageClasses: [{ name: "fast", storage: "ceph" }] },
  },
  "pool.proxmox": { templateTags: ["talos"], network: { bridge: "vmbr0" } },
  ...sized,
};
export const proxmox = { "tenant.substrate": "proxmox", ...proxmoxSettings };

const tainted = { "pool.taints": [{ key: "dedicated", effect: "NoSchedule" }] };
const tolerant = { "pool.placement.tolerations": [{ key: "dedicated", effect: "NoExecute" }] };
const dataDisk = { "pool.disks": [{ size: "10Gi", mountPoint: "/var/mnt/data" }] };
const bridged = { ...proxmox, "pool.networks": [{ bridge: "vmbr1", addressPool: { name: "storage" } }] };

const containers = "tenant.controlPlane.{apiServer,controllerManager,scheduler,konnectivity.server}";
const volumes = "tenant.controlPlane.apiServer.extraVolumes[]";
const mounts = "tenant.controlPlane.apiServer.extraVolumeMounts[]";
const timeouts = "{nodeStartupTimeout,readyUnknownTimeout,readyFalseTimeout}";
const planes = "{platform,tenant}.controlPlane";
/** The same on the platform and on the tenant, whichever of them a row edits. */
const onBoth = (key, value) => ({ [`platform.controlPlane.${key}`]: value, [`tenant.controlPlane.${key}`]: value });
const tolerating = onBoth("placement.tolerations", [{ key: "a", effect: "NoExecute" }]);
const gateway = onBoth("exposure", { type: "Gateway", gateway: { name: "a" } });
const balanced = onBoth("exposure.type", "LoadBalancer");
const anotherGolden = "It names another golden. The old entry must stay while a pool clones it";

export const rows = [
  refused("platform.profile", "generic"),
  no("platform.clusterApiVersion", "v1beta2", "Each object is updated in place"),
  no("platform.kamajiApiVersion", "v1alpha2"),
  refused("{platform,tenant.platform}.dataStore", "other", "Move the data with [`migrate`](../guides/migrate.md)"),
  no("{platform,tenant.platform}.host", "other", "On KubeVirt"),
  refused("{platform,tenant.platform}.host", "other", "On Proxmox, unless the tenant sets its own `host`", proxmox),
  no("{platform,tenant.platform}.{ingressClass,monitoringNamespace}", "other"),
  yes("platform.clusterDomain", "other.local", "Every pool"),
  yes("platform.resolver", "10.96.0.53", "Every KubeVirt pool"),
  no("platform.tenantMTU", 1400),
  no("platform.createNamespaces", true),
  no("platform.protectPools", true),
  no("platform.storageClasses", ["local"]),
  no("platform.oidc.rootHost", "other.test", "", oidc),
  yes("platform.topologySpreadConstraints[].{maxSkew,minDomains}", 2, "Every KubeVirt pool", spread),
  yes("platform.topologySpreadConstraints[].topologyKey", "rack", "Every KubeVirt pool", spread),
  yes("platform.topologySpreadConstraints[].whenUnsatisfiable", "ScheduleAnyway", "Every KubeVirt pool", spread),
  yes("platform.topologySpreadConstraints[].matchLabelKeys", ["app"], "Every KubeVirt pool", spread),
  yes(
    "platform.topologySpreadConstraints[].{nodeAffinityPolicy,nodeTaintsPolicy}",
    "Honor",
    "Every KubeVirt pool",
    spread,
  ),
  no("platform.allocationRatios.{cpu,memory}", 2),
  yes("platform.allocationRatios.ephemeralStorage", 20, "Every KubeVirt pool"),
  yes("platform.instanceTypes.*.cpu", 4, "Pools of that type, if their reservations change", ownType),
  yes("platform.instanceTypes.*.memory", "16Gi", "Pools of that type, if their reservations change", ownType),
  yes("platform.versions", { "v1.34": "v1.34.10" }, "Pools that name only that minor"),
  no("platform.endDates.{kubernetes,talos}", { "v1.13": "2099-01-01" }),
  no("platform.endDates.warnDays", 30),
  stamped("platform.workerDefaults.clone", false),
  stamped("platform.workerDefaults.imageFactoryURL", url, "", imports),
  stamped("platform.workerDefaults.installerRepository", repository),
  yes("platform.registries.mirrors.*.endpoints", [url], "Every pool without mirrors of its own", mirrors),
  yes(
    "platform.registries.mirrors.*.{skipFallback,overridePath}",
    true,
    "Every pool without mirrors of its own",
    mirrors,
  ),
  yes("platform.registries.config.*.tls.ca", ca, "Every pool", mirrors),
  yes("platform.registries.config.*.tls.insecureSkipVerify", true, "Every pool", mirrors),
  yes("platform.airGap.registry", "other.example.test", "Every pool", airGap),
  yes("platform.airGap.imageFactoryURL", url, "Pools that import their disks", {
    ...airGap,
    ...imports,
    "catalog.managed": false,
  }),
  refused("platform.airGap.imageFactoryURL", url, "If it moves the URL of a live golden", airGap),
  yes("platform.airGap.timeServers", ["ntp.example.test"], "Every pool", airGap),
  yes("{platform,tenant}.proxy.{http,https}", "http://proxy.example.test:3128", "Every pool that it reaches"),
  yes("{platform,tenant}.proxy.noProxy", [".example.test"], "If there is a proxy", { along: proxied }),
  yes("{platform,tenant}.proxy.credentials.{generation,namespace,secretName}", 2, "A changed Secret alone only warns", {
    along: { ...proxied, "platform.proxy.credentials": login, "tenant.proxy.credentials": login },
  }),
  yes(
    "{platform,tenant}.registryCredentials.*.{generation,namespace,secretName}",
    2,
    "A changed Secret alone only warns",
    {
      along: {
        "platform.registryCredentials": { "a.example.test": login },
        "tenant.registryCredentials": { "b.example.test": login },
      },
    },
  ),
  yes("{platform,tenant}.timeServers", ["time.example.test"], "Every pool that it reaches"),
  yes("{platform,tenant}.trustedCAs", [rootCertificates[0]], "Every pool that it reaches"),
  yes("{platform,tenant,pool}.talos.patches", [{ machine: { sysfs: { a: "1" } } }], "If the patched config changes"),
  no("{platform,tenant}.images.<image>", image),
  no("platform.rings[].name", "other", "", rings),
  no("platform.rings[].soak", "1h", "", rings),
  no("platform.rings[].{maxTenants,maxInFlight}", 3, "", rings),
  no("{platform,tenant}.maintenance.timeZone", "Asia/Tokyo"),
  no("{platform,tenant}.maintenance.windows[].days", ["sun"], "", maintenance),
  no("{platform,tenant}.maintenance.windows[].{start,end}", "03:00", "", maintenance),
  no("{platform,tenant}.maintenance.freezes[].{from,to,reason}", "2020-01-02", "", maintenance),
  no("platform.shards.count", 2, "Tenants must then be [moved](../guides/shards.md)"),
  no("platform.shards.namespace", "other"),
  no("platform.timeouts.{goldenImport,controlPlane,teardown,hibernationDrain}", "7m"),

  no("catalog.managed", false),
  yes("catalog.namespace", "other", "Pools that clone"),
  refused("catalog.{,images[].}imageFactoryURL", url),
  refused("catalog.{,images[].}storageClass", "local", "", { "catalog.cloneCompatible": [["local", "replicated"]] }),
  refused("catalog.{,images[].}storage", "8Gi"),
  refused("catalog.{,images[].}{certConfigMap,secretRef}", "other"),
  refused("catalog.images[].checksum", `md5:${"a".repeat(32)}`),
  no("catalog.cloneCompatible", [["local", "replicated"]]),
  no("catalog.cloneNamespaces", ["tenant-acme", "tenant-globex"]),
  no("catalog.images[].schematicID", otherSchematicID, anotherGolden),
  no("catalog.images[].schematic.{extensions,kernelArguments}", ["siderolabs/drbd"], anotherGolden, schematic),
  no("catalog.images[].schematic.meta[].{key,value}", 11, anotherGolden, withMeta),
  no("catalog.images[].schematic.{owner,embeddedMachineConfiguration}", "other", anotherGolden, schematic),
  no("catalog.images[].schematic.bootloader", "grub", anotherGolden, schematic),
  no("catalog.images[].schematic.secureboot.enrollKeys", "force", anotherGolden, schematic),
  no("catalog.images[].schematic.secureboot.includeWellKnownCertificates", true, anotherGolden, schematic),
  no("catalog.images[].schematic.diskImage.sectorSize", 4096, anotherGolden, schematic),
  no("catalog.images[].schematic.overlay.{image,name}", "other", anotherGolden, schematic),
  no("catalog.images[].schematic.overlay.options", { other: true }, anotherGolden, schematic),
  no("catalog.images[].version", "v1.13.8", anotherGolden),
  no("catalog.images[].arch", "arm64", anotherGolden),
  no("catalog.images[].revision", 2, anotherGolden),
  no("catalog.images[].deprecatedAfter", "2099-01-01"),
  no("catalog.images[].alias", "next", "A new alias"),
  yes("catalog.images[].alias", "stable", "Pools that pick an alias, when it moves to another entry", {
    "catalog.images.1.alias": "stable",
    "pool.talos.alias": "stable",
    along: { "catalog.images.1.alias": [] },
  }),

  newTenant("tenant.{name,namespace}", "other"),
  yes("tenant.version", "v1.35", "Pools with no `version` of their own"),
  no("tenant.version", "v1.35", "Pools with a `version` of their own", { "pool.version": "v1.34" }),
  refused("tenant.version", "v1.33", "A downgrade or a skipped minor"),
  refused("tenant.substrate", "proxmox", "", { along: proxmoxSettings }),
  refused("tenant.storageClass", "local", "", { "catalog.cloneCompatible": [["local", "replicated"]] }),
  refused("tenant.network.{pods,services}", "10.200.0.0/16"),
  yes("tenant.credentialsGeneration", 2),
  yes("tenant.tokens.{bootstrapGeneration,talosGeneration}", 2),
  no("tenant.tokens.oldestValidBootstrapGeneration", 2, "", secondTokens),
  yes("{tenant,pool}.talos.alias", "old", "If it names another golden", { "catalog.images.2.alias": "old" }),
  no("{tenant,pool}.talos.alias", "stable", "If it names the golden in use", { "catalog.images.1.alias": "stable" }),
  yes("{tenant,pool}.talos.version", "v1.13.5"),
  yes("{tenant,pool}.talos.schematicID", otherSchematicID, "", otherGolden),
  yes("{tenant,pool}.talos.imageFactoryURL", url, "Pools that import their disks", imports),
  no("{tenant,pool}.talos.imageFactoryURL", url, "Pools that clone"),
  yes("{tenant,pool}.talos.installerRepository", repository),
  yes("tenant.talos.registryMirrors.*.endpoints", [url], "", ownMirrors),
  yes("tenant.talos.registryMirrors.*.{skipFallback,overridePath}", true, "", ownMirrors),
  no("{tenant.nodeHealthCheck,pool}.maxUnhealthy", "75%"),
  no(`{tenant.nodeHealthCheck,pool}.${timeouts}`, "7m"),
  no("{tenant,pool}.maxNodeProvisionTime", "45m"),
  no("tenant.deletionProtection", false),
  no("tenant.deleteVolumes", true),
  no("tenant.hibernated", true, "Every worker is stopped, and waking starts new ones from the same templates"),
  no("tenant.labels", { owner: "sales" }),
  no("tenant.ring", "canary"),
  no("tenant.paused", true),
  no("tenant.ignoreRules", ["worker-disk"]),
  no("tenant.shard", "large", "The tenant must then be [moved](../guides/shards.md)"),
  no("tenant.host", "api.example.test", "On KubeVirt"),
  refused("tenant.host", "api.example.test", "On Proxmox", proxmox),
  no("tenant.controlPlane.replicas", 3),
  no(`${containers}.resourcesPreset`, "u1.large"),
  no(`${containers}.resources.cpu`, 3),
  no(`${containers}.resources.{memory,ephemeral-storage}`, "3Gi"),
  no("tenant.controlPlane.apiServer.extraArgs", ["--v=2"]),
  no(`${volumes}.{name,configMap.name,configMap.items[].{key,path}}`, "b", "", configMap),
  no(`${volumes}.configMap.{defaultMode,items[].mode}`, 256, "", configMap),
  no(`${volumes}.configMap.optional`, true, "", configMap),
  no(`${volumes}.secret.{secretName,items[].{key,path}}`, "b", "", secret),
  no(`${volumes}.secret.{defaultMode,items[].mode}`, 256, "", secret),
  no(`${volumes}.secret.optional`, true, "", secret),
  no(`${mounts}.{name,subPath}`, "other", "", mounted),
  no(`${mounts}.mountPath`, "/etc/b", "", mounted),
  no(`${mounts}.readOnly`, true, "", mounted),
  no(`${planes}.{controllerManager,scheduler}.extraArgs`, ["--v=2"]),
  no(`${planes}.placement.spread`, ["kubernetes.io/hostname"]),
  no(`${planes}.placement.spreadRequired`, true),
  no(`${planes}.placement.nodeSelector`, { role: "planes" }),
  no(`${planes}.placement.tolerations[].{key,value}`, "b", "", tolerating),
  no(`${planes}.placement.tolerations[].operator`, "Exists", "", tolerating),
  no(`${planes}.placement.tolerations[].effect`, "NoSchedule", "", tolerating),
  no(`${planes}.placement.tolerations[].tolerationSeconds`, 60, "", tolerating),
  no(`${planes}.placement.disruptionBudget.maxUnavailable`, 1),
  no(`${planes}.audit.level`, "Metadata"),
  no(`${planes}.audit.policy`, { rules: [{ level: "Metadata" }] }),
  no(`${planes}.exposure.type`, "LoadBalancer", "On KubeVirt"),
  refused(`${planes}.exposure.type`, "LoadBalancer", "On Proxmox, to or from Ingress", proxmox),
  no(`${planes}.exposure.gateway.{name,namespace,sectionName}`, "b", "", gateway),
  no(`${planes}.exposure.sourceRanges`, ["192.0.2.0/24"], "", balanced),
  no(`${planes}.exposure.serviceAnnotations`, { a: "b" }, "", balanced),
  no(`${planes}.exposure.nodePorts`, true, "", balanced),
  no(`${planes}.exposure.workerRanges`, ["10.0.0.0/16"], "They must hold every worker's address", {
    ...proxmox,
    "platform.controlPlane.exposure.workerRanges": ["10.0.0.0/24"],
  }),
  no("tenant.controlPlane.exposure.extraNames", ["other.example.test"]),
  no("{platform,tenant}.encryption.mode", "DecryptOnly", "One step at a time"),
  refused("{platform,tenant}.encryption.mode", "Encrypt", "Straight from `None`, as is any way back to `None`"),
  yes("{platform,tenant}.featureGates", { ImageVolume: true }, "Pools whose version has the gate"),
  no("tenant.oidc.mode", "None", "", oidc),
  no("tenant.oidc.customConfig.config", authentication("b"), "", issuer({ config: authentication("a") })),
  no("tenant.oidc.customConfig.secretRef.name", "b", "", issuer({ secretRef: { name: "a" } })),
  no("tenant.oidc.mapUID", false, "", oidc),
  no("tenant.oidc.users[].email", "b@example.test", "", oidc),
  no("tenant.oidc.users[].role", "admin", "", oidc),
  no("tenant.addons.{gpuOperator,ingressNginx}.enabled", true),
  no("tenant.addons.{gatewayAPI,certManager,ouroboros,hami,velero,fluxcd,monitoringAgents}.enabled", true, "", addons),
  no("tenant.addons.<addon>.valuesOverride", { other: true }, "", addons),
  no("{platform,tenant}.addons.custom.*.enabled", false, "", charts),
  no("{platform,tenant}.addons.custom.*.repository", url, "", charts),
  no("{platform,tenant}.addons.custom.*.version", "2.0.0", "", charts),
  no("{platform,tenant}.addons.custom.*.{chart,namespace,valuesSecret,repositorySecret}", "other", "", charts),
  no("{platform,tenant}.addons.custom.*.values", { other: true }, "", charts),
  no("{platform,tenant}.addons.custom.*.dependsOn", ["coredns"], "", charts),
  no("{platform,tenant}.addons.custom.*.images", [image], "", charts),
  no("tenant.addons.ingressNginx.exposeMethod", "LoadBalancer", "", addons),
  no("tenant.addons.ingressNginx.onEveryNode", true, "", addons),
  no("tenant.addons.ingressNginx.hosts", ["shop.example.test"], "", addons),
  refused("tenant.adopted.{dataStoreSchema,dataStoreUsername}", "b", "", adopted),
  no("tenant.adopted.{bootstrapGeneration,talosGeneration}", 2, "", adopted),
  no("tenant.adopted.oidcUsers[].email", "b@example.test", "", adopted),
  no("tenant.adopted.oidcUsers[].role", "admin", "", adopted),
  no("tenant.proxmox.ipv4Config.addresses", ["10.0.0.10-10.0.0.90"], "", proxmox),
  no("tenant.proxmox.ipv4Config.gateway", "10.0.0.254", "", proxmox),
  no("tenant.proxmox.ipv4Config.prefix", 23, "", proxmox),
  yes("tenant.proxmox.ipv4Config.prefix", 23, "Pools with `networks`. So does a gateway in another subnet", bridged),
  yes("{tenant,pool}.proxmox.dnsServers", ["10.0.0.3"], "", proxmox),
  no("tenant.proxmox.allowedNodes", ["pve1"], "", proxmox),
  no("tenant.proxmox.{insecure,csi.storageClasses[].ssd}", true, "", proxmox),
  no("tenant.proxmox.{ccm,csi}.credentialsSecretName", "other", "", proxmox),
  no("tenant.proxmox.csi.enabled", false, "", proxmox),
  no("tenant.proxmox.csi.storageClasses[].{name,storage}", "other", "", proxmox),
  no("tenant.proxmox.csi.storageClasses[].fstype", "xfs", "", proxmox),
  no("tenant.proxmox.csi.storageClasses[].reclaimPolicy", "Retain", "", proxmox),

  no("pool.{minReplicas,maxReplicas}", 3, "A pool outside its new bounds is scaled to fit them"),
  yes("pool.version", "v1.33"),
  no("pool.substrate", "kubevirt", "It can only repeat the tenant's"),
  yes("pool.instanceType", "u1.large"),
  yes("pool.resources.cpu", 4, "", sized),
  yes("pool.resources.memory", "16Gi", "", sized),
  yes("pool.{podCpuLimit,podCpuRequest}", 1, "", sized),
  yes("pool.diskSize", "30Gi", "On KubeVirt"),
  yes("pool.storageClass", "local", "On KubeVirt", imports),
  yes("pool.{osImage,image}.{builtin,factory}.version", "v1.13.5"),
  yes("pool.{osImage,image}.{builtin,factory}.schematicID", otherSchematicID, "", otherGolden),
  yes("pool.{osImage,image}.{builtin,factory}.arch", "arm64"),
  yes("pool.{osImage,image}.builtin.revision", 2, "", { since: revised }),
  yes("pool.{osImage,image}.factory.imageFactoryURL", url),
  no("pool.{osImage,image}.builtin.schematicID", schematicID, "Spelling out what the pool boots already"),
  yes("pool.talos.registryMirrors.*.endpoints", [url], "", poolMirrors),
  yes("pool.talos.registryMirrors.*.{skipFallback,overridePath}", true, "", poolMirrors),
  yes("pool.roles", ["storage"], "On KubeVirt, where they label the VM too"),
  no("pool.roles", ["storage"], "On Proxmox", proxmox),
  yes("pool.labels", { "example.org/tier": "gold" }, "Those that Talos sets"),
  no(
    "pool.labels",
    { "node-restriction.kubernetes.io/tier": "gold" },
    "Those that [Cluster API copies](nodes.md#labels)",
  ),
  yes("pool.taints[].{key,value}", "other", "", tainted),
  yes("pool.taints[].effect", "NoExecute", "", tainted),
  yes("pool.sysctls", { "vm.max_map_count": 262144 }),
  yes("pool.disks[].{name,storageClass}", "local", "The new workers' disks are blank", dataDisk),
  yes("pool.disks[].size", "20Gi", "The new workers' disks are blank", dataDisk),
  yes("pool.disks[].mountPoint", "/var/mnt/other", "The new workers' disks are blank", dataDisk),
  yes("pool.networks[].name", "storage"),
  yes("pool.networks[].subnet", "192.168.50.0/24", "", { "pool.networks": [{ name: "storage" }] }),
  yes("pool.networks[].{bridge,addressPool.name}", "other", "", bridged),
  yes("pool.networks[].{vlan,mtu}", 1400, "", bridged),
  yes("pool.networks[].addressPool.kind", "GlobalInClusterIPPool", "", bridged),
  yes("pool.placement.nodeSelector", { "example.org/rack": "a" }),
  yes("pool.placement.tolerations[].{key,value}", "other", "", tolerant),
  yes("pool.placement.tolerations[].operator", "Exists", "", tolerant),
  yes("pool.placement.tolerations[].effect", "NoSchedule", "", tolerant),
  yes("pool.placement.tolerations[].tolerationSeconds", 60, "", tolerant),
  yes("pool.placement.spread", ["kubernetes.io/hostname"]),
  yes("pool.placement.zone", "a"),
  yes("pool.gpus[].name", "nvidia.com/AD102GL_L40S", "", { "tenant.ignoreRules": ["gpu-driver-missing"] }),
  yes("pool.kernelModules[].name", "drbd"),
  yes("pool.kernelModules[].parameters", ["a=1"], "", { "pool.kernelModules": [{ name: "drbd" }] }),
  yes("pool.logSerialConsole", true),
  yes("pool.kubelet.{system,kube}ReservedMemory", "300Mi"),
  yes("pool.kubelet.{system,kube}ReservedCpu", "120m"),
  yes("pool.kubelet.eviction{Hard,Soft}Memory", "8%"),
  yes("pool.kubelet.maxPods", 200),
  yes("pool.kubelet.extraConfig", { podPidsLimit: 4096 }),
  no("pool.maxSurge", 1),
  no("pool.maxUnavailable", 0),
  no("pool.drainTimeout", "10m"),
  yes("pool.defaultsGeneration", 2, "If the defaults have changed since the pool was stamped", {
    since: { "platform.workerDefaults.clone": false },
  }),
  no("pool.defaultsGeneration", 2, "If they have not"),
  yes("pool.stamp.clone", false),
  yes("pool.stamp.golden", `${goldenNamed()}-r2`, "", { ...revised, "pool.stamp": { clone: true } }),
  yes("pool.stamp.imageFactoryURL", url, "", imports),
  yes("pool.stamp.installerRepository", repository, "", imports),
  yes("pool.templateNames.{machine,config}", "other", "While the fingerprint matches", inherited),
  yes("pool.templateNames.fingerprint", "0123456789", "While it matches", inherited),
  yes("pool.proxmox.templateTags", ["other"], "", proxmox),
  yes("pool.proxmox.{network.bridge,pool}", "other", "", proxmox),
  yes("pool.proxmox.network.{vlan,mtu}", 1400, "", proxmox),
  no("pool.proxmox.templateDiskSize", "40Gi", "", proxmox),
  yes("pool.proxmox.allowedNodes", ["pve1"], "", proxmox),
  yes("pool.proxmox.full", true, "", proxmox),
  yes("pool.proxmox.storage", "other", "", { ...proxmox, "pool.proxmox.full": true }),
];

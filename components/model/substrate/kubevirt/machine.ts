/** The VM of a worker. Its spec is hashed into a name: a field that is not in use must be absent, now and later. */
import type { Report } from "../../../base/checks/problems";
import type { Stamp } from "../../pool/schema";
import { canonicalJson } from "../../../base/values/canonical";
import { type Data, unlessEmpty } from "../../../base/values/data";
import { deploymentName, keys, roleLabel } from "../../../base/kubernetes/names";
import { floor, formatBytes, formatCores, GiB } from "../../../base/values/quantity";
import type { Machine, PoolInput } from "../substrate";
import { type BootDisk, resolveBootDisk } from "./boot-disk";
import { resolveSizing, type Sizing } from "./sizing";

const diskName = "disk-system";
const launcherStorage = GiB.times(2);

function dataVolumeTemplate({ golden, url, size, storageClass }: BootDisk): Data {
  return {
    // With this annotation on a clone, CDI would copy over the pod network instead of cloning in the storage layer.
    metadata: { name: diskName, annotations: golden ? undefined : { [keys.usePopulator]: "false" } },
    spec: {
      source: golden ? { pvc: { namespace: golden.namespace, name: golden.name } } : { http: { url } },
      // No access mode: the class's StorageProfile supplies the one that live migration needs.
      storage: { resources: { requests: { storage: formatBytes(size) } }, storageClassName: storageClass || undefined },
    },
  };
}

function domain({ settings, cluster }: PoolInput, sizing: Sizing): Data {
  const own = sizing.instanceType ? {} : sizing;
  const storageRequest = floor(launcherStorage.div(cluster.platform.allocationRatios.ephemeralStorage));
  return {
    cpu: own.cores && { cores: own.cores.toNumber(), sockets: 1, threads: 1 },
    memory: own.memory && { guest: formatBytes(own.memory) },
    devices: {
      disks: [
        {
          name: "system",
          disk: { bus: "virtio", pciAddress: "0000:07:00.0" },
          // The BIOS boots only from 512-byte sectors, whatever the volume has.
          blockSize: { custom: { logical: 512, physical: 4096 } },
        },
      ],
      interfaces: [{ name: "default", bridge: {} }],
      gpus: unlessEmpty(settings.gpus.map(({ name }, i) => ({ name: `gpu${i + 1}`, deviceName: name }))),
      logSerialConsole: settings.logSerialConsole || undefined,
    },
    resources: {
      limits: {
        "ephemeral-storage": formatBytes(launcherStorage),
        cpu: sizing.podCpuLimit && formatCores(sizing.podCpuLimit),
      },
      requests: {
        "ephemeral-storage": formatBytes(storageRequest),
        cpu: sizing.podCpuRequest && formatCores(sizing.podCpuRequest),
      },
    },
  };
}

function templateSpec(pool: PoolInput, sizing: Sizing, disk: BootDisk): Data {
  const { cluster } = pool;
  const { profile, topologySpreadConstraints } = cluster.platform;
  const roles = Object.fromEntries(pool.settings.roles.map((role) => [roleLabel(role), ""]));
  const spread = topologySpreadConstraints.map((constraint) => ({
    ...constraint,
    matchLabelKeys: unlessEmpty(constraint.matchLabelKeys),
    labelSelector: { matchLabels: { [keys.clusterName]: cluster.name } },
  }));
  return {
    // The default check uses SSH, which Talos lacks.
    virtualMachineBootstrapCheck: { checkStrategy: "none" },
    virtualMachineTemplate: {
      metadata: { namespace: cluster.namespace, labels: unlessEmpty(roles) },
      spec: {
        runStrategy: "Always",
        instancetype: sizing.instanceType && { kind: "VirtualMachineClusterInstancetype", name: sizing.instanceType },
        dataVolumeTemplates: [dataVolumeTemplate(disk)],
        template: {
          metadata: {
            annotations: { "kubevirt.io/allow-pod-bridge-network-live-migration": "true" },
            labels: {
              ...roles,
              ...profile.workerLabels(cluster),
              [keys.deploymentName]: deploymentName(cluster, pool.name),
            },
          },
          spec: {
            architecture: disk.flavour.arch === "amd64" ? undefined : disk.flavour.arch,
            // The provider then drains the Node before its VM is evicted.
            evictionStrategy: "External",
            topologySpreadConstraints: unlessEmpty(spread),
            domain: domain(pool, sizing),
            networks: [{ name: "default", pod: {} }],
            volumes: [{ name: "system", dataVolume: { name: diskName } }],
          },
        },
      },
    },
  };
}

export function resolveMachine(pool: PoolInput, stamp: Stamp, report: Report): Machine {
  const { settings } = pool;
  const { platform } = pool.cluster;
  const sizing = resolveSizing(settings, platform, report);
  const disk = resolveBootDisk(pool, stamp, report);
  const own = sizing.instanceType ? {} : sizing;
  const spread = unlessEmpty(platform.topologySpreadConstraints);
  return {
    size: sizing,
    diskSize: disk.size,
    flavour: disk.flavour,
    clone: disk.golden && { golden: disk.golden, storageClass: disk.storageClass },
    download: disk.url && disk.originUrl ? { url: disk.url, originUrl: disk.originUrl } : undefined,
    spec: templateSpec(pool, sizing, disk),
    builtFrom: {
      instanceType: sizing.instanceType,
      "resources.cpu": own.cores && formatCores(own.cores),
      "resources.memory": own.memory && formatBytes(own.memory),
      podCpuLimit: sizing.podCpuLimit && formatCores(sizing.podCpuLimit),
      podCpuRequest: sizing.podCpuRequest && formatCores(sizing.podCpuRequest),
      diskSize: formatBytes(disk.size),
      storageClass: disk.storageClass || undefined,
      osImage: disk.golden ? `clone of ${disk.golden.namespace}/${disk.golden.name}` : disk.url,
      roles: settings.roles.toSorted().join(", ") || undefined,
      gpus: settings.gpus.map(({ name }) => name).join(", ") || undefined,
      logSerialConsole: settings.logSerialConsole ? "true" : undefined,
      "platform.profile": platform.profile.name,
      "platform.topologySpreadConstraints": spread && canonicalJson(spread),
      "platform.allocationRatios.ephemeralStorage": String(platform.allocationRatios.ephemeralStorage),
    },
  };
}

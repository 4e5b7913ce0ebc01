/** The VM of a worker. Its spec is hashed into a name: a field that is not in use must be absent, now and later. */
import type { Report } from "../../../base/checks/problems";
import { exactly } from "../../../base/kubernetes/exact";
import type { KubevirtMachineSpec } from "../../../base/kubernetes/groups/infrastructure";
import type { DataVolumeTemplate, Domain } from "../../../base/kubernetes/groups/kubevirt";
import { deploymentName, keys, roleLabel } from "../../../base/kubernetes/names";
import { unlessEmpty } from "../../../base/values/data";
import { floor, formatBytes, formatCores, GiB } from "../../../base/values/quantity";
import type { Stamp } from "../../platform/stamp";
import { encodeDiskOrigin } from "../disk-origin";
import type { SubstratePool } from "../inputs";
import type { Machine } from "../substrate";
import { type Attachments, resolveAttachments } from "./attachments";
import { type BootDisk, resolveBootDisk } from "./boot-disk";
import { resolveScheduling, type Scheduling } from "./scheduling";
import { resolveGpus, resolveSizing, type Sizing } from "./sizing";

const diskName = "disk-system";
const launcherStorage = GiB.times(2);

function dataVolumeTemplate({ golden, url, size, storageClass }: BootDisk): DataVolumeTemplate {
  return exactly<DataVolumeTemplate>()({
    // With this annotation on a clone, CDI would copy over the pod network instead of cloning in the storage layer.
    metadata: { name: diskName, annotations: golden ? undefined : { [keys.usePopulator]: "false" } },
    spec: {
      // A disk has neither a golden nor a URL only after an error, and then nothing is applied.
      source: golden ? { pvc: { namespace: golden.namespace, name: golden.name } } : { http: { url: url! } },
      // No access mode: the class's StorageProfile supplies the one that live migration needs.
      storage: { resources: { requests: { storage: formatBytes(size) } }, storageClassName: storageClass || undefined },
    },
  });
}

interface Parts {
  readonly sizing: Sizing;
  readonly disk: BootDisk;
  readonly attached: Attachments;
  readonly scheduling: Scheduling;
}

function domain({ settings, cluster }: SubstratePool, { sizing, attached }: Parts): Domain {
  const own = sizing.instanceType ? {} : sizing;
  const storageRequest = floor(launcherStorage.div(cluster.platform.allocationRatios.ephemeralStorage));
  return exactly<Domain>()({
    cpu: own.cores && { cores: own.cores.toNumber(), sockets: 1, threads: 1 },
    memory: own.memory && { guest: formatBytes(own.memory) },
    devices: {
      disks: [
        {
          name: "system",
          bootOrder: attached.disks.length > 0 ? 1 : undefined,
          disk: { bus: "virtio", pciAddress: "0000:07:00.0" },
          // The BIOS boots only from 512-byte sectors, whatever the volume has.
          blockSize: { custom: { logical: 512, physical: 4096 } },
        },
        ...attached.disks,
      ],
      interfaces: [{ name: "default", bridge: {} }, ...attached.interfaces],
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
  });
}

function templateSpec(pool: SubstratePool, parts: Parts): KubevirtMachineSpec {
  const { sizing, disk, attached, scheduling } = parts;
  const { cluster } = pool;
  const { profile } = cluster.platform;
  const roles = Object.fromEntries(pool.settings.roles.map((role) => [roleLabel(role), ""]));
  return exactly<KubevirtMachineSpec>()({
    // The default check uses SSH, which Talos lacks.
    virtualMachineBootstrapCheck: { checkStrategy: "none" },
    virtualMachineTemplate: {
      metadata: { namespace: cluster.namespace, labels: unlessEmpty(roles) },
      spec: {
        runStrategy: "Always",
        instancetype: sizing.instanceType
          ? { kind: "VirtualMachineClusterInstancetype", name: sizing.instanceType }
          : undefined,
        dataVolumeTemplates: [dataVolumeTemplate(disk), ...attached.dataVolumeTemplates],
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
            ...scheduling.spec,
            domain: domain(pool, parts),
            networks: [{ name: "default", pod: {} }, ...attached.networks],
            volumes: [{ name: "system", dataVolume: { name: diskName } }, ...attached.volumes],
          },
        },
      },
    },
  });
}

export function resolveMachine(pool: SubstratePool, stamp: Stamp, report: Report): Machine {
  const { settings } = pool;
  const { platform } = pool.cluster;
  const sizing = resolveSizing(settings, platform, report);
  const disk = resolveBootDisk(pool, stamp, report);
  const own = sizing.instanceType ? {} : sizing;
  const attached = resolveAttachments(pool, disk.storageClass, report);
  const scheduling = resolveScheduling(pool, report.at("placement"));
  const { zone } = settings.placement;
  return {
    size: sizing,
    diskSize: disk.size,
    ...attached.guest,
    nodeLabels: zone ? { [keys.zone]: zone } : undefined,
    ...resolveGpus(settings, sizing, platform),
    flavour: disk.flavour,
    clone: disk.golden && { golden: disk.golden, storageClass: disk.storageClass },
    download: disk.url && disk.originUrl ? { url: disk.url, originUrl: disk.originUrl } : undefined,
    spec: templateSpec(pool, { sizing, disk, attached, scheduling }),
    builtFrom: {
      instanceType: sizing.instanceType,
      "resources.cpu": own.cores && formatCores(own.cores),
      "resources.memory": own.memory && formatBytes(own.memory),
      podCpuLimit: sizing.podCpuLimit && formatCores(sizing.podCpuLimit),
      podCpuRequest: sizing.podCpuRequest && formatCores(sizing.podCpuRequest),
      diskSize: formatBytes(disk.size),
      storageClass: disk.storageClass || undefined,
      osImage: encodeDiskOrigin(disk),
      roles: settings.roles.toSorted().join(", ") || undefined,
      gpus: settings.gpus.map(({ name }) => name).join(", ") || undefined,
      logSerialConsole: settings.logSerialConsole ? "true" : undefined,
      "platform.profile": platform.profile.name,
      ...attached.builtFrom,
      ...scheduling.builtFrom,
      "platform.allocationRatios.ephemeralStorage": String(platform.allocationRatios.ephemeralStorage),
    },
  };
}

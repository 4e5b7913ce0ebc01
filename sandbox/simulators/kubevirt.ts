// Why KubeVirt would not run a VM: its admission webhook, and the pod that it makes for the VM.
import { ApiError, collectionPath, type Client } from "../kube/client";
import { CLUSTER_LABEL, type KubeObject, type Metadata } from "../kube/objects";
import type { DataVolume } from "./cdi";
import { amountOf } from "./quantities";

type Amounts = { cpu?: string | number; memory?: string | number };

interface InstanceSpec {
  domain?: {
    cpu?: { cores?: number; sockets?: number; threads?: number };
    memory?: { guest?: string | number };
    resources?: { requests?: Amounts; limits?: Amounts };
    devices?: {
      disks?: { name: string; serial?: string; disk?: { pciAddress?: string } }[];
      interfaces?: { name: string; pciAddress?: string }[];
      gpus?: object[];
    };
  };
  volumes?: { name: string; dataVolume?: { name: string } }[];
  networks?: { name: string; multus?: { networkName: string } }[];
  nodeSelector?: Record<string, string>;
  tolerations?: object[];
  topologySpreadConstraints?: { topologyKey: string }[];
}

export interface VirtualMachineSpec {
  instancetype?: { name: string };
  dataVolumeTemplates?: { metadata: Metadata; spec: DataVolume["spec"] }[];
  template?: { metadata?: { labels?: Record<string, string> }; spec?: InstanceSpec };
}

export type InstanceType = KubeObject<{ gpus?: object[] }>;

const LABEL_KEY = /^([a-z0-9]([a-z0-9.-]*[a-z0-9])?\/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;

function sizeRefusal({ domain = {} }: InstanceSpec, type: InstanceType | undefined): string | undefined {
  const { cpu, memory, resources: { requests, limits } = {}, devices } = domain;
  if (type) {
    const alsoSet = {
      "domain.cpu": cpu?.cores ?? cpu?.sockets ?? cpu?.threads,
      "domain.memory.guest": memory?.guest,
      "domain.resources.requests": requests?.cpu ?? requests?.memory,
      "domain.resources.limits": limits?.cpu ?? limits?.memory,
      "domain.devices.gpus": type.spec?.gpus?.length ? devices?.gpus?.[0] : undefined,
    };
    const [field] = Object.entries(alsoSet).find(([, value]) => value !== undefined) ?? [];
    return field && `${field} conflicts with the instance type ${type.metadata.name}`;
  }
  if (!(memory?.guest ?? requests?.memory ?? limits?.memory)) return "The VM has no memory";
  const limit = amountOf(limits?.cpu ?? 0);
  return limit.gt(0) && amountOf(requests?.cpu ?? 0).gt(limit) ? "The CPU request is above the limit" : undefined;
}

function wiringRefusal({ dataVolumeTemplates = [], template }: VirtualMachineSpec): string | undefined {
  const { domain, volumes = [], networks = [] } = template?.spec ?? {};
  const { disks = [], interfaces = [] } = domain?.devices ?? {};
  const unmatched = (items: { name: string }[], others: ({ name: string } | undefined)[], problem: string) =>
    items.filter(({ name }) => !others.some((other) => other?.name === name)).map(({ name }) => `${name} ${problem}`);
  const templates = dataVolumeTemplates.map(({ metadata }) => metadata);
  const used = volumes.map(({ dataVolume }) => dataVolume);
  const addresses = [...disks.map(({ disk }) => disk), ...interfaces].flatMap((device) => device?.pciAddress ?? []);
  const twice = (values: string[]) =>
    values.filter((it, i) => values.indexOf(it) < i).map((it) => `${it} is used twice`);
  return [
    ...[disks, interfaces, volumes, templates].flatMap((items) => twice(items.map(({ name }) => name))),
    ...twice(addresses),
    ...disks
      .filter(({ serial = "a" }) => !/^[\w.+-]{1,256}$/.test(serial))
      .map(({ name }) => `${name} has a bad serial`),
    ...unmatched(templates, used, "is a DataVolume template that no volume uses"),
    ...unmatched(disks, volumes, "is a disk with no volume"),
    ...unmatched(interfaces, networks, "is an interface with no network"),
    ...unmatched(networks, interfaces, "is a network with no interface"),
  ][0];
}

/** @param type The instance type that the VM names, if that exists. */
export function vmRefusal(vm: VirtualMachineSpec, type: InstanceType | undefined): string | undefined {
  if (vm.instancetype && !type) return `The instance type ${vm.instancetype.name} does not exist`;
  const spec = vm.template?.spec ?? {};
  const odd = spec.topologySpreadConstraints?.find(({ topologyKey }) => !LABEL_KEY.test(topologyKey));
  return sizeRefusal(spec, type) ?? wiringRefusal(vm) ?? (odd && `${odd.topologyKey} is not the key of a label`);
}

/** KubeVirt passes a VM's labels and placement on to a pod, which the real API server judges here in a dry run. */
export async function podRefusal(
  { template }: VirtualMachineSpec,
  cluster: string,
  client: Client,
): Promise<string | undefined> {
  // The provider adds the cluster's name.
  const labels = { ...template?.metadata?.labels, [CLUSTER_LABEL]: cluster };
  const metadata = { generateName: "virt-launcher-", labels };
  const { nodeSelector, tolerations, topologySpreadConstraints } = template?.spec ?? {};
  const containers = [{ name: "compute", image: "virt-launcher" }];
  const spec = { containers, nodeSelector, tolerations, topologySpreadConstraints };
  try {
    await client.call("POST", `${collectionPath("v1", "Pod", "default")}?dryRun=All`, { metadata, spec });
    return undefined;
  } catch (error) {
    if (!(error instanceof ApiError && error.code === 422)) throw error;
    // The pod's random name would make each refusal look new.
    return `The VM's pod is invalid: ${/is invalid: (.*?)(?:","reason"|$)/.exec(error.message)?.[1]}`;
  }
}

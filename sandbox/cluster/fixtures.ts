// What the platform has in place before any tenant exists.
import type { Client } from "../kube/client";
import type { Manifest } from "../kube/objects";
import type { Profile } from "../settings";

export const DEFAULT_CLASS_ANNOTATION = "storageclass.kubernetes.io/is-default-class";

const INSTANCE_TYPES: Record<string, [cpu: number, memory: string]> = {
  nano: [1, "512Mi"],
  micro: [1, "1Gi"],
  small: [1, "2Gi"],
  medium: [1, "4Gi"],
  "2xmedium": [2, "4Gi"],
  large: [2, "8Gi"],
  xlarge: [4, "16Gi"],
  "2xlarge": [8, "32Gi"],
  "4xlarge": [16, "64Gi"],
  "8xlarge": [32, "128Gi"],
};

export async function installFixtures(client: Client, profile: Profile): Promise<void> {
  const cozystack = profile === "cozystack";
  const fixtures: Manifest[] = [
    ...(cozystack ? [{ apiVersion: "v1", kind: "Namespace", metadata: { name: "cozy-public" } }] : []),
    {
      apiVersion: "v1",
      kind: "Service",
      metadata: { namespace: "kube-system", name: "kube-dns" },
      spec: { clusterIP: "10.96.0.10", ports: [{ name: "dns", port: 53, protocol: "UDP" }] },
    },
    ...storage(cozystack ? "linstor.csi.linbit.com" : "csi.example.org"),
    ...instanceTypes("u1", /./),
    ...(cozystack ? instanceTypes("gn1", /xlarge/, [{ name: "gpu1", deviceName: "nvidia.com/A400" }]) : []),
  ];
  await Promise.all(
    fixtures.map(async ({ status, ...fixture }) => {
      const created = await client.create(fixture);
      if (status) await client.patch(created, { status }, "/status");
    }),
  );
}

function instanceTypes(series: string, sizes: RegExp, gpus?: object[]): Manifest[] {
  return Object.entries(INSTANCE_TYPES)
    .filter(([size]) => sizes.test(size))
    .map(([size, [cpu, memory]]) => ({
      apiVersion: "instancetype.kubevirt.io/v1beta1",
      kind: "VirtualMachineClusterInstancetype",
      metadata: { name: `${series}.${size}` },
      spec: { cpu: { guest: cpu }, memory: { guest: memory }, gpus },
    }));
}

function storage(provisioner: string): Manifest[] {
  const classes = Object.entries({ replicated: "ReadWriteMany", local: "ReadWriteOnce" });
  return [
    { apiVersion: "storage.k8s.io/v1", kind: "CSIDriver", metadata: { name: provisioner }, spec: {} },
    ...classes.flatMap(([name, accessMode]) => [
      {
        apiVersion: "storage.k8s.io/v1",
        kind: "StorageClass",
        metadata: { name, annotations: name === "replicated" ? { [DEFAULT_CLASS_ANNOTATION]: "true" } : undefined },
        provisioner,
        allowVolumeExpansion: true,
      },
      {
        apiVersion: "cdi.kubevirt.io/v1beta1",
        kind: "StorageProfile",
        metadata: { name },
        spec: {},
        status: {
          storageClass: name,
          provisioner,
          cloneStrategy: "csi-clone",
          claimPropertySets: [{ accessModes: [accessMode], volumeMode: "Block" }],
        },
      },
    ]),
  ];
}

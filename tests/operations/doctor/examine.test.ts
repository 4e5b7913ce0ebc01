import assert from "node:assert/strict";
import { kamajiApis } from "../../../components/model/platform/cluster-api";
import { undeclaredFields } from "../../../operations/doctor/apis";
import { examine } from "../../../operations/doctor/examine";
import { checksForChange } from "../../../operations/doctor/for-plan";
import { fleetOf, golden, goldenNamed, only, poolFleet, render, resolved } from "../../support/fleets";
import { applied, MemoryCluster } from "../../support/memory-cluster";

const cloning = (pool = {}, catalog = {}, tenant = {}) => poolFleet(pool, { catalog }, tenant);
const goldenId = `cozy-public/${goldenNamed()}`;
const isDefault = { annotations: { "storageclass.kubernetes.io/is-default-class": "true" } };

function fitCluster() {
  const cluster = new MemoryCluster();
  for (const name of ["cozy-public", "tenant-acme"]) cluster.add("Namespace", name);
  cluster.add("Service", "kube-system/kube-dns", { spec: { clusterIP: "10.96.0.10" } });
  cluster.add("DataStore", "tenant-root", { status: { ready: true } });
  cluster.add("VirtualMachineClusterInstancetype", "u1.medium", {
    spec: { cpu: { guest: 1 }, memory: { guest: "4096Mi" } },
  });
  cluster.add("CSIDriver", "linstor");
  for (const name of ["replicated", "local"]) {
    const metadata = name === "replicated" ? isDefault : {};
    cluster.add("StorageClass", name, { metadata, provisioner: "linstor", allowVolumeExpansion: true });
    cluster.add("StorageProfile", name, {
      status: { cloneStrategy: "csi-clone", claimPropertySets: [{ volumeMode: "Block" }] },
    });
  }
  cluster.add("Node", "host", {
    metadata: { labels: { "kubernetes.io/arch": "amd64" } },
    spec: { podCIDRs: ["10.244.0.0/24"] },
  });
  cluster.add("DataVolume", goldenId, { status: { phase: "Succeeded" } });
  cluster.add("PersistentVolumeClaim", goldenId, {
    spec: { storageClassName: "replicated", volumeMode: "Block" },
    status: { capacity: { storage: "6Gi" } },
  });
  return cluster;
}

const lines = (findings) => findings.map((it) => `${it.severity} ${it.check}: ${it.subject}: ${it.message}`);
const findingsOf = async (cluster, fleet?) =>
  lines((await examine(cluster, fleet && resolved(fleet))).flatMap(({ findings }) => findings));

const closed = (properties) => ({ type: "object", properties });
function withoutPortsField(cluster) {
  const open = { "x-kubernetes-preserve-unknown-fields": true };
  const spec = { ...open, properties: { network: closed({ serviceType: {}, ingress: open, certSANs: {} }) } };
  cluster.add("CustomResourceDefinition", "kamajicontrolplanes.controlplane.cluster.x-k8s.io", {
    spec: { versions: [{ name: "v1alpha1", schema: { openAPIV3Schema: closed({ spec }) } }] },
  });
}

const stuck = {
  phase: "ImportInProgress",
  restartCount: 5,
  conditions: [{ type: "Running", status: "False", message: "404" }],
};
const mirrored = cloning({}, { certConfigMap: "ca", secretRef: "login" });

describe("doctor", () => {
  let cluster;
  beforeEach(() => (cluster = fitCluster()));

  it("finds nothing on a cluster that fits, with a fleet or without", async () => {
    assert.deepEqual(await findingsOf(cluster, cloning()), []);
    assert.deepEqual(await findingsOf(cluster), []);
  });

  const cases = {
    "a kind that is not installed": [
      () => delete cluster.kinds.Certificate,
      /^error apis: Certificate.*Install cert-manager/,
    ],
    "a kind that only a controller writes": [
      () => delete cluster.kinds.VirtualMachine,
      /^error apis: .*Install KubeVirt/,
    ],
    "another served version": [
      () => (cluster.kinds.KamajiControlPlane = kamajiApis.v1alpha2.kind),
      /^error apis: .*Set platform.kamajiApiVersion: v1alpha2/,
    ],
    "a Kamaji provider with no additionalServicePorts": [
      () => withoutPortsField(cluster),
      /^error fields: .*no field spec.network.additionalServicePorts.*Talos signer/,
    ],
    "a missing namespace": [() => cluster.drop("Namespace", "tenant-acme"), /^error namespaces: Namespace tenant-acme/],
    "a missing resolver": [() => cluster.drop("Service"), /^error resolver: .*Set platform.resolver/],
    "a missing DataStore": [
      () => cluster.merge("DataStore", "", { metadata: { name: "other" } }),
      /^error data-store: DataStore tenant-root: .*tenant-acme\/acme.*one of other/,
    ],
    "a DataStore that is not ready": [
      () => cluster.merge("DataStore", "", { status: { ready: false } }),
      /^error data-store: .*not ready/,
    ],
    "a missing instance type": [
      () => cluster.drop("VirtualMachineClusterInstancetype"),
      /^error instance-types: Instance type u1.medium: .*tenant-acme\/acme\/md0/,
    ],
    "an instance type of another size": [
      () => cluster.merge("VirtualMachineClusterInstancetype", "", { spec: { cpu: { guest: 2 } } }),
      /^error instance-types: .*\{cpu: 2, memory: 4Gi\}.*\{cpu: 1, memory: 4Gi\}.*replaces the workers/,
    ],
    "hosts of another architecture": [
      () => cluster.merge("Node", "", { metadata: { labels: { "kubernetes.io/arch": "arm64" } } }),
      /^warning architectures: Architecture amd64: Every Node is arm64/,
    ],
    "a missing StorageClass": [
      () => cluster.drop("StorageClass", "replicated"),
      /^error storage-classes: StorageClass replicated: .*name one of local/,
    ],
    "no default class": [
      () => delete cluster.find("StorageClass", "replicated").metadata.annotations,
      /^error storage-classes: Default StorageClass: There is none/,
      cloning({}, { storageClass: "" }),
    ],
    "two default classes": [
      () => cluster.merge("StorageClass", "local", { metadata: isDefault }),
      /^warning storage-classes: .*all claim to be it/,
      cloning({}, { storageClass: "" }),
    ],
    "a driver that is not CSI": [
      () => cluster.drop("CSIDriver"),
      /^warning clone-strategy: .*linstor has no CSIDriver/,
    ],
    "classes of two drivers": [
      () => {
        cluster.add("CSIDriver", "zfs");
        cluster.merge("StorageClass", "local", { provisioner: "zfs" });
      },
      /^warning clone-strategy: StorageClass local: .*zfs is not the golden's, linstor/,
      cloning({ storageClass: "local" }, { cloneCompatible: [["local", "replicated"]] }),
    ],
    "a class that cannot grow a volume": [
      () => cluster.merge("StorageClass", "replicated", { allowVolumeExpansion: false }),
      /^warning clone-strategy: .*allowVolumeExpansion: true/,
    ],
    "a clone strategy that CDI overrides": [
      () => cluster.add("CDI", "cdi", { spec: { cloneStrategyOverride: "copy" } }),
      /^warning clone-strategy: .*Set cloneStrategyOverride/,
    ],
    "snapshots with no VolumeSnapshotClass": [
      () => cluster.drop("StorageProfile", "replicated"),
      /^warning clone-strategy: .*linstor has no VolumeSnapshotClass/,
    ],
    "volume modes that differ": [
      () => cluster.merge("PersistentVolumeClaim", "", { spec: { volumeMode: "Filesystem" } }),
      /^warning clone-strategy: .*volume mode is Block and the golden's is Filesystem/,
    ],
    "a golden that was rounded up past a disk": [
      () => cluster.merge("PersistentVolumeClaim", "", { status: { capacity: { storage: "8Gi" } } }),
      /^error goldens: Pool tenant-acme\/acme\/md0: The disk's 7Gi is less than its golden's 8Gi/,
      cloning({ diskSize: "7Gi" }),
    ],
    "a stuck import": [() => cluster.merge("DataVolume", "", { status: stuck }), /^error goldens: .*5 restarts: 404/],
    "a golden that its owner has not made": [
      () => cluster.drop("DataVolume"),
      /^error goldens: .*not managed/,
      cloning({}, { managed: false }),
    ],
    "a mirror's missing CA bundle": [
      () => {
        cluster.drop("DataVolume");
        cluster.add("Secret", "cozy-public/login", { data: { accessKeyId: "YQ==", secretKey: "Yg==" } });
      },
      /^error mirror-access: .*ConfigMap cozy-public\/ca/,
      mirrored,
    ],
    "a mirror's credentials under other keys": [
      () => {
        cluster.drop("DataVolume");
        cluster.add("ConfigMap", "cozy-public/ca");
        cluster.add("Secret", "cozy-public/login", { data: { username: "YQ==", password: "Yg==" } });
      },
      /^error mirror-access: .*Secret cozy-public\/login with the keys accessKeyId and secretKey/,
      mirrored,
    ],
    "a namespace that may not clone": [
      () => (cluster.mayClone = false),
      /^error clone-rights: .*VMs in tenant-acme may not/,
    ],
    "pods in the hosts' pod range": [
      () => undefined,
      /^error network: network.pods: 10.244.0.0\/16 overlaps .* pod range 10.244.0.0\/24/,
      cloning({}, {}, { network: { pods: "10.244.0.0/16" } }),
    ],
    "Services in a Kube-OVN subnet": [
      () => cluster.add("Subnet", "default", { spec: { cidrBlock: "fd00::/64,10.95.128.0/17" } }),
      /^error network: network.services: .*Kube-OVN subnet 10.95.128.0\/17/,
    ],
  };
  for (const [title, [spoil, expected, fleet = cloning()]] of Object.entries(cases)) {
    it(`reports ${title}, and nothing else`, async () => {
      spoil();
      const found = await findingsOf(cluster, fleet);
      assert.equal(found.length, 1, found.join("\n"));
      assert.match(found[0], expected);
    });
  }

  it("checks additionalServicePorts with no fleet too", async () => {
    withoutPortsField(cluster);
    assert.match((await findingsOf(cluster)).join(), /no field spec.network.additionalServicePorts/);
  });

  it("takes a refused read for unchecked, and not for a finding", async () => {
    cluster.forbidden = ["DataStore"];
    const results = await examine(cluster, resolved(cloning()));
    assert.deepEqual(
      results.filter(({ findings, unchecked }) => unchecked || findings.length > 0),
      [{ check: "data-store", findings: [], unchecked: "datastores is forbidden." }],
    );
  });

  it("judges a pool that exists by the source that it was created with", async () => {
    cluster.mayClone = false;
    cluster.objects.push(applied(only(render(poolFleet()), "MachineDeployment")));
    assert.deepEqual(await findingsOf(cluster, cloning()), []);
  });

  it("finds undeclared fields in lists, and leaves maps and open objects alone", () => {
    const schema = closed({
      list: { items: closed({ a: {} }) },
      map: { additionalProperties: { type: "string" } },
      open: {},
    });
    const value = { list: [{ a: 1, b: 2 }], map: { any: "x" }, open: { deep: 1 }, extra: 1 };
    assert.deepEqual(undeclaredFields(value, schema, "spec"), ["spec.list[].b", "spec.extra"]);
  });

  describe("for a plan", () => {
    const forChange = async (fleet, ...pools) =>
      lines(await checksForChange(cluster, resolved(fleet), [{ tenant: "tenant-acme/acme", pools }]));

    it("checks only the pools that change", async () => {
      const fleet = fleetOf({ nodeGroups: { fine: {}, odd: { instanceType: "u1.large" } } });
      assert.deepEqual(await forChange(fleet, "fine"), []);
      assert.match((await forChange(fleet, "odd")).join(), /^error instance-types: Instance type u1.large/);
    });

    it("does not miss the golden and the grant that the same update creates", async () => {
      cluster.mayClone = false;
      const pool = { osImage: { builtin: { version: "v1.13.7" } } };
      assert.deepEqual(await forChange(cloning(pool, { images: [golden("v1.13.7")] }), "md0"), []);
    });

    it("only warns of what is broken already, so that other tenants can be updated", async () => {
      cluster.merge("DataVolume", "", { status: stuck });
      cluster.add("Cluster", "tenant-acme/acme");
      const found = await forChange(cloning({}, {}, { network: { pods: "10.244.0.0/16" } }), "md0");
      assert.deepEqual(
        found.map((line) => line.split(":")[0]),
        ["warning goldens", "warning network"],
      );
    });

    it("gives one warning for all the checks that the caller may not make", async () => {
      cluster.forbidden = ["DataStore", "Namespace"];
      assert.match(
        (await forChange(cloning(), "md0")).join("\n"),
        /^warning unchecked: .*data-store, namespaces, hosts\.[^\n]*$/,
      );
    });
  });
});

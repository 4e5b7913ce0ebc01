// What the simulators do and refuse, on the real API server and Cluster API, with no engine.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deepMerge } from "../../components/base/values/data";
import { layout } from "../../sandbox/paths";
import { machineConfig } from "../components/model/substrate/samples";
import {
  apply,
  BOOTSTRAP_TOKEN,
  controlPlane,
  disk,
  kubectl,
  NAMESPACE,
  object,
  pool,
  until,
  vmOf,
} from "../sandbox/tenant";
import { fleetOf, only, render } from "../support/fleets";
import { productionPool } from "../support/nodes";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";
import { sequence } from "./support/sequence";

const INFRASTRUCTURE = "infrastructure.cluster.x-k8s.io/v1alpha1";
const VERSION = "v1.33.9";
const AUTOSCALER = "acme-cluster-autoscaler";

/** The minimal tenant, with the autoscaler and the pools' annotations as the components render them. */
function useTenant(lab, profile) {
  const roles = ["one", "two", "three"];
  const nodeGroups = Object.fromEntries(roles.map((role) => [role, { roles: [role], maxReplicas: 2 }]));
  const rendered = render(fleetOf({ namespace: NAMESPACE, version: VERSION, nodeGroups }, { platform: { profile } }));
  const autoscaler = rendered.filter(({ metadata }) => metadata.name === AUTOSCALER);
  let inTenant;
  let logStart = 0;
  const log = () => readFileSync(join(layout(lab.dir).logs, "supervisor.log"), "utf8");

  before(async () => {
    const plane = controlPlane("acme", profile === "generic" ? "v1alpha2" : "v1alpha1", VERSION);
    await apply(lab.sandbox, [object("v1", "Namespace", NAMESPACE), ...plane, ...autoscaler]);
    const pools = await Promise.all(roles.map((role) => pool(lab.sandbox, "acme", role, BOOTSTRAP_TOKEN, 1, VERSION)));
    const annotated = pools.flatMap(([config, machine, deployment], i) => {
      const { annotations } = only(rendered, "MachineDeployment", `acme-${roles[i]}`).metadata;
      return [config, machine, deepMerge(deployment, { metadata: { annotations } })];
    });
    await apply(lab.sandbox, annotated);
    inTenant = `--kubeconfig=${await lab.sandbox.tenantKubeconfig(NAMESPACE, "acme")} --namespace=default`;
  });

  return {
    role: only(autoscaler, "Role"),
    /** Creates a pod that only one pool suits. */
    async pend(name, role, cpu = "10m") {
      logStart = log().length;
      const containers = [{ name: "app", image: "app", resources: { requests: { cpu } } }];
      const spec = { containers, nodeSelector: { [`node-role.kubernetes.io/${role}`]: "" } };
      await kubectl(lab.sandbox, `${inTenant} create -f -`, [object("v1", "Pod", name, { spec })]);
    },
    kubectl: (args, objects?) => kubectl(lab.sandbox, `${inTenant} ${args}`, objects),
    clear: () => kubectl(lab.sandbox, `${inTenant} delete pods --all`),
    /** Waits for a line in the log, since the last pod was created. */
    says: (pattern) => eventually(() => assert.match(log().slice(logStart), pattern)),
    replicas: async (name) => (await lab.get("MachineDeployment", NAMESPACE, name)).spec.replicas,
    run: (version) =>
      kubectl(lab.sandbox, `set image deployment/${AUTOSCALER} *=registry.test/cluster-autoscaler:${version}`),
  };
}

function growsPools(lab, tenant, test, verb) {
  test.step("grows the pool that a pending pod selects from zero, as far as the pods need and its bound allows", async () => {
    assert.equal(await tenant.replicas("one"), 0);
    await tenant.pend("first", "one", "500m");
    await lab.settled(NAMESPACE, "one", 1);
    await tenant.says(/Each pending pod fits/);
    assert.deepEqual([await tenant.replicas("one"), await tenant.replicas("two")], [1, 0]);

    await tenant.pend("second", "one", "500m");
    await tenant.pend("third", "one", "500m");
    await tenant.says(/No pool can grow for third/);
    assert.equal(await tenant.replicas("one"), 2);
  });

  test.step(`grows none without the right to ${verb} the scale`, async () => {
    const rules = tenant.role.rules.map((rule) => ({ ...rule, verbs: rule.verbs.filter((other) => other !== verb) }));
    await apply(lab.sandbox, [{ ...tenant.role, rules: rules.filter(({ verbs }) => verbs.length > 0) }]);
    // The authorizer reads roles from a cache.
    const account = `--as=system:serviceaccount:${NAMESPACE}:${AUTOSCALER}`;
    const question = `auth can-i ${verb} machinedeployments.cluster.x-k8s.io --subresource=scale -n ${NAMESPACE} ${account}`;
    await eventually(async () => assert.match((await lab.kubectl(question.split(" "))).stdout, /^no/));
    await tenant.pend("denied", "two");
    await tenant.says(new RegExp(`Stuck: .* 403 .*${AUTOSCALER}.* cannot ${verb} .*machinedeployments/scale`));
    assert.equal(await tenant.replicas("two"), 0);

    await apply(lab.sandbox, [tenant.role]);
    await tenant.says(/Grew two from 0 to 1/);
  });
}

describe("the simulators on the generic profile", function () {
  const lab = useLab(this, { profile: "generic", tenantApis: 1 });
  const tenant = useTenant(lab, "generic");
  const test = sequence(() => tenant.clear());
  growsPools(lab, tenant, test, "patch");

  test.step("hangs an autoscaler before 1.35.1 once another provider has raised the group's preferred version", async () => {
    const versions = [
      { name: "v1beta1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } },
    ];
    const group = "infrastructure.cluster.x-k8s.io";
    const spec = { group, scope: "Namespaced", names: { kind: "Other", plural: "others" }, versions };
    await apply(lab.sandbox, [
      object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `others.${group}`, { spec }),
    ]);
    // Until discovery has the new version, the autoscaler would grow the pool.
    await eventually(async () =>
      assert.equal((await lab.live.request("GET", `/apis/${group}`)).versions[0].version, "v1beta1"),
    );
    await tenant.run("v1.34.3");
    await tenant.pend("hung", "three");
    await tenant.says(/Stuck: GET .*v1beta1\/namespaces\/lab\/kubevirtmachinetemplates: 404/);
    assert.equal(await tenant.replicas("three"), 0);

    // The release that copes needs a newer tenant.
    await tenant.run("v1.35.1");
    await tenant.says(/Stuck: It waits for resource.k8s.io\/v1/);
    await lab.patch("KamajiControlPlane", NAMESPACE, "acme", { spec: { version: "v1.34.9" } });
    await tenant.says(/Grew three from 0 to 1/);
  });

  test.step("starts no more Proxmox VMs than their cluster has addresses", async () => {
    const ipv4Config = { addresses: ["10.0.0.1-10.0.0.2"], gateway: "10.0.0.1", prefix: 24, metric: 100 };
    const own = {
      KubevirtCluster: { kind: "ProxmoxCluster", spec: { ipv4Config, dnsServers: ["10.0.0.1"] } },
      Cluster: { spec: { infrastructureRef: { kind: "ProxmoxCluster" } } },
      MachineDeployment: {
        spec: { replicas: 2, template: { spec: { infrastructureRef: { kind: "ProxmoxMachineTemplate" } } } },
      },
    };
    const onProxmox = (objects) => objects.map((item) => deepMerge(item, own[item.kind] ?? {}));
    await apply(lab.sandbox, onProxmox(controlPlane("pve", "v1alpha2")));
    const [config, , deployment] = await pool(lab.sandbox, "pve", "pve", BOOTSTRAP_TOKEN);
    const spec = { template: { spec: { sourceNode: "pve-1", templateID: 100 } } };
    const template = object(INFRASTRUCTURE, "ProxmoxMachineTemplate", "pve-1", { spec });
    await apply(lab.sandbox, onProxmox([config, template, deployment]));
    await until(lab.sandbox, "proxmoxmachines", ".items[*].status.conditions[*].message", /Every address/);
    await until(lab.sandbox, "proxmoxmachines", ".items[*].status.ready", /^true$/);
  });
});

describe("the simulators on the cozystack profile", function () {
  const lab = useLab(this, { tenantApis: 1 });
  const tenant = useTenant(lab, "cozystack");
  const create = (item, args = "") => kubectl(lab.sandbox, `create -f - ${args}`.trim(), [item]);
  const dryRun = (item) =>
    create(item, `--dry-run=server --validate=false --namespace=${item.metadata.namespace ?? NAMESPACE}`);
  const test = sequence(() => tenant.clear());
  growsPools(lab, tenant, test, "update");

  test.step("grows no pool that declares no size, and none while the autoscaler stalls", async () => {
    const key = "capacity.cluster-autoscaler.kubernetes.io/cpu";
    const declare = (cpu) =>
      lab.patch("MachineDeployment", NAMESPACE, "three", { metadata: { annotations: { [key]: cpu } } });
    // A fault does not stop a scan that has begun, so it is set before there is a pod.
    await lab.sandbox.setFault({ kind: "autoscaler-stalls", namespace: NAMESPACE, name: "acme" });
    await tenant.pend("waiting", "three");
    await tenant.says(/Stuck: The fault autoscaler-stalls/);
    assert.equal(await tenant.replicas("three"), 0);

    await declare(null);
    await lab.sandbox.clearFaults();
    await tenant.says(/No pool can grow for waiting/);
    await declare("1");
    await tenant.says(/Grew three from 0 to 1/);
  });

  test.step("starts no VM that KubeVirt or its pod's API server refuses, and says why", async () => {
    const spread = (more) => ({
      topologySpreadConstraints: [{ maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "ScheduleAnyway", ...more }],
    });
    const cases = {
      gpus: [vmOf({ instanceType: "gn1.xlarge", gpus: [{ name: "nvidia.com/L40S" }] }), /gpus conflicts/],
      absent: [vmOf({ instanceType: "cx1.large" }), /cx1.large does not exist/],
      domains: [vmOf({}, spread({ minDomains: 2 })), /pod is invalid: .*minDomains/],
      keys: [
        vmOf({}, spread({ matchLabelKeys: ["cluster.x-k8s.io/cluster-name"] })),
        /pod is invalid: .*matchLabelKeys/,
      ],
      spread: [vmOf({}, spread({})), /The Node is registered/],
    };
    const outcomes = Object.entries(cases).map(async ([name, [spec, message]]) => {
      const [config, , deployment] = await pool(lab.sandbox, "acme", name, BOOTSTRAP_TOKEN, 1, VERSION);
      const template = { spec: { template: { spec: { virtualMachineTemplate: { spec } } } } };
      await apply(lab.sandbox, [
        config,
        object(INFRASTRUCTURE, "KubevirtMachineTemplate", `${name}-1`, template),
        deployment,
      ]);
      await eventually(async () => {
        const [vm] = await lab.list("KubevirtMachine", NAMESPACE, { "cluster.x-k8s.io/deployment-name": name });
        assert.match(vm.status.conditions[0].message, message);
      });
    });
    await Promise.all(outcomes);
  });

  test.step("grows a tainted pool from zero only for a pod that tolerates it, into a Node and a VM as described", async () => {
    const rendered = (labels) => {
      const batch = { ...productionPool, labels: { ...productionPool.labels, ...labels }, maxReplicas: 1 };
      return render(fleetOf({ namespace: NAMESPACE, version: VERSION, nodeGroups: { batch } }));
    };
    const objects = rendered({});
    const { nodeLabels, kubelet } = machineConfig(objects)[0].machine;
    const more = { machine: { nodeLabels, kubelet: { extraConfig: kubelet.extraConfig } } };
    const [config, machine, plain] = await pool(lab.sandbox, "acme", "batch", BOOTSTRAP_TOKEN, 1, VERSION, more);
    const deployment = (labels) => {
      const { metadata, spec } = only(rendered(labels), "MachineDeployment");
      const template = { metadata: spec.template.metadata };
      return deepMerge(plain, { metadata: { annotations: metadata.annotations }, spec: { template } });
    };
    const { spec } = only(objects, "KubevirtMachineTemplate");
    await apply(lab.sandbox, [config, { ...machine, spec }, deployment({})]);

    const pend = (name, tolerations?) => {
      const nodeSelector = { "example.org/tier": "gold", "topology.kubernetes.io/zone": "east" };
      const spec = { containers: [{ name: "app", image: "app" }], nodeSelector, tolerations };
      return tenant.kubectl("create -f -", [object("v1", "Pod", name, { spec })]);
    };
    await pend("intolerant");
    await tenant.says(/No pool can grow for intolerant/);
    assert.equal(await tenant.replicas("batch"), 0);
    await pend("tolerant", [{ key: "dedicated", value: "batch", effect: "NoSchedule" }]);
    await tenant.says(/Grew batch from 0 to 1/);

    const ofPool = { "cluster.x-k8s.io/deployment-name": "batch" };
    const vm = await eventually(async () => {
      const [found] = await lab.list("KubevirtMachine", NAMESPACE, ofPool);
      assert.match(found.status.conditions[0].message, /lab\/network-attachment-definitions\/storage does not exist/);
      return found.metadata.name;
    });
    const names = { kind: "NetworkAttachmentDefinition", plural: "network-attachment-definitions" };
    const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }];
    const definition = { spec: { group: "k8s.cni.cncf.io", scope: "Namespaced", names, versions } };
    await apply(lab.sandbox, [
      object("v1", "Namespace", "shared"),
      object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${names.plural}.k8s.cni.cncf.io`, definition),
    ]);
    for (const [namespace, name] of [
      [NAMESPACE, "storage"],
      ["shared", "vlan-7"],
    ]) {
      // A new kind is served a moment after its definition is stored.
      await eventually(() =>
        lab.live.create(object("k8s.cni.cncf.io/v1", names.kind, name, { metadata: { namespace } })),
      );
      assert.ok(await lab.get(names.kind, namespace, name));
    }
    await lab.settled(NAMESPACE, "batch", 1);

    const node = async () => JSON.parse(await tenant.kubectl(`get node ${vm} --output=json`));
    const hasLabels = (wanted) =>
      eventually(async () => {
        const { labels } = (await node()).metadata;
        assert.deepEqual(labels, { ...labels, ...wanted });
      });
    await hasLabels(productionPool.labels);
    const ours = (await node()).spec.taints.filter(({ key }) => !key.startsWith("node."));
    assert.deepEqual(ours, productionPool.taints);
    const disks = async () => (await lab.names("DataVolume", NAMESPACE)).filter((name) => name.startsWith(vm));
    assert.deepEqual(
      await disks(),
      ["ceph", "longhorn", "scratch", "system"].map((name) => `${vm}-disk-${name}`),
    );

    // Cluster API takes these to the same Node.
    const copied = { "a.node.cluster.x-k8s.io/team": "b", "node-restriction.kubernetes.io/pool": "other" };
    await apply(lab.sandbox, [deployment(copied)]);
    await hasLabels(copied);
    assert.deepEqual(await lab.names("KubevirtMachine", NAMESPACE, ofPool), [vm]);

    await tenant.clear();
    await kubectl(lab.sandbox, "delete machinedeployment batch --wait=false");
    await eventually(async () => assert.deepEqual(await disks(), []), 300);
  });

  test.step("holds an import that has no credentials, CA bundle, access mode, consumer or claim of its own", async () => {
    const http = { url: "https://images.example.org/talos" };
    const storageClass = (name, more = {}) =>
      object("storage.k8s.io/v1", "StorageClass", name, { provisioner: "example.org/csi", ...more });
    const accessModes = ["ReadWriteOnce"];
    const late = { storage: { storageClassName: "late", accessModes } };
    const volume = (name, spec, metadata = {}) =>
      object("cdi.kubevirt.io/v1beta1", "DataVolume", name, { metadata, spec: deepMerge(disk({ http }), spec) });
    await apply(lab.sandbox, [
      storageClass("unknown"),
      storageClass("late", { volumeBindingMode: "WaitForFirstConsumer" }),
      object("v1", "PersistentVolumeClaim", "taken", { spec: { accessModes, resources: disk({}).storage.resources } }),
      volume("private", { source: { http: { secretRef: "mirror", certConfigMap: "mirror" } } }),
      volume("unknown", { storage: { storageClassName: "unknown" } }),
      volume("late", late),
      volume("eager", late, { annotations: { "cdi.kubevirt.io/storage.bind.immediate.requested": "true" } }),
      volume("taken", {}),
    ]);
    const says = (name, message) =>
      until(lab.sandbox, `datavolume/${name}`, '.status.conditions[?(@.type=="Running")].message', message);
    await says("unknown", /No access mode/);
    await says("late", /Nothing uses the claim/);
    await says("eager", /Import Complete/);
    await says("taken", /belongs to no DataVolume/);
    await says("private", /no Secret mirror/);
    await create(object("v1", "Secret", "mirror", { stringData: { accessKeyId: "a", secretKey: "b" } }));
    await says("private", /no ConfigMap mirror/);
    await create(object("v1", "ConfigMap", "mirror"));
    await says("private", /Import Complete/);

    const tiny = { storage: { resources: { requests: { storage: "1Ki" } } } };
    await assert.rejects(dryRun(volume("bad", tiny)), /at least 1Mi/);
    await assert.rejects(dryRun(volume("bad", { source: { http: { url: "ftp://example.org" } } })), /URL begins with/);
    await assert.rejects(dryRun(volume("bad", { source: { blank: {} } })), /exactly one source/);
  });

  test.step("refuses what the Proxmox provider's webhooks refuse", async () => {
    const machine = (network) => dryRun(object(INFRASTRUCTURE, "ProxmoxMachine", "m", { spec: { network } }));
    for (const mtu of [undefined, 1, 1280]) await machine({ default: { bridge: "vmbr0", mtu } });
    await assert.rejects(machine({ default: { bridge: "vmbr0", mtu: 1279 } }), /at least 1280/);
    await assert.rejects(machine({}), /default device/);
    const spec = { externalManagedControlPlane: true, dnsServers: ["10.0.0.2"] };
    await assert.rejects(
      dryRun(object(INFRASTRUCTURE, "ProxmoxCluster", "c", { spec })),
      /needs addresses|at least one ip/,
    );
  });

  test.step("refuses a host under the root host but outside the namespace's own, also for a tenant's API", async () => {
    const namespace = (name, host?) =>
      object("v1", "Namespace", name, { metadata: { labels: { "namespace.cozystack.io/host": host } } });
    const ingress = (host, where = "tenant-shop", more = {}) =>
      dryRun(
        object("networking.k8s.io/v1", "Ingress", "i", {
          metadata: { namespace: where },
          spec: { rules: [{ host }], ...more },
        }),
      );
    await lab.create(namespace("tenant-shop", "shop.example.org"), namespace("tenant-bare"));
    await ingress("shop.k8s.example.org");
    await create(namespace("tenant-root", "example.org"));
    await eventually(() => assert.rejects(ingress("shop.k8s.example.org"), /must lie within/));

    for (const host of ["shop.example.org", "*.shop.example.org", "shop.test", "notexample.org"]) await ingress(host);
    await ingress("shop.k8s.example.org", "tenant-bare");
    for (const host of ["example.org", "myshop.example.org", "*.shop.test"])
      await assert.rejects(ingress(host), /must lie within/);
    await assert.rejects(ingress("shop.test", "tenant-shop", { tls: [{ hosts: ["example.org"] }] }), /must lie within/);
    await assert.rejects(ingress(undefined), /names a host in each rule/);

    await kubectl(lab.sandbox, "create -f - --namespace=tenant-shop", controlPlane("shop"));
    const expose = (hostname) =>
      lab.patch("KamajiControlPlane", "tenant-shop", "shop", { spec: { network: { ingress: { hostname } } } });
    await expose("shop.k8s.example.org:443");
    await tenant.says(/Ingress tenant-shop\/shop: .*must lie within/);
    await expose("api.shop.example.org:443");
    await until(lab.sandbox, "ingress/shop --namespace=tenant-shop", ".spec.rules[0].host", /^api.shop.example.org$/);
  });
});

import assert from "node:assert/strict";
import { statusText } from "../../../cli/status/text";
import { LiveView } from "../../../components/live/view";
import { joinPlaceholders } from "../../../components/model/identity/join";
import { Clock } from "../../../operations/status/diagnosis";
import { describeFleet } from "../../../operations/status/report";
import { issue } from "../../../sandbox/certificates";
import { goldenNamed, poolFleet, resolved } from "../../support/fleets";
import { minutesAgo, now } from "../../support/memory-cluster";
import { base64, counts, healthyCluster, holds, inDays, tenant, tokens, worker } from "./support";

describe("status", () => {
  let cluster;
  beforeEach(() => (cluster = healthyCluster()));

  const look = async (request = { declared: [tenant] }) =>
    describeFleet(new LiveView(cluster), new Clock(now, 600), request);
  const problems = async () =>
    (await look()).problems.map(
      ({ severity, link, pool, message, remedy }) =>
        `${severity} ${link}${pool ? ` of ${pool}` : ""}: ${message} ${remedy}`,
    );

  const machineIs = (status) => (cluster.find("Machine").status = status);
  const edit = (kind, name, manager, fieldsV1, more = {}) =>
    cluster.find(kind, name).metadata.managedFields.push({ manager, operation: "Update", fieldsV1, ...more });
  const addDisk = (status) => {
    const [{ metadata }] = cluster.find("KubevirtMachine").spec.virtualMachineTemplate.spec.dataVolumeTemplates;
    cluster.add("DataVolume", `tenant-acme/${worker}-${metadata.name}`, { status });
  };

  const endpointIs = (controlPlaneEndpoint) => {
    cluster.add("ProxmoxCluster", "tenant-acme/acme", { spec: { controlPlaneEndpoint } });
    const message = "the ProxmoxCluster cluster has been provisioned with a mismatching host";
    cluster.merge("KamajiControlPlane", "", { status: holds("InfrastructureClusterPatched", "False", { message }) });
  };
  const talosIs = (version) => {
    const { spec } = cluster.find("TalosConfigTemplate").spec.template;
    spec.data = spec.data.replace(":v1.13.6", `:${version}`);
  };

  it("picks tenants by their Clusters' labels, and by the files' where there is no Cluster", async () => {
    cluster.merge("Cluster", "", { metadata: { labels: { owner: "sales" } } });
    const absent = resolved(poolFleet({}, {}, { name: "new", labels: { owner: "research" } })).tenants[0].tenant;
    const picked = async (selector) => {
      const { tenants } = await look({ selector, declared: [tenant, absent] });
      return tenants.map((each) => each.tenant);
    };
    assert.deepEqual(await picked("owner=sales"), ["tenant-acme/acme"]);
    assert.deepEqual(await picked("owner!=sales"), ["tenant-acme/new"]);
    await assert.rejects(picked("tier"), /picks no tenant/);
  });

  it("is content with an old Talos once the signer was restarted for its address, until the next renewal", async () => {
    talosIs("v1.11.6");
    cluster.merge("Certificate", "tls-cert", {
      spec: { ipAddresses: [joinPlaceholders.apiAddress] },
      status: { revision: 2 },
    });
    const annotations = { "talos-fleet/signer-addresses-revision": "2" };
    cluster.merge("KamajiControlPlane", "", { spec: { deployment: { podAdditionalMetadata: { annotations } } } });
    assert.deepEqual(await problems(), []);
    cluster.merge("Certificate", "tls-cert", { status: { revision: 3 } });
    assert.match((await problems()).join(), /renewed \(revision 3\), but is not served yet/);
  });

  it("shows a healthy tenant's versions, workers and bounds, and no problem", async () => {
    const status = await look();
    assert.deepEqual([status.problems, status.unchecked], [[], []]);
    assert.match(
      statusText(status),
      /^tenant-acme\/acme +v1\.\d+\.\d+ +1\/1 +ok\n {2}md0 +v1\.\S+ +v1\.13\.6 +1\/1 +1-3 +complete +ok$/m,
    );
  });

  const cases = {
    "a golden deleted under a healthy pool": [
      () => cluster.drop("DataVolume"),
      /^error golden of md0: .*does not exist/,
    ],
    "a revoked right to clone": [
      () => {
        machineIs({});
        cluster.mayClone = false;
      },
      /^error clone of md0: VMs in tenant-acme may not clone/,
    ],
    "a golden larger than the disk": [
      () => {
        machineIs({});
        cluster.add("PersistentVolumeClaim", `cozy-public/${goldenNamed()}`, {
          status: { capacity: { storage: "30Gi" } },
        });
      },
      /^error clone of md0: .*Raise diskSize to at least 30Gi/,
    ],
    "a clone that does not end": [
      () => {
        machineIs({});
        addDisk({ phase: "CloneScheduled", ...holds("Bound", "False", { message: "No space\nleft" }) });
      },
      /^error clone of md0: .*\(CloneScheduled\): No space left\./,
    ],
    "a blank disk that is not made": [
      () => {
        machineIs({});
        addDisk({ phase: "Succeeded" });
        const { dataVolumeTemplates } = cluster.find("KubevirtMachine").spec.virtualMachineTemplate.spec;
        dataVolumeTemplates.push({ metadata: { name: "disk-data" }, spec: { source: { blank: {} } } });
        cluster.add("DataVolume", `tenant-acme/${worker}-disk-data`, { status: { phase: "Pending" } });
      },
      /^error clone of md0: The blank disk .*-disk-data is not finished \(Pending\).* Check the StorageClass/,
    ],
    "a control plane without its DataStore": [
      () => {
        cluster.merge("KamajiControlPlane", "", { status: { ready: false } });
        cluster.drop("DataStore");
      },
      /^error control-plane: .*DataStore tenant-root does not exist/,
    ],
    "a DataStore that Kamaji's webhook did not find": [
      () => {
        cluster.merge("KamajiControlPlane", "", { status: holds("TenantControlPlaneCreated", "False") });
        cluster.drop("DataStore");
      },
      /^error control-plane: .*DataStore tenant-root does not exist\. Create or mend/,
    ],
    "a control plane whose pods are being replaced": [
      () => {
        const why = {
          message: "TenantControlPlane in Unknown status, enqueue back",
          lastTransitionTime: minutesAgo(1),
        };
        cluster.merge("KamajiControlPlane", "", {
          status: { ready: false, ...holds("KamajiControlPlaneIsReady", "False", why) },
        });
      },
      /^waiting control-plane: Some of the control plane's pods are restarting/,
    ],
    "a changed host on Proxmox, under a control plane that still says ready": [
      () => endpointIs({ host: "first.example.test", port: 443 }),
      /^error control-plane: .*InfrastructureClusterPatched.*mismatching host.*back to first\.example\.test,/,
    ],
    "a host added on Proxmox": [() => endpointIs({ host: "192.0.2.7", port: 6443 }), /host back to none,/],
    "a load balancer that moved on Proxmox": [
      () => {
        endpointIs({ host: "192.0.2.7", port: 6443 });
        delete cluster.find("KamajiControlPlane").spec.network.ingress;
      },
      /the load balancer's address 192\.0\.2\.7 again/,
    ],
    "a Talos that dials the signer at an address that its certificate lacks": [
      () => talosIs("v1.12.2"),
      /^error certificate of md0: Talos v1\.12\.2 dials the signer at .*reboot every 70 minutes/,
    ],
    "a version that Kamaji refused": [
      () =>
        cluster.merge("KamajiControlPlane", "", {
          status: { version: "v1.33.1", ...holds("TenantControlPlaneCreated", "False") },
        }),
      /^error control-plane: Kamaji refused.*set version back to v1.33.1/,
    ],
    "a control plane that is down, once, and not for each worker that it takes along": [
      () => {
        cluster.merge("KamajiControlPlane", "", { status: { ready: false } });
        cluster.merge("Machine", "", { status: holds("NodeHealthy", "Unknown") });
      },
      /^error control-plane: The control plane is no longer ready/,
    ],
    "a token that has not reached the tenant": [
      () => cluster.drop("ClusterResourceSetBinding"),
      /^error token: .*not reached/,
    ],
    "a wrong Talos token": [
      () => cluster.merge("Secret", "talos-secrets", { data: { token: base64("others.zzzzzzzzzzzzzzzz") } }),
      /^error token of md0: .*Talos token/,
    ],
    "a revoked bootstrap token": [
      () => {
        const { data } = cluster.find("Secret", "bootstrap-tokens");
        data["objects.yaml"] = base64(
          Buffer.from(data["objects.yaml"], "base64").toString().replaceAll("true", "false"),
        );
      },
      /^error token of md0: .*revoked/,
    ],
    "a deleted template": [
      () => cluster.drop("TalosConfigTemplate"),
      /^error machine of md0: TalosConfigTemplate .*does not exist/,
    ],
    "a config that the bootstrap provider refused, without quoting it": [
      () => {
        machineIs({});
        cluster.find("Machine").spec.bootstrap = { configRef: { kind: "TalosConfig", name: worker } };
        const failure = { reason: "DataSecretGenerationFailed", message: `unknown keys\ntoken: ${tokens.token}` };
        cluster.add("TalosConfig", `tenant-acme/${worker}`, { status: holds("DataSecretAvailable", "False", failure) });
      },
      /^error machine of md0: .*refused the config of acme-md0-abcde: unknown keys\. /,
    ],
    "a VM that does not join": [
      () => machineIs({ infrastructureReady: true }),
      /^error node of md0: .*has no Node.*50001/,
    ],
    "a VM that dials an old address": [
      () => {
        machineIs({ infrastructureReady: true });
        cluster.add("Service", "tenant-acme/acme", { spec: { clusterIP: "10.96.0.99" } });
      },
      /^error control-plane of md0: .*no longer the API's address.*credentialsGeneration/,
    ],
    "a VM that does not join, before the health check replaces it": [
      () =>
        machineIs({
          infrastructureReady: true,
          ...holds("InfrastructureReady", "True", { lastTransitionTime: minutesAgo(6) }),
        }),
      /^error node of md0/,
    ],
    "an old pool that was scaled just now as waiting": [
      () => {
        cluster.merge("MachineDeployment", "", { spec: { replicas: 2 } });
        edit(
          "MachineDeployment",
          "",
          "cluster-autoscaler",
          { "f:spec": { "f:replicas": {} } },
          { time: minutesAgo(1) },
        );
      },
      /^waiting machine of md0: The pool is scaling/,
    ],
    "a pool that stands still below its size": [
      () => cluster.merge("MachineDeployment", "", { spec: { replicas: 2 } }),
      /^error machine of md0: The pool is scaling, with 1 of 2 workers/,
    ],
    "a young Machine as waiting": [
      () => {
        machineIs({});
        cluster.merge("Machine", "", { metadata: { creationTimestamp: minutesAgo(9) } });
      },
      /^waiting machine of md0/,
    ],
    "a drain, with the pod that holds it": [
      () =>
        cluster.merge("Machine", "", {
          metadata: { deletionTimestamp: minutesAgo(11) },
          status: holds("DrainingSucceeded", "False", { message: "* Pod default/db: cannot evict" }),
        }),
      /^error drain of md0: .*: Pod default\/db: cannot evict\. .*PodDisruptionBudget/,
    ],
    "a certificate that was not renewed in time": [
      () => cluster.merge("Certificate", "tls-cert", { status: { notAfter: inDays(10) } }),
      /^warning certificate: .*acme-talos-tls-cert expires on 2045-01-11/,
    ],
    "an expired certificate": [
      () => cluster.merge("Certificate", "talos-ca", { status: { notAfter: inDays(-1) } }),
      /^error certificate: .*expired on 2044-12-31/,
    ],
    "an addon that failed, and not one that waits for it": [
      () => {
        cluster.merge("HelmRelease", "cilium", { status: holds("Ready", "False", { reason: "DependencyNotReady" }) });
        cluster.merge("HelmRelease", "coredns", { status: holds("Ready", "False", { reason: "InstallFailed" }) });
      },
      /^error addon: HelmRelease tenant-acme\/acme-coredns/,
    ],
    "a health check deleted by hand": [
      () => cluster.drop("MachineHealthCheck"),
      /^warning not-applied: .*MachineHealthCheck tenant-acme\/acme-md0/,
    ],
    "a pool that is only in the files": [() => cluster.drop("MachineDeployment"), /^warning not-applied of md0/],
    "a field set by hand": [
      () => edit("KamajiControlPlane", "", "kubectl-edit", { "f:spec": { "f:replicas": {} } }),
      /^warning hand-edit: KamajiControlPlane .*kubectl-edit set spec.replicas/,
    ],
    "an edit outside the tenant's namespace": [
      () => edit("RoleBinding", "tenant-acme.acme-kccm", "kubectl-edit", { "f:subjects": {} }),
      /^warning hand-edit: RoleBinding kube-system\/tenant-acme.acme-kccm/,
    ],
    "a pool scaled outside its bounds": [
      () => cluster.merge("MachineDeployment", "", { spec: { replicas: 4 }, status: counts(4) }),
      /^warning hand-edit of md0: .*scaled to 4, outside its bounds of 1 to 3/,
    ],
  };
  for (const [title, [spoil, expected]] of Object.entries(cases)) {
    it(`names ${title}`, async () => {
      spoil();
      const found = await problems();
      assert.equal(found.length, 1, found.join("\n"));
      assert.match(found[0], expected);
      assert.doesNotMatch(found[0], /([abcdz])\1{15}/);
      assert.deepEqual(
        (await look()).tenants.map((it) => it.tenant),
        ["tenant-acme/acme"],
      );
    });
  }

  it("names the earliest of several broken links", async () => {
    machineIs({});
    cluster.drop("DataVolume");
    cluster.merge("KamajiControlPlane", "", { status: { ready: false } });
    const [{ link, pools }] = (await look()).tenants;
    assert.deepEqual([link, pools[0].link], ["golden", "golden"]);
  });

  it("warns of the workers' copy of a CA 90 days ahead, and tells a CA with a new key", async () => {
    const seconds = Math.round((Date.parse(inDays(60)) - Date.now()) / 1000);
    const [given, renewed] = await Promise.all([1, 2].map(() => issue({ commonName: "talos", isCA: true, seconds })));
    cluster = healthyCluster({ talosCa: base64(given.cert) });
    assert.match((await problems()).join(), /^warning certificate of md0: The workers' copy of the Talos CA expires/);
    machineIs({ infrastructureReady: true });
    cluster.add("Secret", "tenant-acme/acme-talos-ca", { data: { "tls.crt": base64(renewed.cert) } });
    assert.match((await problems())[0], /^error certificate of md0: The Talos CA has a new key/);
  });

  it("takes neither scaling, controllers nor a stranger's label for an edit", async () => {
    edit("MachineDeployment", "", "kubectl", { "f:spec": { "f:replicas": {} } }, { subresource: "scale" });
    edit("MachineDeployment", "", "kubectl-label", { "f:metadata": { "f:labels": { "f:team": {} } } });
    edit("Cluster", "", "manager", { "f:spec": { "f:controlPlaneEndpoint": {} } });
    assert.deepEqual(await problems(), []);
  });

  it("shows how far a roll is", async () => {
    cluster.merge("MachineDeployment", "", { spec: { replicas: 3 }, status: { ...counts(4), updatedReplicas: 1 } });
    assert.match(statusText(await look()), /md0 .* 1\/3 new, 3 old/);
  });

  it("does not take what it may not read for missing", async () => {
    cluster.forbidden = ["Secret", "TalosConfigTemplate", "HelmRelease"];
    const { problems, unchecked } = await look();
    assert.deepEqual([problems, unchecked.map(({ what }) => what).sort()], [[], cluster.forbidden.toSorted()]);
    cluster.forbidden = ["Machine"];
    await assert.rejects(look(), /machines is forbidden/);
  });

  it("makes no more requests for a hundred healthy tenants than for one", async () => {
    await look({});
    const forOne = cluster.requests.splice(0).length;
    const own = JSON.stringify(cluster.objects.filter(({ metadata }) => metadata.namespace === "tenant-acme"));
    for (let i = 1; i < 100; i++) cluster.objects.push(...JSON.parse(own.replaceAll("tenant-acme", `tenant-${i}`)));
    assert.match(statusText(await look({})), /100 of 100 tenants ok/);
    assert.equal(cluster.requests.length, forOne);
  });

  it("refuses a tenant that it does not know, with the nearest", () =>
    assert.rejects(look({ only: ["acne"] }), /The nearest is acme/));
});

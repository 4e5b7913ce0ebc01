import assert from "node:assert/strict";
import { golden, platform } from "../support/fleets";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";
import { sequence } from "./support/sequence";

const config = `apiVersion: apiserver.config.k8s.io/v1beta1
kind: AuthenticationConfiguration
jwt:
  - issuer: {url: "https://login.example.test", audiences: [app]}
    claimMappings: {username: {claim: email, prefix: ""}}
`;

describe("tenants with API servers and workers of their own", function () {
  const lab = useLab(this, { tenantApis: 3 });
  const test = sequence();
  let stack;

  const tenantIn = (namespace, more = {}) => ({
    name: "app",
    namespace,
    host: `${namespace}.example.test`,
    deletionProtection: false,
    nodeGroups: { md0: { minReplicas: 1 } },
    ...more,
  });
  const users = [
    { email: "first@example.test", role: "admin" },
    { email: "second@example.test", role: "view" },
    { email: "third@example.test", role: "view" },
  ];
  const healthy = tenantIn("healthy", {
    oidc: { mode: "CustomConfig", customConfig: { config }, users },
    addons: { velero: { enabled: true }, ingressNginx: { enabled: true, hosts: ["shop.example.test"] } },
    nodeGroups: { md0: { minReplicas: 2, roles: ["ingress-nginx"] }, empty: {} },
  });
  const stuck = tenantIn("stuck", { deleteVolumes: true });
  const byAddress = { talos: { version: "v1.12.2" }, osImage: { factory: {} } };
  const gone = tenantIn("gone", {
    oidc: { ...healthy.oidc, users: users.slice(0, 1) },
    nodeGroups: { md0: { minReplicas: 1, ...byAddress }, idle: byAddress },
  });
  const fleet = {
    platform: { ...platform, createNamespaces: true, timeouts: { teardown: "20s" } },
    catalog: { images: [golden("v1.13.6"), golden("v1.13.5")] },
    tenants: [healthy, stuck, gone],
  };

  const inTenant = async (namespace, ...args) =>
    lab.kubectl(["--kubeconfig", await lab.sandbox.tenantKubeconfig(namespace, "app"), ...args]);

  /** Whether the signer's certificate lists the Service's address, and how often the pods have been replaced. */
  async function signerIn(namespace) {
    const { spec } = await lab.get("Certificate", namespace, "app-talos-tls-cert");
    const { clusterIP } = (await lab.get("Service", namespace, "app")).spec;
    const restarts = (await lab.get("Deployment", namespace, "app")).metadata.generation - 1;
    return { listed: spec.ipAddresses?.join() === clusterIP, restarts };
  }

  /** What the tenant's own API server lets each user do. */
  async function rights(namespace = "healthy") {
    const can = async (email, ...action) =>
      (await inTenant(namespace, "auth", "can-i", ...action, "--as", email)).stdout.trim();
    const found = [];
    for (const { email } of users) {
      const answers = [await can(email, "delete", "nodes"), await can(email, "list", "pods")].join();
      found.push({ "yes,yes": "admin", "no,yes": "view", "no,no": "none" }[answers] ?? answers);
    }
    return found;
  }

  test.step("reach their minimum of available Machines after one up, three of one name side by side", async () => {
    stack = await lab.stack("tenants");
    await stack.write(fleet).up();
    await lab.settled("healthy", "app-md0", 2);
    await lab.settled("stuck", "app-md0", 1);
    await lab.settled("gone", "app-md0", 1);
    assert.equal(JSON.parse((await inTenant("healthy", "get", "nodes", "-o", "json")).stdout).items.length, 2);

    const distinct = async (kind, pick) =>
      new Set((await lab.list(kind, undefined, { "talos-fleet/tenant": "app" })).map(pick)).size;
    assert.equal(await distinct("KamajiControlPlane", ({ spec }) => spec.dataStoreSchema), 3);
    assert.equal(
      await distinct("ClusterRoleBinding", ({ subjects }) => `${subjects[0].namespace}/${subjects[0].name}`),
      6,
    );
    assert.equal(await distinct("Secret", ({ data }) => data.token ?? "none"), 4);
  });

  test.step("restart a control plane once for the pools that dial its signer by address, and no other", async () => {
    assert.deepEqual(await signerIn("gone"), { listed: true, restarts: 1 });
    assert.deepEqual(await signerIn("healthy"), { listed: false, restarts: 0 });
  });

  test.step("grant OIDC users their roles, in that tenant alone", async () => {
    await eventually(async () => assert.deepEqual(await rights(), ["admin", "view", "view"]));
    await eventually(async () => assert.deepEqual(await rights("gone"), ["admin", "none", "none"]));
  });

  test.step("give each controller its own rights on the management cluster, and pods that meet the restricted standard", async () => {
    const can = async (account, namespace, ...action) =>
      (
        await lab.kubectl([
          "auth",
          "can-i",
          ...action,
          "-n",
          namespace,
          "--as",
          `system:serviceaccount:healthy:app-${account}`,
        ])
      ).status === 0;
    assert.equal(
      await can(
        "cluster-autoscaler",
        "healthy",
        "update",
        "machinedeployments.cluster.x-k8s.io",
        "--subresource=scale",
      ),
      true,
    );
    assert.equal(await can("cluster-autoscaler", "stuck", "list", "machinedeployments.cluster.x-k8s.io"), false);
    assert.equal(await can("kccm", "healthy", "create", "services"), true);
    assert.equal(await can("kcsi", "healthy", "create", "datavolumes.cdi.kubevirt.io"), true);
    for (const account of ["cluster-autoscaler", "kccm", "kcsi"])
      assert.equal(await can(account, "healthy", "get", "secrets"), false);

    const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
    await lab.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: "restricted", labels } });
    const admit = (spec) =>
      lab.kubectl(
        ["create", "--dry-run=server", "-n", "restricted", "-f", "-"],
        JSON.stringify({ apiVersion: "v1", kind: "Pod", metadata: { name: "p" }, spec }),
      );
    const deployments = await lab.list("Deployment", "healthy", { "talos-fleet/tenant": "app" });
    assert.equal(deployments.length, 3);
    for (const { spec } of deployments) {
      const result = await admit(spec.template.spec);
      assert.equal(result.status, 0, result.output);
    }
    assert.match((await admit({ containers: [{ name: "c", image: "i" }] })).stderr, /violates PodSecurity/);
  });

  describe("after an edit of the image, the bounds, the users and the addons", () => {
    let workers;

    test.prepare(async () => {
      workers = await lab.names("Machine", "healthy");
      healthy.nodeGroups.md0.osImage = { builtin: { version: "v1.13.5" } };
      healthy.nodeGroups.empty = { minReplicas: 1, ...byAddress };
      healthy.oidc.users = [
        { ...users[0], role: "view" },
        { ...users[1], role: "admin" },
      ];
      healthy.addons.velero.enabled = false;
      gone.oidc.mode = "None";
      await stack.write(fleet).up();
    });

    test.step("roll to the end", async () => {
      await lab.settled("healthy", "app-md0", 2);
      await eventually(async () =>
        assert.deepEqual(
          (await lab.names("Machine", "healthy")).filter((name) => workers.includes(name)),
          [],
        ),
      );
    });

    test.step("grow an empty pool to its raised minimum", () => lab.settled("healthy", "app-empty", 1));

    test.step("serve the address for a pool that moved to an older Talos, and then show no change", async () => {
      assert.deepEqual(await signerIn("healthy"), { listed: true, restarts: 1 });
      assert.deepEqual(await stack.changes(), []);
    });

    test.step("change roles and revoke the removed user", () =>
      eventually(async () => assert.deepEqual(await rights(), ["view", "admin", "none"])));

    test.step("revoke everyone where OIDC is turned off, and take its flag and volume from the API server", async () => {
      await eventually(async () => assert.deepEqual(await rights("gone"), ["none", "none", "none"]));
      const { spec } = await lab.get("KamajiControlPlane", "gone", "app");
      assert.doesNotMatch(JSON.stringify(spec), /authentication-config/);
      assert.equal(await lab.get("Secret", "gone", "app-oidc-authn-config"), undefined);
    });

    test.step("have removed the addon", async () =>
      assert.equal(await lab.get("HelmRelease", "healthy", "app-velero"), undefined));
  });

  describe("when they are removed", () => {
    let result;

    /** Everything in a namespace that teardown could leave behind. */
    async function leftIn(namespace) {
      const kinds = [
        "Cluster",
        "KamajiControlPlane",
        "TenantControlPlane",
        "MachineDeployment",
        "Machine",
        "HelmRelease",
      ];
      kinds.push(
        "KubevirtMachineTemplate",
        "TalosConfigTemplate",
        "Secret",
        "Service",
        "Deployment",
        "DataVolume",
        "Ingress",
      );
      const objects = (await Promise.all(kinds.map((kind) => lab.list(kind, namespace)))).flat();
      return objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`).sort();
    }
    const neighbours = ["DataVolume neighbour-data", "Service neighbour-balancer"];

    test.prepare(async () => {
      // What the cloud and CSI controllers would have made, for these tenants and for a neighbour.
      for (const { namespace } of fleet.tenants) {
        for (const cluster of ["app", "neighbour"]) {
          const metadata = (name) => ({
            name: `${cluster}-${name}`,
            namespace,
            labels: { "cluster.x-k8s.io/cluster-name": cluster },
          });
          await lab.create(
            {
              ...lab.kinds.Service,
              metadata: metadata("balancer"),
              spec: { type: "LoadBalancer", ports: [{ port: 80 }] },
            },
            {
              ...lab.kinds.DataVolume,
              metadata: metadata("data"),
              spec: { source: { blank: {} }, storage: { resources: { requests: { storage: "1Gi" } } } },
            },
          );
        }
      }
      await lab.sandbox.setFault({ kind: "helm-release-stuck", namespace: "stuck" });
      await lab.sandbox.setFault({ kind: "drain-blocked", namespace: "stuck" });
      await lab.sandbox.setFault({ kind: "tenant-api-down", namespace: "gone" });
      await lab.sandbox.setFault({ kind: "kamaji-deletion-stuck", namespace: "gone" });
      result = await stack.write({ ...fleet, tenants: [] }).tryUp();
    });

    test.step("a healthy one leaves only its data volume, which is named", async () => {
      await eventually(async () => assert.deepEqual(await leftIn("healthy"), ["DataVolume app-data", ...neighbours]));
      assert.match(result.output, /The data volumes of healthy\/app are kept: app-data\./);
    });

    test.step("one whose addons cannot finish deleting goes too, with its volumes as it asked", async () => {
      await eventually(async () => assert.deepEqual(await leftIn("stuck"), neighbours));
      assert.match(result.output, /did not finish deleting: .*HelmRelease stuck\/app-cilium/);
    });

    test.step("the run fails and names what Kamaji has not let go of, whose datastore Secret is left to it", async () => {
      assert.notEqual(result.status, 0);
      assert.match(
        result.output,
        /Tenant gone\/app is deleted, but these remain: TenantControlPlane gone\/app \(held by /,
      );
      assert.ok((await lab.get("Secret", "gone", "app-datastore-config")).metadata.finalizers);
    });

    test.step("the next run finishes the one whose API is gone", async () => {
      await lab.sandbox.clearFaults("kamaji-deletion-stuck");
      await stack.up();
      await eventually(async () => assert.deepEqual(await leftIn("gone"), ["DataVolume app-data", ...neighbours]));
      assert.deepEqual(await lab.names("ClusterRole", undefined, { "talos-fleet/tenant": "app" }), []);
      assert.doesNotMatch(await stack.state(), /TenantCluster/);
    });
  });
});

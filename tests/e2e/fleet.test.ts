import assert from "node:assert/strict";
import { golden, goldenNamed, platform } from "../support/fleets";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";
import { sequence } from "./support/sequence";

describe("a fleet on the real engine", function () {
  const lab = useLab(this);
  const test = sequence();
  let stack, withoutFlux;

  const shared = {
    platform: { ...platform, createNamespaces: true, workerDefaults: { clone: false } },
    catalog: { images: [golden("v1.13.6"), golden("v1.13.5"), golden("v1.13.4")] },
  };
  const acme = {
    name: "acme",
    namespace: "tenant-acme",
    // Its GPU pool shares the others' golden.
    ignoreRules: ["gpu-driver-missing"],
    nodeGroups: {
      web: { minReplicas: 1, maxReplicas: 5, diskSize: "20Gi", roles: ["a", "b"], osImage: { builtin: {} } },
      batch: { minReplicas: 1 },
      gpu: { gpus: [{ name: "nvidia.com/AD102GL_L40S" }] },
    },
  };
  const globex = {
    name: "globex",
    namespace: "tenant-globex",
    nodeGroups: { general: { minReplicas: 1 } },
    addons: { fluxcd: { enabled: true } },
  };
  const save = () =>
    stack
      .write(shared, "platform.yaml")
      .write({ tenants: [acme] }, "acme.yaml")
      .write({ tenants: [globex] }, "globex.yaml");

  /** The templates that each pool names. It fails unless they exist. */
  async function templates() {
    const existing = [...(await lab.names("KubevirtMachineTemplate")), ...(await lab.names("TalosConfigTemplate"))];
    const byPool = {};
    for (const { metadata, spec } of await lab.list("MachineDeployment")) {
      const { infrastructureRef, bootstrap } = spec.template.spec;
      byPool[metadata.name] = { machine: infrastructureRef.name, config: bootstrap.configRef.name };
      for (const name of Object.values(byPool[metadata.name])) assert.ok(existing.includes(name), `${name} exists`);
    }
    return byPool;
  }

  const machineSets = (pool) =>
    lab.list("MachineSet", undefined, pool ? { "cluster.x-k8s.io/deployment-name": pool } : {});
  const namesOf = (objects) => objects.map(({ metadata }) => metadata.name).sort();

  async function diskSource(pool) {
    const template = await lab.get("KubevirtMachineTemplate", "tenant-acme", (await templates())[pool].machine);
    return template.spec.template.spec.virtualMachineTemplate.spec.dataVolumeTemplates[0].spec.source;
  }

  /** The UID of everything that carries a tenant's label. */
  async function inventory() {
    const kinds = ["Cluster", "KamajiControlPlane", "KubevirtCluster", "MachineDeployment", "MachineHealthCheck"];
    kinds.push("Secret", "ConfigMap", "Certificate", "Issuer", "Deployment", "HelmRelease", "ClusterResourceSet");
    kinds.push("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "ServiceAccount", "WorkloadMonitor");
    kinds.push("KubevirtMachineTemplate", "TalosConfigTemplate");
    const objects = (await Promise.all(kinds.map((kind) => lab.list(kind)))).flat();
    return objects
      .filter(({ metadata }) => metadata.labels?.["talos-fleet/tenant"] && !metadata.deletionTimestamp)
      .map(({ kind, metadata }) => `${kind} ${metadata.name} ${metadata.uid}`)
      .sort();
  }

  before(async () => {
    stack = await lab.stack("fleet");
    save();
    const first = await stack.pulumi("up", "--yes", "--diff");
    assert.equal(first.status, 0, first.output.slice(-6000));
    await eventually(async () => assert.equal((await machineSets()).length, 4));
  });

  test.step("makes pools whose references name templates that exist, and a GPU pool's differ from a plain one's", async () => {
    const made = await templates();
    assert.deepEqual(Object.keys(made).sort(), ["acme-batch", "acme-gpu", "acme-web", "globex-general"]);
    assert.notEqual(made["acme-gpu"].config.slice(-10), made["acme-batch"].config.slice(-10));
    assert.equal((await diskSource("acme-web")).pvc.name, goldenNamed());
    assert.match((await diskSource("acme-batch")).http.url, /^https:\/\/factory\.talos\.dev\/image\//);
  });

  test.step("has its addons relabelled by Cozystack, as they are created and afterwards", async () => {
    const key = "sharding.fluxcd.io/key";
    const shardOf = ({ metadata }) => metadata.labels[key];
    await lab.patch("HelmRelease", "tenant-acme", "acme-cilium", { metadata: { labels: { [key]: "tenants" } } });
    await eventually(async () =>
      assert.deepEqual([...new Set((await lab.list("HelmRelease")).map(shardOf))], ["shard0"]),
    );

    const { spec } = await lab.get("HelmRelease", "tenant-acme", "acme-cilium");
    const metadata = { name: "new", namespace: "tenant-acme", labels: { [key]: "tenants" } };
    const release = JSON.stringify({ ...lab.kinds.HelmRelease, metadata, spec });
    // The API server passes over this webhook if it is slow.
    await eventually(async () => {
      const created = await lab.kubectl(["create", "--dry-run=server", "--validate=false", "-o=json", "-f=-"], release);
      assert.equal(shardOf(JSON.parse(created.stdout)), "shard0");
    });
  });

  test.step("changes nothing on a second up, nor on one after a refresh", async () => {
    await stack.up("--expect-no-changes");
    assert.equal((await stack.pulumi("refresh", "--yes", "--skip-preview")).status, 0);
    await stack.up("--expect-no-changes");
  });

  test.step("replaces no template for bounds, timeouts, key order or spelling, and keeps an autoscaled count", async () => {
    const before = [await templates(), namesOf(await machineSets())];
    await lab.patch("MachineDeployment", "tenant-acme", "acme-web", { spec: { replicas: 3 } }, "scale");
    const edited = { ...acme.nodeGroups.web, minReplicas: 2, maxReplicas: 8, diskSize: "20480Mi", roles: ["b", "a"] };
    acme.nodeGroups.web = {
      drainTimeout: "90m",
      maxSurge: "25%",
      ...Object.fromEntries(Object.entries(edited).reverse()),
    };
    acme.nodeHealthCheck = { nodeStartupTimeout: "45m", readyFalseTimeout: "900s" };
    await save().up();

    const { spec, metadata } = await lab.get("MachineDeployment", "tenant-acme", "acme-web");
    assert.equal(metadata.annotations["cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"], "8");
    assert.equal(spec.template.spec.deletion.nodeDrainTimeoutSeconds, 5400);
    assert.equal(
      (await lab.get("MachineHealthCheck", "tenant-acme", "acme-web")).spec.checks.nodeStartupTimeoutSeconds,
      2700,
    );
    assert.equal(spec.replicas, 3);
    assert.deepEqual([await templates(), namesOf(await machineSets())], before);
  });

  test.step("starts a MachineSet for the one pool whose image changes, and goes from A to B to C to A", async () => {
    const a = await templates();
    const otherSets = async () => namesOf(await machineSets()).filter((name) => !name.startsWith("acme-web-"));
    const untouched = await otherSets();
    const visited = [a["acme-web"]];
    for (const version of ["v1.13.5", "v1.13.4", "v1.13.6"]) {
      acme.nodeGroups.web.osImage = { builtin: { version } };
      await save().up("--diff");
      const now = await templates();
      assert.deepEqual({ ...now, "acme-web": a["acme-web"] }, a);
      assert.equal((await diskSource("acme-web")).pvc.name, goldenNamed(version));
      await eventually(async () => {
        const used = (await machineSets("acme-web")).map(({ spec }) => spec.template.spec.infrastructureRef.name);
        assert.ok(used.includes(now["acme-web"].machine));
      });
      visited.push(now["acme-web"]);
    }
    assert.deepEqual(await otherSets(), untouched);
    assert.deepEqual(visited[3], visited[0]);
    const pool = { "talos-fleet/pool": "web" };
    const earlier = (key) =>
      visited
        .slice(0, 3)
        .map((names) => names[key])
        .sort();
    assert.deepEqual(await lab.names("KubevirtMachineTemplate", "tenant-acme", pool), earlier("machine"));
    assert.deepEqual(await lab.names("TalosConfigTemplate", "tenant-acme", pool), earlier("config"));
  });

  test.step("gives a new platform default to a new pool alone, and keeps a golden that leaves the files", async () => {
    const before = await templates();
    shared.platform.workerDefaults = { clone: true, installerRepository: "registry.example.test/installer" };
    shared.catalog.images.pop();
    acme.nodeGroups.fresh = {};
    globex.addons.fluxcd.enabled = false;
    withoutFlux = await save().up();

    const { "acme-fresh": fresh, ...old } = await templates();
    assert.deepEqual(old, before);
    assert.equal((await diskSource("acme-fresh")).pvc.name, goldenNamed());
    const config = await lab.get("TalosConfigTemplate", "tenant-acme", fresh.config);
    assert.match(config.spec.template.spec.data, /"registry\.example\.test\/installer\//);
    assert.ok(await lab.get("DataVolume", "cozy-public", goldenNamed("v1.13.4")));
    assert.ok(await lab.get("RoleBinding", "cozy-public", `clone-${goldenNamed("v1.13.4")}`));
  });

  test.step("has removed a tenant's Flux before it began on the operator that uninstalls it", () => {
    const steps = [...withoutFlux.output.matchAll(/globex-(fluxcd\S*) (delet\w+)/g)].map((step) =>
      step.slice(1).join(" "),
    );
    assert.deepEqual(
      [...new Set(steps)],
      ["fluxcd deleting", "fluxcd deleted", "fluxcd-operator deleting", "fluxcd-operator deleted"],
    );
  });

  test.step("moves an old pool onto a golden by osImage, and back", async () => {
    const before = await templates();
    acme.nodeGroups.batch.osImage = { builtin: {} };
    await save().up();
    assert.equal((await diskSource("acme-batch")).pvc.name, goldenNamed());
    delete acme.nodeGroups.batch.osImage;
    await save().up();
    assert.deepEqual(await templates(), before);
  });

  test.step("stops the whole stack, before any change, on a mistake that shows only with a stamped value", async () => {
    acme.nodeGroups.fresh = { talos: { version: "v1.13.2" } };
    globex.nodeGroups.general.maxReplicas = 7;
    const result = await save().tryUp();
    acme.nodeGroups.fresh = {};
    assert.notEqual(result.status, 0);
    assert.match(
      result.output,
      /acme\.yaml:\d+: error: tenants\[0\]\.nodeGroups\.fresh\.osImage\.builtin: .*not in the catalog/,
    );
    assert.doesNotMatch(result.output, /\n\s+at .*\.js/);
    const { metadata } = await lab.get("MachineDeployment", "tenant-globex", "globex-general");
    assert.equal(metadata.annotations["cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"], "10");
  });

  test.step("only warns when a run-time input changes, and rolls when a generation is raised", async () => {
    const before = await templates();
    await lab.kubectl(["delete", "service", "kube-dns", "-n", "kube-system"]);
    const metadata = { name: "kube-dns", namespace: "kube-system" };
    await lab.create({ ...lab.kinds.Service, metadata, spec: { clusterIP: "10.96.0.53", ports: [{ port: 53 }] } });
    const warned = await save().up();
    assert.match(warned.output, /workers of tenant-globex\/globex .*kube-dns changed\..*credentialsGeneration: 2/);
    assert.deepEqual(await templates(), before);

    globex.credentialsGeneration = 2;
    acme.nodeGroups.batch.defaultsGeneration = 2;
    // Protection is for the tenant, and lets a pool go.
    delete acme.nodeGroups.gpu;
    await save().up();
    const after = await templates();
    const config = await lab.get("TalosConfigTemplate", "tenant-globex", after["globex-general"].config);
    assert.ok(config.spec.template.spec.data.includes("10.96.0.53"));
    assert.ok((await diskSource("acme-batch")).pvc);
    assert.deepEqual([after["acme-web"], after["acme-gpu"]], [before["acme-web"], undefined]);
  });

  test.step("warns once of each provider that would fail on an object that exists, and not of the program's own", async () => {
    const program = `
      const k8s = require("@pulumi/kubernetes");
      const { TalosPki } = require("pulumi-talos-fleet");
      const providers = [undefined, new k8s.Provider("plain"), new k8s.Provider("upserting", { upsertExistingObjects: true })];
      [...providers, ...providers].forEach((provider, i) => {
        new TalosPki("pki" + i, { name: "pki" + i, namespace: "default" }, { provider });
      });`;
    const result = await (await lab.stack("providers", { program })).pulumi("preview", "--json");
    assert.equal(result.status, 0, result.output.slice(-6000));
    const warned = JSON.parse(result.stdout).diagnostics.flatMap(
      ({ message }) => /The (.*) does not set upsertExistingObjects/.exec(message)?.[1] ?? [],
    );
    assert.deepEqual(warned.sort(), ["Kubernetes provider plain", "default Kubernetes provider"]);
    assert.doesNotMatch(stack.transcript, /does not set upsertExistingObjects/);
  });

  test.step("stores no stack traces, which every checkpoint would write again", async () => {
    const { resources } = JSON.parse(await stack.state()).deployment;
    assert.ok(resources.length > 50);
    // The SDK registers the root before it loads the program.
    const traced = resources.filter(({ type, stackTrace }) => stackTrace && type !== "pulumi:pulumi:Stack");
    assert.equal(traced.length, 0);
  });

  test.step("has shown no token, holds none in clear in state, and holds no private key even encrypted", async () => {
    const [state, decrypted] = [await stack.state(), await stack.state("--show-secrets")];
    /** A text in base64, at each of the three offsets at which a longer text could hold it. */
    const inBase64 = (text) => ["", "x", "xx"].map((pad) => btoa(pad + text).slice(4, -4));
    for (const { name, namespace } of [acme, globex]) {
      const { data } = await lab.get("Secret", namespace, `${name}-talos-secrets`);
      const secrets = ["token", "bootstrapTokenSecret", "clusterId", "clusterSecret"].map((key) => atob(data[key]));
      for (const secret of secrets.map((value) => value.split(".").at(-1))) {
        assert.ok(decrypted.includes(secret), "the search would find it");
        for (const form of [secret, ...inBase64(secret)]) {
          assert.ok(!state.includes(form), "in state");
          assert.ok(!stack.transcript.includes(form), "in the output");
        }
      }
      for (const holder of ["talos-ca", "talos-tls-cert", "ca"]) {
        assert.match(atob((await lab.get("Secret", namespace, `${name}-${holder}`)).data["tls.key"]), /PRIVATE KEY/);
      }
    }
    for (const form of ["PRIVATE KEY", ...inBase64("PRIVATE KEY-----\n")]) assert.ok(!decrypted.includes(form));
  });

  test.step("deletes nothing of a protected tenant", async () => {
    const before = await inventory();
    const refused = async (attempt, reason = /protected/) => {
      const { status, output } = await attempt;
      assert.notEqual(status, 0);
      assert.match(output, reason);
      assert.deepEqual(await inventory(), before);
    };
    const destroy = ["destroy", "--yes", "--skip-preview", "--continue-on-error"];
    await refused(stack.pulumi(...destroy), /--run-program/);
    await refused(stack.pulumi(...destroy, "--run-program"));
    stack.remove("globex.yaml");
    await refused(stack.pulumi("up", "--yes"));
    await refused(stack.tryUp());
    stack.remove("acme.yaml").remove("platform.yaml");
    await refused(stack.tryUp());
  });

  test.step("is destroyed once protection is lifted, leaving the goldens and the namespaces", async () => {
    const before = await templates();
    acme.deletionProtection = globex.deletionProtection = false;
    await save().up();
    assert.deepEqual(await templates(), before);
    const result = await stack.pulumi("destroy", "--yes", "--run-program");
    assert.equal(result.status, 0, result.output.slice(-6000));
    assert.deepEqual(await inventory(), []);
    assert.deepEqual(await lab.names("Machine"), []);
    assert.deepEqual(JSON.parse(await stack.state()).deployment.resources ?? [], []);
    assert.ok(await lab.get("DataVolume", "cozy-public", goldenNamed()));
    assert.ok(await lab.get("Namespace", undefined, "tenant-acme"));
  });
});

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { knownKinds } from "../../components/base/kubernetes/kinds";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { secretValue } from "../../components/live/cluster";
import { LiveView } from "../../components/live/view";
import { examine } from "../../operations/doctor/examine";
import { Clock } from "../../operations/status/diagnosis";
import { describeFleet } from "../../operations/status/report";
import { FAULTS } from "../../sandbox";
import { golden, goldenNamed, platform, poolFleet, resolved } from "../support/fleets";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";
import { sequence } from "./support/sequence";

/** The cluster as Cozystack's Cluster API would serve it. The commands take v1beta2 where they can. */
class WithoutV1beta2 extends LiveView {
  override async versionsOf(kind) {
    return (await super.versionsOf(kind)).filter((version) => !version.endsWith("/v1beta2"));
  }
}

describe("doctor, status, kubeconfig, images and prune", function () {
  const lab = useLab(this, { tenantApis: 2 });
  const test = sequence();
  let stack;

  const [unused, lent, old, current] = ["v1.13.3", "v1.13.4", "v1.13.5", "v1.13.6"];
  const on = (version, more = {}) => ({ osImage: { builtin: { version } }, maxReplicas: 3, ...more });
  const pools = { web: on(old, { minReplicas: 1 }), idle: on(current), direct: { osImage: { factory: {} } } };
  const fleet = {
    platform: { ...platform, createNamespaces: true },
    catalog: { images: [unused, lent, old, current].map((version) => golden(version)) },
    tenants: [{ name: "acme", namespace: "acme", nodeGroups: pools }],
  };
  const otherFleet = {
    platform: fleet.platform,
    catalog: { managed: false, images: [golden(lent)] },
    tenants: [{ name: "globex", namespace: "globex", version: "v1.34", nodeGroups: { md0: on(lent) } }],
  };

  async function json(exitStatus, ...args) {
    const { status, stdout, output } = await stack.cli(...args, "--stack", "main", "--json");
    assert.equal(status, exitStatus, output);
    return JSON.parse(stdout);
  }

  async function kubectl(...args) {
    const result = await lab.kubectl(args);
    assert.equal(result.status, 0, result.output);
  }

  const byHand = (kind, name, patch) =>
    kubectl("-n", "acme", "patch", kind, name, "--type=merge", "-p", JSON.stringify(patch));
  const scale = (pool, replicas) =>
    kubectl("-n", "acme", "scale", "machinedeployment", `acme-${pool}`, `--replicas=${replicas}`);
  const deleteGolden = (version) =>
    kubectl("-n", "cozy-public", "delete", "datavolume", goldenNamed(version), "--cascade=foreground");

  /** Cheaper than the command, for waiting. */
  const look = async (View = WithoutV1beta2) => describeFleet(new View(lab.live), new Clock(Date.now(), 0), {});
  /** Cluster API counts a pool's workers apart for each API version, and one count can lag behind the other. */
  const allWell = () =>
    eventually(async () => {
      for (const View of [WithoutV1beta2, LiveView]) assert.deepEqual((await look(View)).problems, []);
    }, 300);
  const placeOf = ({ tenant, pool }) => [tenant, pool].filter(Boolean).join("/");
  const linesOf = ({ problems }) =>
    problems.map((it) => `${placeOf(it)} ${it.severity} ${it.link}: ${it.message}`).join("\n");

  before(async () => (stack = (await lab.stack("main")).write(fleet)));

  describe("doctor", () => {
    test.step("passes a fleet that the cluster can run", async () => {
      const { checks, findings } = await json(0, "doctor");
      assert.deepEqual([findings, [...new Set(checks.map(({ result }) => result))]], [[], ["passed"]]);
    });

    test.step("lists at once all that stands in the way of another", async () => {
      const file = join(lab.dir, "unfit.yaml");
      const more = {
        dataStore: "absent",
        kamajiApiVersion: "v1alpha2",
        instanceTypes: { "u1.medium": { cpu: 3, memory: "4Gi" } },
      };
      const rest = { platform: more, catalog: { managed: false, storageClass: "slow" } };
      writeFileSync(file, toYaml(poolFleet({ storageClass: "slow" }, rest, { network: { services: "10.96.0.0/16" } })));
      const { findings } = await json(1, "doctor", file);
      assert.deepEqual(
        findings.map(({ check }) => check),
        ["apis", "data-store", "instance-types", "storage-classes", "namespaces", "goldens", "clone-rights", "network"],
      );
    });

    test.step("finds a host that Cozystack refuses, and an autoscaler that a second provider hangs", async () => {
      const hostLabel = "namespace.cozystack.io/host";
      const hosts = { "tenant-root": "example.test", "tenant-shop": "shop.example.test" };
      const group = "infrastructure.cluster.x-k8s.io";
      const schema = { openAPIV3Schema: { type: "object" } };
      await lab.create(
        ...Object.entries(hosts).map(([name, host]) => ({
          ...knownKinds.Namespace,
          metadata: { name, labels: { [hostLabel]: host } },
        })),
        {
          ...knownKinds.CustomResourceDefinition,
          metadata: { name: `othermachines.${group}` },
          spec: {
            group,
            scope: "Namespaced",
            names: { kind: "OtherMachine", plural: "othermachines" },
            versions: [{ name: "v1beta1", served: true, storage: true, schema }],
          },
        },
      );
      const more = { platform: { clusterApiVersion: "v1beta2" } };
      const given = resolved(poolFleet({}, more, { namespace: "tenant-shop", version: "v1.33" }));
      try {
        await eventually(async () => {
          const findings = (await examine(lab.live, given)).flatMap((result) => result.findings);
          assert.deepEqual(
            findings.map(({ severity, subject }) => `${severity} ${subject}`),
            ["error Host acme.lab.example.test", `error KubevirtMachineTemplate.${group}`],
          );
        });
      } finally {
        await kubectl("delete", "crd", `othermachines.${group}`);
        await kubectl("delete", "namespace", ...Object.keys(hosts), "--wait=false");
        // For a moment, discovery still announces the version that has gone.
        await eventually(async () => {
          const { groups } = await lab.live.request("GET", "/apis");
          assert.equal(groups.find(({ name }) => name === group).preferredVersion.version, "v1alpha1");
        });
      }
    });

    test.step("finds a Kamaji provider with no additionalServicePorts, given nothing but a context", async () => {
      const definition = [
        knownKinds.CustomResourceDefinition,
        { name: "kamajicontrolplanes.controlplane.cluster.x-k8s.io" },
      ];
      const { versions } = (await lab.live.get(...definition)).spec;
      const closed = (key, inner) => ({ type: "object", properties: { [key]: inner } });
      const openAPIV3Schema = closed("spec", closed("network", closed("serviceType", { type: "string" })));
      await lab.live.patch(...definition, { spec: { versions: [{ ...versions[0], schema: { openAPIV3Schema } }] } });
      const { status, stdout } = await stack.cli(
        "doctor",
        "--context",
        lab.sandbox.context,
        "--kubeconfig",
        lab.sandbox.kubeconfig,
      );
      await lab.live.patch(...definition, { spec: { versions } });
      assert.equal(status, 1);
      assert.match(stdout, /^fields +failed$[^]*no field spec\.network\.additionalServicePorts/m);
    });
  });

  describe("with two stacks", () => {
    test.step("status says what a first update is waiting for", async () => {
      await lab.sandbox.setFault({ kind: "control-plane-stalls" });
      await lab.sandbox.setFault({ kind: "import-held", url: old });
      const running = stack.up();
      try {
        await eventually(async () => assert.equal((await lab.names("TenantControlPlane")).length, 1), 600);
        await eventually(async () => {
          const { stdout } = await stack.cli("status", "--stack", "main", "--patience", "1h", "--json");
          const waiting = linesOf(JSON.parse(stdout));
          assert.match(waiting, /^acme\/acme waiting control-plane: The control plane has not started/m);
          assert.match(waiting, /^acme\/acme\/web waiting golden: .*is still being imported .*42\.00%/m);
        });
      } finally {
        await lab.sandbox.clearFaults();
        await running;
      }
    });

    test.step("status shows the tenants of every stack, with their versions and workers", async () => {
      await (await lab.stack("other")).write(otherFleet).up();
      await allWell();
      const [acme, globex] = (await json(0, "status")).tenants;
      assert.deepEqual(
        [acme.owner, acme.state, globex.owner, globex.state],
        ["talos-fleet/main", "ok", "talos-fleet/other", "ok"],
      );
      assert.match(globex.version, /^v1\.34\.\d+$/);
      const web = acme.pools.find(({ name }) => name === "web");
      assert.deepEqual(
        [web.talosVersion, web.rollout, web.workers],
        [old, "complete", { desired: 1, current: 1, ready: 1, upToDate: 1 }],
      );
    });

    test.step("stack outputs give the endpoint, and the names of objects that exist", async () => {
      const { tenants, goldens } = JSON.parse((await stack.pulumi("stack", "output", "--json")).stdout);
      const { endpoint, kubeconfigSecret, talosSecret, pools: deployments } = tenants["acme/acme"];
      const { host, port } = (await lab.get("Cluster", "acme", "acme")).spec.controlPlaneEndpoint;
      assert.equal(endpoint, `https://${host}:${port}`);
      for (const name of [kubeconfigSecret, talosSecret]) assert.ok(await lab.get("Secret", "acme", name), name);
      assert.deepEqual(Object.values(deployments).sort(), await lab.names("MachineDeployment", "acme"));
      assert.deepEqual(goldens, await lab.names("DataVolume", "cozy-public"));
    });

    test.step("kubeconfig prints one that kubectl logs in to the tenant with, as YAML and as JSON", async () => {
      const file = join(lab.dir, "printed-kubeconfig");
      for (const flags of [["acme"], ["acme/acme", "--json"]]) {
        writeFileSync(file, (await stack.cli("kubeconfig", ...flags, "--stack", "main")).stdout, { mode: 0o600 });
        const { output } = await lab.kubectl([
          "--kubeconfig",
          file,
          "--context",
          "acme/acme",
          "get",
          "nodes",
          "--no-headers",
        ]);
        assert.match(output, /^acme-web-\S+ +Ready .*\n$/);
      }
      assert.match((await json(2, "kubeconfig", "acne")).error, /The nearest is acme/);
    });

    test.step("plan runs the checks that bear on its change", async () => {
      const tenants = [{ ...fleet.tenants[0], nodeGroups: { ...pools, big: { instanceType: "cx1.large" } } }];
      stack.write({ ...fleet, tenants });
      const { problems } = await json(1, "plan", "--packs", "none").finally(() => stack.write(fleet));
      assert.deepEqual(
        problems.filter(({ source }) => source === "doctor").map(({ severity, subject }) => `${severity} ${subject}`),
        ["error Instance type cx1.large"],
      );
    });
  });

  describe("once goldens are dropped from the catalog, and a roll is held", () => {
    const goldens = async () => (await lab.names("DataVolume", "cozy-public")).map((name) => name.split("-").at(-1));

    test.step("prune keeps a golden that the files have dropped and the stack has not", async () => {
      fleet.catalog.images = [golden(current)];
      Object.assign(pools, { web: on(current, { minReplicas: 1 }), idle: on(current, { diskSize: "30Gi" }) });
      stack.write(fleet);
      assert.match(
        (await json(1, "prune", goldenNamed(unused))).kept[0].reason,
        /in the deployed catalog of stack main/,
      );
      await lab.sandbox.setFault({ kind: "drain-blocked" });
      await stack.up();
    });

    test.step("images names every user", async () => {
      const { spec } = (await lab.list("KubevirtMachineTemplate", "acme", { "talos-fleet/pool": "idle" }))[0];
      const metadata = { namespace: "default", name: "legacy", annotations: { "meta.helm.sh/release-name": "legacy" } };
      await lab.create({ ...lab.kinds.KubevirtMachineTemplate, metadata, spec });
      await eventually(async () => assert.match(linesOf(await look()), /web error drain/));

      const listed = (await json(0, "images")).goldens;
      const uses = listed.map(({ users }) => users.map(({ use, owner }) => `${use}, ${owner}`).sort());
      assert.deepEqual(
        listed.map(({ flavour, phase, size }) => [flavour.version, phase, size]),
        [unused, lent, old, current].map((version) => [version, "Succeeded", "6Gi"]),
      );
      assert.deepEqual(uses.slice(0, 3), [
        [],
        ["a pool at zero, stack talos-fleet/other"],
        ["an old MachineSet with 1 worker, stack talos-fleet/main"],
      ]);
      assert.ok(uses[3].includes("a template that no pool names, Helm release legacy"), uses[3].join());
    });

    test.step("prune refuses a golden that only a pool at zero or an old MachineSet uses", async () => {
      const { removed, kept } = await json(1, "prune", goldenNamed(lent), goldenNamed(old));
      assert.deepEqual(removed, []);
      assert.match(kept[0].reason, /^It is used by MachineDeployment globex\/globex-md0 \(a pool at zero/);
      assert.match(kept[1].reason, /^It is used by MachineSet acme\/acme-web-\w+ \(an old MachineSet/);
      assert.deepEqual(await goldens(), [unused, lent, old, current]);
    });

    test.step("after the roll prune removes what its dry run said, also the grant of a golden that is gone, and then rests", async () => {
      await lab.sandbox.clearFaults();
      await eventually(async () => assert.equal((await lab.names("MachineSet", "acme")).length, 3));
      const foretold = await json(0, "prune", "--dry-run");
      assert.deepEqual(await goldens(), [unused, lent, old, current]);
      assert.deepEqual(
        foretold.removed.map(({ kind, name }) => `${kind} ${name.replace(/-\w{10}$|^talos-worker-\w+-/, "")}`),
        [
          "KubevirtMachineTemplate acme-idle",
          "KubevirtMachineTemplate acme-web",
          "TalosConfigTemplate acme-web",
          `Golden ${unused}`,
          `Golden ${old}`,
        ],
      );

      await deleteGolden(unused);
      assert.deepEqual((await json(0, "prune")).removed, foretold.removed);
      assert.deepEqual(await goldens(), [lent, current]);
      for (const kind of ["Role", "RoleBinding"]) assert.equal((await lab.names(kind, "cozy-public")).length, 2);
      assert.deepEqual((await json(0, "prune")).removed, []);
      await allWell();
    });
  });

  describe("after changes past Pulumi", () => {
    test.step("status takes scaling for no drift", async () => {
      await scale("web", 2);
      await lab.settled("acme", "acme-web", 2);
      assert.deepEqual((await json(0, "status", "acme")).problems, []);
    });

    test.step("status reports a hand edit, a wrong token, a golden deleted under a pool and a certificate near expiry", async () => {
      const token = secretValue(await lab.get("Secret", "acme", "acme-talos-secrets"), "token");
      await byHand("kamajicontrolplane", "acme", { spec: { replicas: 1 } });
      await byHand("secret", "acme-talos-secrets", { stringData: { token: "abcdef.0123456789abcdef" } });
      await byHand("certificate", "acme-talos-tls-cert", { spec: { duration: "240h", renewBefore: "24h" } });
      await kubectl("-n", "acme", "delete", "machinehealthcheck", "acme-web");
      await deleteGolden(current);
      await eventually(async () => assert.match(linesOf(await look()), /expires on/));

      const found = linesOf(await json(1, "status"));
      assert.match(
        found,
        /^acme\/acme warning hand-edit: KamajiControlPlane acme\/acme .*kubectl-patch set spec\.replicas/m,
      );
      assert.match(found, /^acme\/acme warning certificate: Certificate acme\/acme-talos-tls-cert expires on/m);
      assert.match(found, /^acme\/acme warning not-applied: .*MachineHealthCheck acme\/acme-web/m);
      assert.match(found, /^acme\/acme\/direct error token: .*not the one in Secret acme-talos-secrets/m);
      for (const pool of ["web", "idle"])
        assert.match(found, new RegExp(`^acme/acme/${pool} error golden: .*does not exist`, "m"));
      assert.equal((await json(1, "images")).goldens.at(-1).phase, "Missing");
      assert.ok(![token, "0123456789abcdef"].some((secret) => stack.transcript.includes(secret)));
    });

    test.step("the remedy that it gives mends them all, and a pool can go back to a template that was pruned", async () => {
      const workers = await lab.names("Machine", "acme");
      pools.idle = on(current);
      await stack.write(fleet).up("--refresh");
      await eventually(async () =>
        assert.doesNotMatch(linesOf(await look()), /^(?!.*signer's certificate was renewed).+/m),
      );
      assert.deepEqual(await lab.names("Machine", "acme"), workers);
    });
  });

  describe("status names the broken link", () => {
    const [idle, globex] = ["acme/acme/idle", "globex/globex"];
    const remove = (kind, name) => lab.live.delete(lab.kinds[kind], { namespace: "globex", name });
    const addWorker = () => scale("idle", 1);

    async function importAgain() {
      const { metadata, status, ...rest } = await lab.get("DataVolume", "cozy-public", goldenNamed(lent));
      await deleteGolden(lent);
      const { name, namespace, labels, annotations } = metadata;
      await lab.create({ ...rest, metadata: { name, namespace, labels, annotations } });
    }

    /** `where` narrows the fault, `provoke` makes it bite, and `at` is the tenant or pool that must show it. */
    const scenarios = {
      "import-404": {
        at: `${globex}/md0`,
        link: "golden",
        says: /cannot be imported from https:.* 404/,
        provoke: importAgain,
      },
      "import-held": {
        at: "acme/acme/direct",
        link: "import",
        says: /is still being imported/,
        provoke: () => scale("direct", 1),
      },
      "import-failed": {
        at: idle,
        link: "golden",
        says: /The claim was lost/,
        where: { url: current, namespace: "cozy-public" },
      },
      "clone-copies": { at: idle, link: "clone", says: /fell back to a copy.*driver cannot clone/, provoke: addWorker },
      "certificate-stalls": {
        at: globex,
        link: "certificate",
        says: /globex-talos-tls-cert is not issued/,
        provoke: () => remove("Secret", "globex-talos-tls-cert"),
      },
      "control-plane-stalls": {
        at: globex,
        link: "control-plane",
        says: /has not finished going from v1\.34\.\d+ to v1\.35\.0/,
        provoke: () => lab.patch("KamajiControlPlane", "globex", "globex", { spec: { version: "v1.35.0" } }),
      },
      "tenant-api-down": {
        at: globex,
        link: "control-plane",
        says: /cannot reach the tenant's API/,
        where: { namespace: "globex" },
      },
      "machine-stalls": {
        at: idle,
        link: "machine",
        says: /The VM of acme-idle-\S+ has not started/,
        provoke: addWorker,
      },
      "node-not-ready": {
        at: idle,
        link: "node",
        says: /The Node of acme-idle-\S+ is not ready/,
        where: { name: "acme-idle-*" },
        provoke: addWorker,
      },
      "drain-blocked": {
        at: idle,
        link: "drain",
        says: /The drain of acme-idle-.*disruption budget/,
        where: { name: "acme-idle-*" },
        async provoke() {
          await addWorker();
          await lab.settled("acme", "acme-idle", 1);
          await scale("idle", 0);
        },
      },
      "helm-release-stuck": {
        at: globex,
        link: "addon",
        says: /globex-coredns is being deleted, and is held by finalizers\.fluxcd\.io/,
        provoke: () => remove("HelmRelease", "globex-coredns"),
      },
      "kamaji-deletion-stuck": {
        at: globex,
        link: "control-plane",
        says: /TenantControlPlane globex\/globex is being deleted, and is held by/,
        provoke: () => remove("Cluster", "globex"),
      },
    };

    async function undo() {
      await lab.sandbox.clearFaults();
      for (const pool of ["idle", "direct"])
        await lab.patch("MachineDeployment", "acme", `acme-${pool}`, { spec: { replicas: 0 } });
    }

    async function check(kind) {
      assert.ok(scenarios[kind], "Every fault of the sandbox needs a scenario here.");
      const { at, link, says, where, provoke } = scenarios[kind];
      const problemsIn = ({ problems }) => problems.filter((problem) => placeOf(problem) === at);
      const isNamed = (status) => {
        const [problem] = problemsIn(status);
        assert.equal(problem?.link, link, linesOf(status));
        assert.match(problem.message, says);
        assert.ok(problem.remedy);
        const rows = status.tenants.flatMap((row) => [
          row,
          ...row.pools.map((pool) => ({ ...pool, tenant: row.tenant, pool: pool.name })),
        ]);
        assert.equal(rows.find((row) => placeOf(row) === at).link, link);
      };

      const isLeftOver = (problem) => problem.severity !== "warning" || problem.link === link;
      await eventually(async () => {
        // If a tenant's API returns before Cluster API has dropped its connection, only a change makes it look again.
        const annotations = { "example.test/nudged": String(Date.now()) };
        await lab.patch("Cluster", "globex", "globex", { metadata: { annotations } });
        assert.deepEqual(problemsIn(await look()).filter(isLeftOver), []);
      });
      await lab.sandbox.setFault({ kind, ...where });
      await provoke?.();
      await eventually(async () => isNamed(await look()));
      // The command reads v1beta2, in which a new worker can count as available later.
      await eventually(async () => isNamed(await json(1, "status", "--patience", "0s")));
    }

    // A pod that waits for a worker shows only inside the tenant, where status does not look.
    // The faults of a migration do nothing until there is one, so the tests of `migrate` ask status about that.
    const unseen = ["autoscaler-stalls", "migration-stalls", "migration-fails"];
    for (const kind of Object.keys(FAULTS).filter((name) => !unseen.includes(name)))
      test.step(`for ${kind}`, () => check(kind).finally(undo));
  });
});

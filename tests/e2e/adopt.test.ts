import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadAll } from "js-yaml";
import { kinds } from "../../components/base/kubernetes/kinds";
import { readTokens } from "../../components/live/identity";
import { forget, suspend } from "../../operations/adopt/handover";
import { readRelease } from "../../operations/adopt/release";
import {
  applicationLabels,
  base64,
  helmObjects,
  jobObjects,
  onKubeadm,
  overlaid,
  readCase,
  releaseObjects,
  storedRevision,
} from "../operations/adopt/helm";
import { platform } from "../support/fleets";
import { describeWith, projectRoot } from "../support/shared-data";
import { whileRunning } from "./recovery/killing";
import { useLab } from "./support/lab";
import { killCommand } from "./support/processes";
import { eventually, run } from "./support/run";
import { sequence } from "./support/sequence";

const list = (items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });
const idOf = ({ namespace, name }) => `${namespace}/${name}`;

/** The simulated Flux uninstalls nothing, so the API server refuses the one request that would make the real one do so. */
const uninstallGuard = Object.entries({
  ValidatingAdmissionPolicy: {
    matchConstraints: {
      resourceRules: [
        {
          apiGroups: ["helm.toolkit.fluxcd.io"],
          apiVersions: ["*"],
          operations: ["DELETE"],
          resources: ["helmreleases"],
        },
      ],
    },
    validations: [
      { expression: "has(oldObject.spec.suspend) && oldObject.spec.suspend", message: "Flux would uninstall it" },
    ],
  },
  ValidatingAdmissionPolicyBinding: { policyName: "no-uninstall", validationActions: ["Deny"] },
}).map(([kind, spec]) => ({
  apiVersion: "admissionregistration.k8s.io/v1",
  kind,
  metadata: { name: "no-uninstall" },
  spec,
}));

describeWith("oracle", "adopt, from Cozystack's chart", function (oracle) {
  const lab = useLab(this, { tenantApis: 3 });
  const test = sequence(() => lab.sandbox.clearFaults());
  const groups = readCase(oracle, "three-groups");
  const defaults = readCase(oracle, "defaults");
  const waiting = readCase(oracle, "no-datastore-yet", "tenant-waiting");
  const oidc = overlaid(readCase(oracle, "defaults", "tenant-staff"), readCase(oracle, "oidc-inline", "tenant-staff"));
  const kubeadm = onKubeadm(readCase(oracle, "defaults", "tenant-old"));
  const goldens = readCase(oracle, "catalog-defaults");
  const talosTenants = [groups, defaults, oidc];
  let stack, before_;

  async function kubectl(args, input = "") {
    const result = await lab.kubectl(args, input);
    assert.equal(result.status, 0, result.output);
    return result.stdout;
  }
  const inTenant = async ({ namespace, name }, args, input = "") =>
    lab.kubectl(["--kubeconfig", await lab.sandbox.tenantKubeconfig(namespace, name), ...args], input);
  const adopt = (...args) => stack.cli("adopt", "--stack", stack.name, "--json", ...args);

  async function install(release) {
    const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: release.namespace } };
    const objects = [];
    // Tenants of one name share the chart's -kcsi role, which the first of them owns.
    for (const object of helmObjects(release)) {
      if (object.metadata.namespace || !(await lab.live.get(object, object.metadata))) objects.push(object);
    }
    await kubectl(
      ["create", "--validate=false", "--field-manager=helm-controller", "-f", "-"],
      list([namespace, ...releaseObjects(release), ...objects]),
    );
  }

  async function runJobs(release, hasApi) {
    const { namespace, name } = release;
    const plane = await eventually(async () => {
      const found = await lab.get("KamajiControlPlane", namespace, name);
      assert.ok(found.status.initialized);
      return found;
    });
    if (!release.controlPlanePatch) return;
    const { templates, controlPlanePatch } = jobObjects(release, {
      apiAddress: (await lab.get("Service", namespace, name)).spec.clusterIP,
      talosCa: (await lab.get("Secret", namespace, `${name}-talos-ca`)).data["tls.crt"],
      kubernetesCa: (await lab.get("Secret", namespace, `${name}-ca`)).data["ca.crt"],
      controlPlaneUid: plane.metadata.uid,
    });
    await kubectl(["apply", "--validate=false", "-f", "-"], list(templates));
    await kubectl([
      "patch",
      "kamajicontrolplane",
      name,
      "-n",
      namespace,
      "--type=merge",
      "-p",
      JSON.stringify(controlPlanePatch),
    ]);
    if (!hasApi) return;
    await eventually(async () => {
      const result = await inTenant(release, ["apply", "--validate=false", "-f", "-"], list(release.tenantObjects));
      assert.equal(result.status, 0, result.output);
    });
  }

  /** The UID of everything that must outlive the adoption, and the bytes of every Secret that holds a key. */
  async function snapshot() {
    const found = {};
    const all = [
      "Cluster",
      "KamajiControlPlane",
      "TenantControlPlane",
      "KubevirtCluster",
      "MachineDeployment",
      "MachineSet",
      "Machine",
    ]
      .concat([
        "MachineHealthCheck",
        "KubevirtMachineTemplate",
        "TalosConfigTemplate",
        "Certificate",
        "Issuer",
        "Deployment",
      ])
      .concat(["Service", "HelmRelease", "WorkloadMonitor", "DataVolume", "Secret"]);
    const namespaces = ["cozy-public", ...talosTenants.map(({ namespace }) => namespace)];
    for (const kind of all) {
      for (const { metadata, data, spec } of await lab.list(kind)) {
        const isRelease = kind === "HelmRelease" && talosTenants.some(({ name }) => name === metadata.name);
        if (!namespaces.includes(metadata.namespace) || isRelease || /^sh\.helm|-bootstrap-tokens$/.test(metadata.name))
          continue;
        const content = /Template$|^DataVolume$/.test(kind) ? spec : metadata.name.includes("oidc") ? undefined : data;
        found[`${kind} ${idOf(metadata)}`] = { uid: metadata.uid, content, schema: spec?.dataStoreSchema };
      }
    }
    return found;
  }

  before(async () => {
    await lab.create(...uninstallGuard);
    await install(goldens);
    // The first three to start get an API server.
    for (const release of [groups, oidc, kubeadm]) await install(release);
    for (const release of [groups, oidc, kubeadm]) await runJobs(release, true);
    for (const release of [defaults, waiting]) await install(release);
    await runJobs(defaults, false);
    await lab.settled(groups.namespace, `${groups.name}-edge`, 2);
    await eventually(async () => {
      for (const { namespace } of talosTenants) {
        assert.equal(
          (await lab.list("MachineSet", namespace)).length,
          (await lab.list("MachineDeployment", namespace)).length,
        );
      }
    });
    const uninstall = ["delete", "helmrelease", goldens.name, "-n", goldens.namespace, "--dry-run=server"];
    assert.match((await lab.kubectl(uninstall)).stderr, /Flux would uninstall it/);
    stack = await lab.stack("takeover");
    before_ = await snapshot();
  });

  test.step("says what changes hands and what it would write, and changes nothing without --yes", async () => {
    const result = await adopt(...talosTenants.map(idOf), "--dry-run");
    assert.equal(result.status, 0, result.output);
    const report = JSON.parse(result.stdout);
    assert.deepEqual(
      report.tenants.map(({ from, rolls }) => [from, rolls]),
      talosTenants.map(() => ["helm", []]),
    );
    assert.match(report.tenants[0].changes.join("\n"), /dashboard.*no longer/);
    assert.match(
      report.tenants[0].notCarried.join("\n"),
      /Pool train keeps templates that differ.* at machine\.kernel\./,
    );
    assert.equal(report.files.length, 5);

    const unasked = await adopt(idOf(defaults));
    assert.equal(unasked.status, 2);
    assert.match(unasked.stderr, /dashboard[^]*Pass --yes/);
    assert.deepEqual(readdirSync(stack.fleetDir), []);
    assert.equal((await lab.get("HelmRelease", defaults.namespace, defaults.name)).spec.suspend, undefined);
  });

  test.step("refuses a release that has no control plane yet", async () => {
    const result = await adopt(idOf(waiting), "--yes");
    assert.equal(result.status, 1);
    assert.match(JSON.parse(result.stdout).problems[0], /has no control plane/);
  });

  describe("a release that is being handed over", () => {
    const { name, namespace } = waiting;
    const helmRelease = () => lab.get("HelmRelease", namespace, name);
    let release;
    const next = sequence();
    function whileSuspended(title, body) {
      next.prepare(async () => suspend(lab.live, (release = await readRelease(lab.live, waiting))));
      next.step(title, body);
    }

    whileSuspended("is hidden from Cozystack's API, until the manual's commands give it back", async () => {
      assert.deepEqual((await helmRelease()).metadata.labels ?? {}, {});
      const manual = readFileSync(join(projectRoot, "docs/guides/adopt.md"), "utf8");
      const commands = manual
        .match(/^kubectl -n tenant-hooli .*$/gm)
        .join(" && ")
        .replaceAll("tenant-hooli", namespace)
        .replaceAll("orion", name.replace(/^kubernetes-/, ""));
      const result = await run("sh", ["-c", commands], { env: lab.sandbox.env });
      assert.equal(result.status, 0, result.output);
      const { metadata, spec } = await helmRelease();
      assert.deepEqual([metadata.labels, spec.suspend], [applicationLabels(waiting), false]);
    });

    whileSuspended("is kept and suspended again if an edit has lifted its suspension", async () => {
      const edit = { metadata: { labels: applicationLabels(waiting) }, spec: { suspend: null } };
      await lab.patch("HelmRelease", namespace, name, edit);
      await assert.rejects(forget(lab.live, release), /its suspension was lifted/);
      const { metadata, spec } = await helmRelease();
      assert.deepEqual([metadata.labels ?? {}, spec.suspend], [{}, true]);
    });

    whileSuspended("keeps its history if Helm has made a revision", async () => {
      await lab.create(storedRevision(waiting, 2));
      await assert.rejects(forget(lab.live, release), /newest revision went from 1 to 2.*pulumi up --refresh/);
      assert.equal((await readRelease(lab.live, waiting)).history.length, 2);
    });
  });

  test.step("finishes after being killed, with every UID, Secret, template and worker as it was", async () => {
    const args = ["adopt", "--stack", stack.name, "--yes", ...talosTenants.map(idOf)];
    // This holds the command open, so that the kill cannot come too late.
    await lab.sandbox.setFault({ kind: "helm-release-stuck", namespace: groups.namespace, name: groups.name });
    const first = stack.cli(...args);
    await whileRunning(first, async () =>
      assert.ok((await lab.get("Cluster", groups.namespace, groups.name)).metadata.annotations["talos-fleet/owner"]),
    );
    await killCommand(first);
    assert.deepEqual((await lab.get("HelmRelease", groups.namespace, groups.name)).metadata.labels ?? {}, {});
    await lab.sandbox.clearFaults();

    // The engine outlives the command for a moment, and holds the stack's lock until it ends.
    const result = await eventually(async () => {
      const again = await adopt("--yes", ...talosTenants.map(idOf));
      assert.doesNotMatch(again.output, /currently locked/);
      return again;
    }, 300);
    assert.equal(result.status, 0, result.output);
    assert.deepEqual(await snapshot(), before_);
  });

  test.step("leaves nothing for a plan to roll or an update to change", async () => {
    const result = await stack.cli("plan", "--stack", stack.name, "--json", "--packs", "invariants");
    assert.equal(result.status, 0, result.output);
    const plan = JSON.parse(result.stdout);
    assert.deepEqual([plan.totals.pools.rolled, plan.totals.replacedVms, plan.steps], [0, 0, []]);
    await stack.up("--refresh", "--expect-no-changes");
    assert.deepEqual(await snapshot(), before_);
  });

  test.step("keeps the secrets out of state, files and messages", async () => {
    const { data } = await lab.get("Secret", groups.namespace, `${groups.name}-talos-secrets`);
    const files = readdirSync(stack.fleetDir).map((file) => readFileSync(join(stack.fleetDir, file), "utf8"));
    const seen = [await stack.state(), stack.transcript, ...files].join("\n");
    for (const key of ["token", "bootstrapTokenSecret", "clusterId", "clusterSecret"]) {
      const secret = Buffer.from(data[key], "base64").toString();
      assert.ok(!seen.includes(secret) && !seen.includes(base64(secret)), key);
    }
  });

  test.step("leaves Flux and Helm nothing to uninstall, and no share in the objects", async () => {
    for (const { namespace, name } of [...talosTenants, goldens]) {
      assert.equal(await lab.get("HelmRelease", namespace, name), undefined);
      assert.deepEqual(await lab.names("Secret", namespace, { owner: "helm" }), []);
      assert.equal(await lab.get("ServiceAccount", namespace, `${name}-talos-reconcile`), undefined);
    }
    const [golden] = await lab.list("DataVolume", "cozy-public");
    for (const { metadata } of [golden, await lab.get("KamajiControlPlane", groups.namespace, groups.name)]) {
      assert.equal(metadata.annotations["talos-fleet/owner"], "talos-fleet/takeover");
      assert.equal(metadata.annotations["meta.helm.sh/release-name"], undefined);
      assert.ok(metadata.managedFields.every(({ manager }) => manager !== "helm-controller"));
    }
    assert.equal(await lab.get("ClusterRole", undefined, `${groups.name}-kcsi`), undefined);
    assert.ok(await lab.get("ClusterRole", undefined, `${kubeadm.name}-kcsi`), "a namesake on Helm still has its role");
  });

  test.step("empties Cozystack's OIDC bindings, while their users keep their access", async () => {
    const theirs = oidc.tenantObjects.filter(({ kind }) => kind === "ClusterRoleBinding");
    assert.equal(theirs.length, 2);
    await eventually(async () => {
      for (const { metadata } of theirs) {
        const { stdout } = await inTenant(oidc, ["get", "clusterrolebinding", metadata.name, "-o", "json"]);
        assert.equal(JSON.parse(stdout).subjects, undefined);
      }
    });
    for (const { email } of oidc.values.oidc.users) {
      assert.equal((await inTenant(oidc, ["auth", "can-i", "list", "pods", "--as", email])).status, 0);
    }
  });

  test.step("lets a new worker join from the inherited templates", async () => {
    await lab.patch("MachineDeployment", groups.namespace, `${groups.name}-edge`, { spec: { replicas: 3 } }, "scale");
    await lab.settled(groups.namespace, `${groups.name}-edge`, 3);
  });

  test.step("has addons that Flux finds all it needs for", async () => {
    await eventually(async () => {
      const addons = await lab.list("HelmRelease", groups.namespace);
      assert.deepEqual([...new Set(addons.map(({ status }) => status.conditions[0].reason))], ["InstallSucceeded"]);
    });
  });

  test.step("tells a kubeadm tenant that it rolls, and keeps what its workers need until the roll ends", async () => {
    const { namespace, name } = kubeadm;
    const template = {
      ...kinds.TalosConfigTemplate,
      apiVersion: "bootstrap.cluster.x-k8s.io/v1beta1",
      kind: "KubeadmConfigTemplate",
    };
    const needed = async () =>
      [
        await lab.live.get(template, { namespace, name: `${name}-md0` }),
        await lab.get("Secret", namespace, `${name}-patch-containerd`),
      ].map(Boolean);
    await lab.sandbox.setFault({ kind: "machine-stalls", namespace });
    const result = await adopt(idOf(kubeadm), "--yes");
    assert.equal(result.status, 0, result.output);
    const [told] = JSON.parse(result.stdout).tenants;
    assert.deepEqual(told.rolls, ["md0"]);
    assert.match(told.changes.join("\n"), /health check of pool md0 starts to replace/);
    assert.deepEqual(await needed(), [true, true]);
    for (const addon of await lab.list("HelmRelease", namespace)) {
      assert.ok(!addon.spec.dependsOn?.some((other) => other.name === name), addon.metadata.name);
    }

    await lab.sandbox.clearFaults();
    await lab.settled(namespace, `${name}-md0`, 2);
    await eventually(async () => {
      assert.equal((await adopt(idOf(kubeadm), "--yes")).status, 0);
      assert.deepEqual(await needed(), [false, false]);
    });
  });

  test.step("moves a pool to our names at its first real edit, and no other pool", async () => {
    const file = join(stack.fleetDir, `${groups.namespace}.${groups.name}.yaml`);
    const text = readFileSync(file, "utf8");
    const { templateNames } = loadAll(text)[0].tenants[0].nodeGroups.batch;
    const references = async () =>
      Object.fromEntries(
        (await lab.list("MachineDeployment", groups.namespace)).map(({ metadata, spec }) => [
          metadata.name.split("-").at(-1),
          [spec.template.spec.infrastructureRef.name, spec.template.spec.bootstrap.configRef.name],
        ]),
      );
    const old = await references();
    writeFileSync(file, text.replace("80Gi", "90Gi").replace("maxReplicas: 5", "maxReplicas: 6"));
    await stack.up();
    const { batch, ...others } = await references();
    for (const name of batch) assert.match(name, /-batch-[0-9a-f]{10}$/);
    assert.deepEqual(others, { edge: old.edge, train: old.train });

    await lab.live.delete(kinds.TalosConfigTemplate, { namespace: groups.namespace, name: templateNames.config });
    writeFileSync(file, text);
    const back = await stack.pulumi("preview");
    assert.notEqual(back.status, 0);
    assert.match(back.output, /which does not exist\. Remove templateNames/);
  });

  test.step("adopts and rotates a tenant of a shard in that shard's stack", async () => {
    const far = readCase(oracle, "defaults", "tenant-far");
    await install(far);
    await runJobs(far, false);
    const { name, namespace } = far;
    const old = await readTokens(lab.live, far);
    const sharded = await lab.stack("sharded");
    sharded.write({ platform, tenants: [{ name, namespace, shard: "a" }] });
    const succeed = async (...args) => {
      const result = await sharded.cli(...args, "--yes", "--stack", sharded.name);
      assert.equal(result.status, 0, result.output);
    };
    await succeed("adopt", idOf(far));
    assert.deepEqual(await readTokens(lab.live, far), old);
    await succeed("rotate", idOf(far), "talos-token");
    assert.notEqual((await readTokens(lab.live, far)).token, old.token);

    const options = { cwd: sharded.dir, env: sharded.env };
    const shard = await run("pulumi", ["stack", "export", "--stack", "sharded.shard-a"], options);
    const holds = (state) => state.includes(`::${idOf(far)}/talos-token-2`);
    assert.deepEqual([await sharded.state(), shard.stdout].map(holds), [false, true]);
  });
});

import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { renderFleet } from "../../components/model/fleet/render";
import { templateNames } from "../../components/model/pool/templates";
import { findingOf } from "../../operations/pulumi/events";
import { invariantsConfig, packDirectory } from "../../policy/config";
import { packs } from "../../policy/rules";
import * as hand from "../policy/support/hand-written";
import { fleetOf, golden, goldenNamed, otherSchematicID, resolved } from "../support/fleets";
import { projectRoot } from "../support/shared-data";
import { useLab } from "./support/lab";
import { run } from "./support/run";
import { sequence } from "./support/sequence";
import { lean } from "./support/stack";

const password = "hunter2-in-a-url";
const token = "<token>";

/** Declares each object as a plain resource. A text with the token's mark holds a secret that is not made yet. */
const handWrittenProgram = (objects) => `${lean}
  const k8s = require("@pulumi/kubernetes");
  const pulumi = require("@pulumi/pulumi");
  const random = require("@pulumi/random");
  const config = new pulumi.Config();
  const provider = new k8s.Provider("k8s", { context: config.get("context"), kubeconfig: config.get("kubeconfig") });
  const { result } = new random.RandomPassword("token", { length: 16, special: false });
  const revive = (key, value) =>
    typeof value !== "string" ? value
    : value.includes("${token}") ? result.apply((made) => value.replace("${token}", made))
    : value.includes("${password}") ? pulumi.secret(value)
    : value;
  for (const object of JSON.parse(${JSON.stringify(JSON.stringify(objects))}, revive)) {
    new k8s.apiextensions.CustomResource(object.metadata.name, object, { provider });
  }`;

/** The fleet program, with a transform that may edit the `props` of each resource of a `type`. */
const transformedProgram = (edit) => `${lean}
  require("@pulumi/pulumi").runtime.registerResourceTransform(({ type, props, opts }) => {
    ${edit}
    return { props, opts };
  });
  module.exports = require("pulumi-talos-fleet/dist/stacks/main.js");`;

/** The packs as a user gets them: only the package's `files`, in a node_modules beside its dependencies. */
function installPackage(dir) {
  const modules = join(dir, "installed", "node_modules");
  const root = join(modules, "pulumi-talos-fleet");
  mkdirSync(root, { recursive: true });
  const { files, dependencies } = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"));
  for (const path of ["package.json", ...files.filter((file) => file.includes("/"))]) {
    cpSync(join(projectRoot, path), join(root, path), { recursive: true });
  }
  const needed = new Set(["@pulumi", ...Object.keys(dependencies).map((name) => name.split("/")[0])]);
  for (const name of needed) symlinkSync(join(projectRoot, "node_modules", name), join(modules, name));
  return (name) => join(root, "policy", "packs", name);
}

describe("policy packs on the real engine", function () {
  const lab = useLab(this);
  let runs = 0;

  /** Runs Pulumi with packs, given as `[folder, config]`, and reads the violations from its events. */
  async function withPacks(stack, command, ...given) {
    const log = join(lab.dir, `events-${++runs}.json`);
    const flags = given.flatMap(([folder, config = {}], i) => {
      const file = join(lab.dir, `policy-${runs}-${i}.json`);
      writeFileSync(file, JSON.stringify(config));
      return ["--policy-pack", folder, "--policy-pack-config", file];
    });
    stack.env.PULUMI_DEBUG_COMMANDS = "true";
    const result = await stack.pulumi(...command, ...flags, "--event-log", log);
    const violations = readFileSync(log, "utf8")
      .trim()
      .split("\n")
      .flatMap((line) => JSON.parse(line).policyEvent ?? []);
    const of = (level) => violations.filter(({ enforcementLevel }) => enforcementLevel === level);
    return {
      ...result,
      violations,
      rules: (level) => [...new Set(of(level).map(({ policyName }) => policyName))].sort(),
      said: (rule) => violations.flatMap(({ policyName, message }) => (policyName === rule ? message : [])).join("\n"),
    };
  }

  /** Runs the engine as the command line does, which answers for the packs itself. They are given as `{name: config}`. */
  async function served(stack, operation, configs) {
    const given = Object.entries(configs).map(([name, config]) => ({ name, config }));
    const script = `require("./dist/operations/pulumi/engine").${operation}(JSON.parse(process.argv[1]))
      .then(({ succeeded, findings }) => console.log(JSON.stringify({ succeeded, findings })));`;
    // The packs have no folder, so none can be started.
    const request = JSON.stringify({ projectDir: stack.dir, stack: stack.name, packs: given });
    const result = await run(process.execPath, ["-e", script, request], { cwd: projectRoot, env: stack.env });
    assert.equal(result.status, 0, result.output);
    const { succeeded, findings } = JSON.parse(result.stdout);
    return { succeeded, violations: findings.filter(({ rule }) => rule) };
  }

  async function assertServedAlike(stack, configs, { status, violations }) {
    const own = await served(stack, "previewStack", configs);
    const lines = (findings) => findings.map((finding) => JSON.stringify(finding)).sort();
    assert.deepEqual(lines(own.violations), lines(violations.map((policyEvent) => findingOf({ policyEvent }))));
    assert.equal(own.succeeded, status === 0);
  }

  const invariants = packDirectory("invariants");
  const production = packDirectory("production");
  const preview = ["preview"];
  const up = ["up", "--yes", "--skip-preview"];

  function assertClean(result) {
    assert.equal(result.status, 0, result.output.slice(-6000));
    assert.deepEqual(result.violations, []);
    assert.match(result.output, /talos-fleet-invariants/);
  }

  describe("a hand-written program", () => {
    let stack;
    let installed;
    const test = sequence();
    const secretText = hand.configText({ token });

    before(async () => {
      installed = installPackage(lab.dir);
      stack = await lab.stack("by-hand");
    });

    test.step("fails its first preview on every mandatory rule, with the installed pack and no secret shown", async () => {
      stack.setProgram(
        handWrittenProgram([
          hand.golden(),
          hand.golden({ name: goldenNamed("latest"), url: hand.imageUrl("latest"), size: "1Gi" }),
          hand.golden({ name: "private", url: hand.imageUrl().replace("//", `//robot:${password}@`) }),
          hand.controlPlane({
            version: "v1.33.13",
            containers: [hand.signer({ image: "ghcr.io/clastix/talos-csr-signer:latest" }, { privileged: true })],
            volumes: [{ name: "root", hostPath: { path: "/" } }],
          }),
          // First, so that a rule which stopped at an unknown value would miss the pools after it.
          hand.machine({ name: "opaque", source: hand.cloneOf(goldenNamed("v1.13.5")) }),
          hand.config({ name: "opaque", data: secretText }),
          hand.deployment({ name: "opaque", version: `v1.35.${token}` }),
          hand.machine({
            size: "5Gi",
            storageClass: "local",
            annotations: { "cdi.kubevirt.io/storage.usePopulator": "false" },
          }),
          hand.config({
            data: secretText,
            facts: { kubeletImage: hand.kubelet("v1.34.9"), installerImage: hand.installer("v1.11.5") },
          }),
          hand.deployment({ replicas: 3 }),
          hand.config({
            name: "login",
            data: hand.configText({ registries: { config: { "ghcr.io": { auth: { password } } } } }),
          }),
          hand.deployment({ name: "dangling", api: "v1beta2" }),
        ]),
      );
      const misspelt = { catalog: { imagez: [] }, "golden-size": { minsize: "9Gi" } };
      const result = await withPacks(stack, preview, [installed("invariants"), misspelt]);

      assert.notEqual(result.status, 0);
      const everyRule = ["catalog", ...packs.invariants.rules.map(({ name }) => name)];
      assert.deepEqual(result.rules("mandatory"), everyRule.sort(), result.output);
      // The engine's own note about an unknown value would be advisory.
      assert.deepEqual(result.rules("advisory"), []);
      assert.equal(result.said("golden-size").match(/"minsize" is not a known key/g).length, 1);
      assert.match(result.said("version-skew"), /by-hand\/opaque: spec.template.spec.version is not known/);
      assert.match(result.said("version-skew"), /by-hand\/md0: .* v1.35.6 is ahead of its control plane's v1.33.13/);
      assert.match(result.said("kubelet-matches-pool"), /by-hand\/md0: .*kubelet:v1.34.9/);
      assert.match(result.said("installer-matches-disk"), /by-hand\/md0: The installer is Talos "v1.11.5"/);
      assert.match(result.said("talos-supports-kubelet"), /by-hand\/md0: Talos v1.11.5 supports/);
      assert.match(result.said("disk-fits-golden"), /by-hand\/md0: The disk's 5Gi is less than its golden's 6Gi/);
      assert.match(result.said("clone-compatible"), /by-hand\/md0: The disk's StorageClass "local"/);
      assert.match(result.said("no-credentials"), /cozy-public\/private: spec.source.http.url holds/);
      assert.match(result.said("no-credentials"), /by-hand\/login: .* the registry "ghcr.io"/);
      assert.ok(!(result.output + JSON.stringify(result.violations)).includes(password));
      await assertServedAlike(stack, { invariants: misspelt }, result);
    });

    test.step("passes its first preview once it is right, with the catalog and the control plane in other stacks", async () => {
      const config = hand.config({ data: secretText, facts: {} });
      stack.setProgram(handWrittenProgram(hand.tenant({ golden: null, controlPlane: null, config })));
      assertClean(await withPacks(stack, preview, [installed("invariants"), { catalog: { images: [golden()] } }]));
    });

    test.step("is stopped without a preview by an object rule, and only told afterwards by a stack rule", async () => {
      await lab.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: hand.namespace } });
      for (const [deployment, rule, created] of [
        [hand.deployment({ replicas: 0 }), "no-replicas", []],
        [hand.deployment(), "templates-exist", ["md0"]],
      ]) {
        stack.setProgram(handWrittenProgram([deployment]));
        const result = await withPacks(stack, up, [invariants]);
        assert.notEqual(result.status, 0);
        assert.deepEqual(result.rules("mandatory"), [rule], result.output);
        assert.deepEqual(await lab.names("MachineDeployment", hand.namespace), created);
      }
    });

    test.step("is stopped in the command line's update by what only a new secret reveals", async () => {
      const metadata = { name: "late", namespace: hand.namespace };
      const resourceNames = [`https://robot:${token}@example.org/`];
      const rules = [{ apiGroups: [""], resources: ["configmaps"], verbs: ["get"], resourceNames }];
      const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "Role", metadata, rules };
      // The stack's first password is known by now.
      stack.setProgram(handWrittenProgram([role]).replace('"token"', '"later"'));
      assert.deepEqual(await served(stack, "previewStack", { invariants: {} }), { succeeded: true, violations: [] });
      const { succeeded, violations } = await served(stack, "updateStack", { invariants: {} });
      assert.deepEqual(
        [succeeded, violations.map(({ rule }) => rule)],
        [false, ["talos-fleet-invariants/no-credentials"]],
      );
      assert.ok(!(await lab.names("Role", hand.namespace)).includes("late"));
    });
  });

  describe("the fleet program", () => {
    const nodeGroups = { cloned: { minReplicas: 1 }, imported: { maxReplicas: 1, osImage: { factory: {} } } };
    const rest = { platform: { createNamespaces: true }, catalog: { images: [golden()] } };
    const fleet = fleetOf({ nodeGroups }, rest);
    const test = sequence();
    let stack;

    before(async () => {
      stack = (await lab.stack("fleet")).write(fleet);
    });

    test.step("passes its first preview, where the production pack only advises", async () => {
      const strict = {
        "allowed-schematics": { allowed: [otherSchematicID] },
        "control-plane-replicas": { minReplicas: 3 },
      };
      const result = await withPacks(
        stack,
        preview,
        [invariants, invariantsConfig(resolved(fleet))],
        [production, strict],
      );
      assert.equal(result.status, 0, result.output.slice(-6000));
      assert.deepEqual(result.rules("mandatory"), []);
      const advised = ["air-gap", "allowed-schematics", "clone-required", "control-plane-replicas", "pool-can-heal"];
      assert.deepEqual(result.rules("advisory"), advised);
      assert.doesNotMatch(JSON.stringify(result.violations), /not known|during preview/);
    });

    test.step("is caught when a transform breaks a component, at the configured levels", async () => {
      stack.setProgram(
        transformedProgram(`
          if (type.endsWith(":MachineDeployment")) {
            props.spec.replicas = 2;
            props.spec.template.spec.version = "v1.35.1";
          }
          if (type.endsWith(":KamajiControlPlane")) props.spec.deployment.extraContainers[0].image = "signer:latest";`),
      );
      const configs = {
        invariants: { "signer-pinned": "advisory" },
        production: {
          all: "disabled",
          "clone-required": "remediate",
          "control-plane-replicas": { enforcementLevel: "advisory", minReplicas: 3 },
        },
      };
      const result = await withPacks(
        stack,
        preview,
        [invariants, configs.invariants],
        [production, configs.production],
      );
      assert.notEqual(result.status, 0);
      assert.deepEqual(
        result.rules("mandatory"),
        ["clone-required", "kubelet-matches-pool", "no-replicas"],
        result.output,
      );
      assert.deepEqual(result.rules("advisory"), ["control-plane-replicas", "signer-pinned"]);
      await assertServedAlike(stack, configs, result);
    });

    test.step("is judged by the policy config's catalog, except for a pool on templates that it took over", async () => {
      // The fleet's own description of the other stack's catalog is out of date.
      const withPools = (nodeGroups) =>
        fleetOf({ name: "beta", nodeGroups }, { catalog: { managed: false, images: [golden()] } });
      const old = { osImage: { builtin: {} } };
      const asOwn = resolved(withPools({ old }));
      const templates = renderFleet(asOwn).filter(({ kind }) => kind.endsWith("Template"));
      await lab.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: "tenant-acme" } }, ...templates);
      const { inherited, ...names } = templateNames(asOwn.tenants[0].tenant.pools[0]);

      const other = (await lab.stack("tenants")).write(withPools({ old: { ...old, templateNames: names }, md0: old }));
      const catalog = { storage: "30Gi", storageClass: "local", images: [golden()] };
      const result = await withPacks(other, preview, [invariants, { catalog }]);
      assert.notEqual(result.status, 0);
      assert.deepEqual(result.rules("mandatory"), ["clone-compatible", "disk-fits-golden"], result.output);
      assert.match(result.said("disk-fits-golden"), /beta-md0-.* 20Gi is less than its golden's 30Gi/);
      assert.match(result.output, /KubevirtMachineTemplatePatch .*old\/machine/);
      assert.doesNotMatch(JSON.stringify(result.violations), /beta-old/);
    });
  });
});

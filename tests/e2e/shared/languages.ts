import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { dump, load } from "js-yaml";
import { ensureLanguages } from "../../../sandbox/tools/languages";
import { projectRoot } from "../../support/shared-data";
import { run } from "../support/run";
import { sequence } from "../support/sequence";
import { Stack } from "../support/stack";

const plugin = join(projectRoot, "plugin");
const packs = ["invariants", "production"].map((pack) => `--policy-pack=${join(projectRoot, "policy/packs", pack)}`);

const pythonInNode = (kubeconfig) => `
  const k8s = require("@pulumi/kubernetes");
  const provider = new k8s.Provider("management", {
    kubeconfig: ${JSON.stringify(kubeconfig)},
    context: new pulumi.Config().require("context"),
    clusterIdentifier: "management",
    enableSecretMutable: true,
    upsertExistingObjects: true,
  });
  const opts = { provider };
  const namespace = new k8s.core.v1.Namespace("lab", { metadata: { name: "tenant-lab" } }, opts);
  const catalog = new fleet.GoldenImageCatalog("images", { namespace: "lab-images", platform: { createNamespaces: true } }, opts);
  new fleet.TenantCluster("lab", {
    name: "lab",
    namespace: namespace.metadata.name,
    platform: { dataStore: "tenant-root" },
    catalog,
    version: "v1.35",
    nodeGroups: { main: { minReplicas: 2, maxUnavailable: 0, diskSize: "20Gi" } },
    controlPlane: { replicas: 1 },
    addons: { certManager: { enabled: true, valuesOverride: { log_level: 4 } } },
  }, opts);`;

const yamlInNode = `
  const platform = { dataStore: "tenant-root", createNamespaces: true };
  const catalog = new fleet.GoldenImageCatalog("images", { namespace: "wiki-images", platform });
  new fleet.TenantCluster("wiki", {
    name: "wiki",
    namespace: "tenant-wiki",
    version: "v1.35",
    platform,
    catalog,
    controlPlane: { replicas: 1 },
    nodeGroups: { web: { minReplicas: 2, maxUnavailable: 0, diskSize: "20Gi" } },
  });`;

const seededToken = "seed00.aaaabbbbccccdddd";

/** A second tenant, of single components that are passed to one another. */
const parts = (token) => {
  const cluster = { name: "parts", namespace: "tenant-wiki" };
  const options = { dependsOn: ["${wiki}"] };
  const controlPlane = { ...cluster, platform: { dataStore: "tenant-root" }, secrets: "${secrets}", pki: "${pki}" };
  const unprotected = { deletionProtection: false };
  return {
    secrets: { type: "talos-fleet:TalosSecrets", properties: { ...cluster, ...unprotected, seed: { token } }, options },
    pki: { type: "talos-fleet:TalosPki", properties: cluster, options },
    plane: {
      type: "talos-fleet:TenantControlPlane",
      properties: { ...controlPlane, ...unprotected, kubeconfig: { inCluster: true } },
    },
    pool: { type: "talos-fleet:WorkerPool", properties: { name: "a", controlPlane: "${plane}", catalog: "${images}" } },
  };
};

/** A copy of one example, with its stack. */
class Example {
  stack;
  /** The file that holds the program, and its text as the example has it. */
  private source;

  constructor(
    private readonly lab,
    private readonly language,
    private readonly file,
  ) {}

  async start(config, env = {}) {
    const dir = join(this.lab.dir, "languages", "examples", this.language);
    cpSync(join(projectRoot, "examples", this.language), dir, { recursive: true });
    const { env: base } = this.lab.sandbox;
    // conda-forge puts an old `pulumi` beside Python's host, so that folder comes last.
    const host = (await ensureLanguages())[`pulumi-language-${this.language}`];
    const PATH = [base.PATH, dirname(host)].join(delimiter);
    this.stack = new Stack(dir, "lab", { ...base, PATH, PULUMI_SKIP_CHECKPOINTS: "true", ...env });
    await this.succeed("stack", "init", "lab");
    await this.succeed("config", "set-all", ...Object.entries(config).map((pair) => `--plaintext=${pair.join("=")}`));
    this.source = this.read(this.file);
  }

  read = (file) => readFileSync(join(this.stack.dir, file), "utf8");
  write = (file, text) => writeFileSync(join(this.stack.dir, file), text);

  async succeed(...args) {
    const result = await run("pulumi", args, { cwd: this.stack.dir, env: this.stack.env });
    assert.equal(result.status, 0, result.output.slice(-6000));
    return result;
  }

  /** Makes the program the example with these replacements. */
  edit(...edits) {
    const apply = (text, [from, to]) => {
      assert.notEqual(text.replace(from, to), text, `The example has no ${from}`);
      return text.replace(from, to);
    };
    this.write(this.file, edits.reduce(apply, this.source));
  }

  async outputs(...flags) {
    return JSON.parse((await this.succeed("stack", "output", "--json", ...flags)).stdout);
  }

  async resources() {
    return JSON.parse(await this.stack.state()).deployment.resources ?? [];
  }

  /** What a preview of the stack would change, were its program this one for Node. */
  async changesInNode(body) {
    const dir = `${this.stack.dir}-in-node`;
    mkdirSync(join(dir, "node_modules"), { recursive: true });
    symlinkSync(join(projectRoot, "node_modules", "@pulumi"), join(dir, "node_modules", "@pulumi"));
    symlinkSync(projectRoot, join(dir, "node_modules", "pulumi-talos-fleet"));
    const { name, config } = load(this.read("Pulumi.yaml"));
    const runtime = { name: "nodejs", options: { typescript: false } };
    writeFileSync(join(dir, "Pulumi.yaml"), dump({ name, runtime, ...(config && { config }) }));
    writeFileSync(join(dir, "Pulumi.lab.yaml"), this.read("Pulumi.lab.yaml"));
    const imports = `const pulumi = require("@pulumi/pulumi"), fleet = require("pulumi-talos-fleet");`;
    writeFileSync(join(dir, "index.js"), imports + body);
    return new Stack(dir, "lab", this.stack.env).changes();
  }
}

export function languages(lab) {
  before(async function () {
    // A first run installs the hosts.
    this.timeout(60 * 60_000);
    await ensureLanguages();
    mkdirSync(join(lab.dir, "languages"));
    symlinkSync(plugin, join(lab.dir, "languages", "plugin"));
  });

  async function templatesOf(namespace, name) {
    const { bootstrap, infrastructureRef } = (await lab.get("MachineDeployment", namespace, name)).spec.template.spec;
    return { machine: infrastructureRef.name, config: bootstrap.configRef.name };
  }

  /** @returns The names of the pool's templates. */
  async function assertCreates(example, namespace, pool) {
    const { status, output } = await example.stack.pulumi("up", "--yes", "--skip-preview", ...packs);
    assert.equal(status, 0, output.slice(-6000));
    assert.match(output, /talos-fleet-invariants@v/);
    assert.match(output, /control-plane-replicas/);
    const { machine, config } = (await example.outputs()).templates;
    assert.deepEqual(await templatesOf(namespace, pool), { machine, config });
    return { machine, config };
  }

  async function assertKeeps(example, inNode) {
    await example.stack.up("--expect-no-changes");
    const changes = await example.changesInNode(inNode);
    assert.deepEqual(
      changes.filter((change) => !change.startsWith("delete talos-fleet default")),
      ["delete Teardown teardown"],
    );
  }

  async function assertFails(running, ...patterns) {
    const { status, output } = await running;
    assert.notEqual(status, 0, output.slice(-6000));
    for (const pattern of patterns) assert.match(output, pattern);
    assert.doesNotMatch(output, /was not registered/);
  }

  async function assertRolled(example, namespace, pool, before) {
    const after = await templatesOf(namespace, pool);
    assert.notEqual(after.machine, before.machine);
    assert.equal((await example.outputs()).templates.machine, after.machine);
  }

  describe("Python, through the generated SDK", () => {
    const test = sequence();
    const example = new Example(lab, "python", "__main__.py");
    const unprotected = ["deletion_protection=True", "deletion_protection=False"];
    const withoutTenant = [/^standard = [^]*/m, ""];
    let templates;

    test.prepare(async () => {
      const { python } = await ensureLanguages();
      const sdk = join(lab.dir, "languages", "sdk");
      await example.start(
        { context: lab.sandbox.context },
        { PULUMI_PYTHON_CMD: python, PYTHONPATH: join(sdk, "site") },
      );
      example.write("Pulumi.yaml", dump({ ...load(example.read("Pulumi.yaml")), runtime: "python" }));
      // This host is too old for the last step of `package add`, which links the SDK into the project.
      await example.succeed("package", "gen-sdk", plugin, "--language=python", `--out=${sdk}`, "--local");
      const offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile"];
      const pip = await run(python, ["-m", "pip", "install", ...offline, "--target=site", "./python"], { cwd: sdk });
      assert.equal(pip.status, 0, pip.output);
      // The environment names no cluster, so everything must go through the program's provider.
      example.source = example.source.replace(
        "    context=",
        `    kubeconfig=${JSON.stringify(lab.sandbox.kubeconfig)},\n$&`,
      );
      example.stack.env.KUBECONFIG = join(lab.dir, "absent");
      example.edit();
    });

    test.step("previews a tenant whose golden and namespace do not exist, without waiting for either", async () => {
      assert.ok((await example.stack.changes()).includes("create MachineDeployment lab/main/lab-main"));
      assert.deepEqual(await lab.names("DataVolume", "lab-images"), []);
    });

    test.step("creates it under both packs", async () => {
      templates = await assertCreates(example, "tenant-lab", "lab-main");
      assert.deepEqual(await lab.names("MachineDeployment", "tenant-lab"), ["lab-main"]);
      const resources = await example.resources();
      const named = (suffix) => resources.find(({ urn }) => urn.endsWith(suffix));
      assert.deepEqual(named("::lab/facts").resourceHooks.BeforeDelete, ["talos-fleet:management:teardown"]);
      assert.ok(named(":TenantCluster::lab").dependencies.includes(named(":Namespace::lab").urn));
      assert.ok(named("::lab/main/machine").dependencies.some((urn) => urn.includes(":DataVolumePatch::images/")));
      const { metadata } = await lab.get("Cluster", "tenant-lab", "lab");
      assert.equal(metadata.annotations["talos-fleet/owner"], "example-python/lab");
    });

    test.step("changes nothing in a second up, and neither would the same tenant in TypeScript", () =>
      assertKeeps(example, pythonInNode(lab.sandbox.kubeconfig)));

    test.step("refuses a forbidden change with its remedy, and deletes nothing that the same edit drops", async () => {
      const releases = await lab.names("HelmRelease", "tenant-lab");
      assert.ok(releases.includes("lab-cert-manager"));
      example.edit(['"v1.35"', '"v1.33"'], ['"enabled": True', '"enabled": False']);
      await assertFails(example.stack.tryUp(), /Tenant tenant-lab\/lab cannot be changed this way/, /Put v1\.35 back/);
      assert.deepEqual(await lab.names("HelmRelease", "tenant-lab"), releases);
    });

    test.step("keeps a protected tenant that leaves the program", async () => {
      example.edit(withoutTenant);
      await assertFails(example.stack.pulumi("up", "--yes", "--skip-preview"), /protected/);
      assert.ok(!(await lab.get("Cluster", "tenant-lab", "lab")).metadata.deletionTimestamp);
    });

    test.step("rolls the pool for a larger disk", async () => {
      example.edit(unprotected, ["20Gi", "30Gi"]);
      await example.stack.up();
      await assertRolled(example, "tenant-lab", "lab-main", templates);
    });

    test.step("deletes the last tenant through Teardown, and destroys the rest", async () => {
      example.edit(withoutTenant);
      await example.stack.up();
      assert.deepEqual(await lab.names("Cluster", "tenant-lab"), []);
      assert.deepEqual(await lab.names("KubevirtMachineTemplate", "tenant-lab"), []);
      await example.succeed("destroy", "--yes", "--skip-preview");
      assert.deepEqual(await example.resources(), []);
    });
  });

  describe("Pulumi YAML", () => {
    const test = sequence();
    const example = new Example(lab, "yaml", "Pulumi.yaml");
    const destroy = () => example.stack.pulumi("destroy", "--yes", "--skip-preview", "--run-program");
    let templates;

    test.prepare(() => example.start({ "kubernetes:context": lab.sandbox.context }));

    test.step("is given the package by pulumi package add", async () => {
      example.edit([/^packages:\n.*\n/m, ""]);
      await example.succeed("package", "add", "../../plugin");
      assert.deepEqual(load(example.read("Pulumi.yaml")).packages, load(example.source).packages);
    });

    test.step("creates a tenant under both packs", async () => {
      templates = await assertCreates(example, "tenant-wiki", "wiki-web");
    });

    test.step("changes nothing in a second up, and neither would the same tenant in TypeScript", () =>
      assertKeeps(example, yamlInNode));

    test.step("refuses a bad argument with its field, value and remedy", async () => {
      example.edit(["20Gi", "20GB"]);
      await assertFails(
        example.stack.tryUp(),
        /TenantCluster wiki has 1 problem/,
        /nodeGroups\.web\.diskSize.*20GB.*Gi/,
      );
    });

    test.step("fails a preview over a forbidden change", async () => {
      example.edit(["v1.35", "v1.33"]);
      await assertFails(example.stack.pulumi("preview"), /Tenant tenant-wiki\/wiki cannot be changed this way/);
    });

    test.step("does not destroy a protected tenant", async () => {
      example.edit();
      await assertFails(destroy(), /protected/);
      assert.ok(!(await lab.get("Cluster", "tenant-wiki", "wiki")).metadata.deletionTimestamp);
    });

    test.step("rolls the pool, and makes a second tenant of single components with a secret seed", async () => {
      await example.succeed("config", "set", "--secret", "token", seededToken);
      const program = load(example.source.replace("20Gi", "30Gi").replace("Protection: true", "Protection: false"));
      program.config.token = { type: "string", secret: true };
      Object.assign(program.resources, parts("${token}"));
      Object.assign(program.outputs, {
        tokens: "${secrets.tokens}",
        asked: "${plane.kubeconfig}",
        unasked: "${wiki.kubeconfig}",
      });
      example.write("Pulumi.yaml", dump(program, { noRefs: true }));
      await example.stack.up();
      await assertRolled(example, "tenant-wiki", "wiki-web", templates);

      const { config } = await templatesOf("tenant-wiki", "parts-a");
      assert.ok(
        (await lab.get("TalosConfigTemplate", "tenant-wiki", config)).spec.template.spec.data.includes(seededToken),
      );
      const { tokens, asked, unasked } = await example.outputs("--show-secrets");
      assert.equal(tokens.token, seededToken);
      const shown = (await example.stack.state()) + example.stack.transcript;
      for (const secret of [seededToken, JSON.parse(asked).users[0].user["client-key-data"]])
        assert.ok(secret && !shown.includes(secret));
      example.write("unasked", unasked);
      const { stderr } = await lab.kubectl([
        `--kubeconfig=${join(example.stack.dir, "unasked")}`,
        "config",
        "view",
        "--minify",
      ]);
      assert.match(stderr, /cannot locate context .*Add the argument kubeconfig/);
    });

    test.step("destroys both", async () => {
      const { status, output } = await destroy();
      assert.equal(status, 0, output.slice(-6000));
      assert.deepEqual(await lab.names("Cluster", "tenant-wiki"), []);
      assert.deepEqual(await example.resources(), []);
    });
  });
}

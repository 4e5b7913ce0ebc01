import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { configTemplate, machineTemplate, templateNames } from "../../../components/model/pool/templates";
import { diffFleets } from "../../../operations/diff/run";
import { fleetsOf, packTable } from "../../operations/diff/deployments";
import { errorsOf } from "../../operations/diff/support";
import { rows } from "../../operations/plan/support/inputs";
import { resolved } from "../../support/fleets";
import { projectRoot } from "../../support/shared-data";
import { eventually, run } from "../support/run";
import { sequence } from "../support/sequence";
import { lean } from "../support/stack";

/** Every fleet of a folder, in one stack. Each tenant carries its own platform, and each catalog has its fleet's name. */
const program = `${lean}
  const k8s = require("@pulumi/kubernetes");
  const config = new (require("@pulumi/pulumi").Config)();
  const { deployFleet, GoldenImageCatalog, requireFleet } = require("pulumi-talos-fleet");
  const provider = new k8s.Provider("management", {
    context: config.get("context"),
    kubeconfig: config.get("kubeconfig"),
    enableSecretMutable: true,
    enableConfigMapMutable: true,
    upsertExistingObjects: true,
  });
  const files = require("node:fs").readdirSync("fleets");
  const catalogs = files.map((file) => {
    const { catalog, platform } = require("./fleets/" + file);
    return new GoldenImageCatalog(file.split(".")[0], { ...catalog, platform }, { providers: [provider] });
  });
  const fleets = files.map((file) => requireFleet("fleets/" + file));
  const tenants = fleets.flatMap((fleet) => fleet.tenants);
  deployFleet({ ...fleets[0], catalog: undefined, tenants }, provider, { dependsOn: catalogs });
`;

/** What `plan` runs, which has no flag for a part of a stack. */
const planner = `
  const [root, stack, ...targets] = process.argv.slice(1);
  const target = require(root + "/dist/operations/pulumi/target").openStack({ stack });
  require(root + "/dist/operations/plan/planner")
    .planFleet(target, { packs: [], doctor: false, targets })
    .then(({ plan }) => console.log(JSON.stringify(plan)));
`;

const sorted = (items) => items.map((item) => JSON.stringify(item)).sort();

/** All that a report says of a tenant, but the numbers of workers. */
const said = ({ tenant, action, settings, secrets, objects, pools }) => ({
  ...JSON.parse(JSON.stringify({ tenant, action, settings })),
  objects: sorted([...secrets, ...objects]),
  pools: pools.map((pool) => ({
    pool: `${pool.pool} ${pool.action}`,
    fields: sorted([...pool.causes, ...pool.settings]),
    objects: sorted(pool.objects),
  })),
});

const messagesOf = (plan) => errorsOf(plan).map(({ message }) => message);

/** Deploys a few tenants once, and previews every row of the table of what replaces workers on them. */
export function diffAgrees(lab) {
  const test = sequence();
  const seen = [];
  let stack, deployments;

  function write(folder, fleets) {
    const at = join(stack.dir, folder);
    rmSync(at, { recursive: true, force: true });
    mkdirSync(at);
    return fleets.map(([name, fleet]) => {
      writeFileSync(join(at, `${name}.json`), JSON.stringify(fleet));
      return join(at, `${name}.json`);
    });
  }

  const inRound = (round) =>
    deployments
      .map((deployment) => ({ deployment, edits: deployment.edits.filter((edit) => edit.round === round) }))
      .filter(({ edits }) => edits.length > 0);

  /** One preview of these deployments with their edits, and a diff for each. The others stay out of it. */
  async function compare(parts) {
    const sides = parts.map(({ deployment, edits }) => [deployment.name, fleetsOf(deployment, edits)]);
    const [old, next] = ["deployed", "fleets"].map((folder, i) =>
      write(
        folder,
        sides.map(([name, both]) => [name, both[i]]),
      ),
    );
    const targets = [...sides.flatMap(([name]) => [`**::${name}`, `**::${name}/**`]), "**::other/**"];
    const result = await run(process.execPath, ["--eval", planner, projectRoot, stack.name, ...targets], {
      cwd: stack.dir,
      env: stack.env,
    });
    assert.equal(result.status, 0, result.output.slice(-6000));
    seen.push(...parts.flatMap(({ edits }) => edits));
    return { plan: JSON.parse(result.stdout), diffs: old.map((path, i) => diffFleets({ old: path, new: next[i] })) };
  }

  /** The templates that a pool takes over, before and after its edit. */
  function inheritedTemplates({ edits, ...rest }) {
    const pools = fleetsOf(
      { edits, ...rest },
      edits.filter(({ round }) => round === "accepted"),
    ).flatMap((fleet) => resolved(fleet).tenants[0].tenant.pools);
    const templates = pools.flatMap((pool) => {
      const { inherited, ...names } = templateNames(pool);
      return inherited ? [machineTemplate(pool, names), configTemplate(pool, names, "{}")] : [];
    });
    return [...new Map(templates.map((template) => [template.metadata.name, template])).values()];
  }

  test.prepare(async () => {
    deployments = packTable();
    const namespaces = [...deployments.map(({ name }) => name), "other"];
    await lab.create(...namespaces.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })));
    // A control plane does not start without the Secret and the ConfigMaps that some rows mount.
    await lab.create(
      ...namespaces.map((namespace) => ({
        apiVersion: "v1",
        kind: "Secret",
        metadata: { name: "a", namespace },
        stringData: { a: "a", "config.yaml": "a" },
      })),
      ...namespaces.flatMap((namespace) =>
        ["a", "other"].map((name) => ({
          apiVersion: "v1",
          kind: "ConfigMap",
          metadata: { name, namespace },
          data: { a: "a" },
        })),
      ),
    );
    await lab.create(...deployments.filter(({ ofPools }) => ofPools).flatMap(inheritedTemplates));
    stack = await lab.stack("rows", { program });
    rmSync(stack.fleetDir, { recursive: true });
    write(
      "fleets",
      deployments.map((deployment) => [deployment.name, fleetsOf(deployment, [])[0]]),
    );
    await stack.up("--parallel", "64");
    for (const { name, substrate } of deployments) {
      await eventually(async () => {
        assert.ok((await lab.get("KamajiControlPlane", name, name)).status.version);
        if (substrate === "proxmox")
          assert.ok((await lab.get("ProxmoxCluster", name, name)).spec.controlPlaneEndpoint.host);
      });
    }
  });

  test.step("lists the same changes and causes for each row that is accepted", async () => {
    const parts = inRound("accepted");
    const { plan, diffs } = await compare(parts);
    assert.deepEqual([plan, ...diffs].flatMap(messagesOf), []);
    const tenants = diffs.flatMap((diff) => diff.tenants).sort((a, b) => (a.tenant < b.tenant ? -1 : 1));
    assert.deepEqual(tenants.map(said), plan.tenants.map(said));
    for (const list of ["goldens", "objects"])
      assert.deepEqual(sorted(diffs.flatMap((diff) => diff[list])), sorted(plan[list]));

    for (const { deployment, edits } of parts) {
      const { pools = [] } = plan.tenants.find(({ tenant }) => tenant.startsWith(`${deployment.name}/`)) ?? {};
      for (const { title, effect, pool } of edits) {
        const rolls = pools.some((each) => each.pool === pool && each.action === "rolled");
        assert.equal(rolls, effect === "**Yes**", title);
      }
    }
  });

  test.step("refuses each edit of a tenant in the same words", async () => {
    const { plan, diffs } = await compare(inRound("refused"));
    assert.ok(diffs.every((diff) => errorsOf(diff).length > 0));
    const refusals = messagesOf(plan).filter((message) => message.startsWith("Tenant "));
    assert.deepEqual(diffs.flatMap(messagesOf).sort(), refusals.sort(), messagesOf(plan).join("\n"));
  });

  test.step("refuses each edit of a golden in the same words", async () => {
    for (const part of inRound("golden-edit")) {
      const { plan, diffs } = await compare([part]);
      // A preview ends at the first golden that is refused.
      const refusals = messagesOf(plan).filter((message) => message.startsWith("Golden "));
      assert.ok(refusals.length > 0, messagesOf(plan).join("\n"));
      for (const refusal of refusals) assert.ok(messagesOf(diffs[0]).includes(refusal), refusal);
    }
  });

  test.step("warns of each tenant that a plan wants moved first", async () => {
    for (const part of inRound("move")) {
      const { plan, diffs } = await compare([part]);
      const tenantIn = ({ message }) => /^Tenant (\S+) .*talos-fleet move/.exec(message)?.[1] ?? [];
      const [planned, warned] = [plan, diffs[0]].map(({ problems }) => [...new Set(problems.flatMap(tenantIn))]);
      assert.deepEqual([planned, warned.length], [warned, 1], messagesOf(plan).join("\n"));
    }
  });

  test.step("deletes and creates a tenant whose name changes, and has then seen every row", async () => {
    const { plan, diffs } = await compare(inRound("deletion"));
    assert.deepEqual([plan, ...diffs].flatMap(messagesOf), []);
    assert.deepEqual(diffs.flatMap(({ tenants }) => tenants).map(said), plan.tenants.map(said));
    assert.equal(seen.length, rows.length);
  });
}

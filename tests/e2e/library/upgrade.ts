import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { otherSchematicID } from "../../support/fleets";
import { projectRoot } from "../../support/shared-data";
import { fixturesOf, releases, restoredStack, stateOf } from "./fixtures";

/** By kind, the fields that an update must leave alone: they hold a secret, or they replace workers. */
const frozen = [
  [/^Secret$/, /^(data|stringData)\b/],
  [/^RandomPassword$/, /^/],
  [/^(Certificate|DataVolume|\w+Template)$/, /^spec\b/],
  [/^MachineDeployment$/, /^spec(\.template\b|$)/],
];

/** The steps that no upgrade may take. A new resource is harmless by itself, and so is an update of another field. */
function harmOf(steps) {
  return steps.flatMap(({ op, urn, detailedDiff, diffReasons }) => {
    const [type, name] = [urn.split("::")[2].split("$").at(-1), urn.split("::").at(-1)];
    const kind = type
      .split(":")
      .at(-1)
      .replace(/Patch$/, "");
    // A default provider has its SDK's version in its name.
    if (["same", "create"].includes(op) || (type.startsWith("pulumi:providers:") && name.startsWith("default")))
      return [];
    if (op !== "update") return [`${op} ${kind} ${name}`];
    const changed =
      Object.keys(detailedDiff ?? {}).length > 0 ? Object.keys(detailedDiff) : (diffReasons ?? ["spec", "data"]);
    const touches = ([kinds, fields]) => kinds.test(kind) && changed.some((path) => fields.test(path));
    return frozen.some(touches) ? [`update ${kind} ${name}`] : [];
  });
}

async function preview(stack) {
  const { status, stdout, output } = await stack.pulumi("preview", "--json", "--show-sames");
  assert.ok(stdout.startsWith("{"), output);
  const { steps = [], diagnostics = [] } = JSON.parse(stdout);
  const errors = diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message);
  return { status, steps, harm: [...harmOf(steps), ...errors] };
}

/** The engine and the provider are real. What a preview changes follows from the program and the state alone. */
export function upgrades(lab) {
  const stacks = new Map();
  const stackOf = async (fixture) => {
    if (!stacks.has(fixture.folder)) stacks.set(fixture.folder, await restoredStack(lab.sandbox, lab.dir, fixture));
    return stacks.get(fixture.folder);
  };

  it("has fixtures of this version", () => {
    const { version } = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"));
    assert.ok(releases().includes(version), "Run: npm run upgrade-fixture");
  });

  for (const fixture of releases().flatMap(fixturesOf)) {
    it(`${fixture.release} ${fixture.name}: replaces nothing, deletes nothing and changes no secret`, async () => {
      const { status, steps, harm } = await preview(await stackOf(fixture));
      assert.deepEqual(harm, []);
      assert.equal(status, 0);
      // Without this, a state that failed to load would pass as a first deployment.
      const { resources } = JSON.parse(stateOf(fixture)).deployment;
      const kept = steps.filter(({ op }) => op === "same" || op === "update");
      assert.ok(kept.length >= resources.filter(({ type }) => !type.startsWith("pulumi:providers:")).length);
    });
  }

  it("would notice a rolled pool and a new token, and not a changed bound", async () => {
    const fixture = fixturesOf("0.1.0").find(({ name }) => name === "cozystack-files");
    const original = readFileSync(join(fixture.folder, "fleet.yaml"), "utf8");
    const edited = original
      .replace("diskSize: 60Gi", "diskSize: 61Gi")
      .replace("talosGeneration: 2", "talosGeneration: 3")
      .replace("maxSurge: 1", "maxSurge: 2")
      .replace("mode: System", "$&\n      mapUID: true");
    const stack = await stackOf(fixture);
    const { status, harm } = await preview(stack.write(edited)).finally(() => stack.write(original));
    const found = harm.join("\n");
    assert.equal(status, 0, found);
    assert.match(found, /^replace KubevirtMachineTemplate .*\/gpu\/machine$/m);
    assert.match(found, /^update MachineDeployment .*\/store-gpu$/m);
    assert.match(found, /^update Secret .*\/rotated-talos-secrets$/m);
    assert.match(found, /^(update|replace) Secret .*\/store-oidc-authn-config$/m);
    assert.doesNotMatch(found, /sized/);
  });

  /** Each refusal's heading, with the field and the rule of each of its hazards. */
  const refusalsIn = (harm) =>
    harm
      .filter((text) => text.includes("would not work"))
      .flatMap((text) =>
        [...text.matchAll(/error: (\S+): .* \[([\w-]+)\]$/gm)].map(
          ([, path, rule]) => `${/(Pool|Tenant|Golden) .*?(?= is new| would)/.exec(text)[0]}: ${path} ${rule}`,
        ),
      )
      .sort();

  it("refuses the hazards that an edit brings into 0.1.0's state, and not the one that it holds", async () => {
    const fixture = fixturesOf("0.1.0").find(({ name }) => name === "cozystack-files");
    const original = readFileSync(join(fixture.folder, "fleet.yaml"), "utf8");
    const fleet = load(original);
    const [store] = fleet.tenants;
    const pools = store.nodeGroups;
    // The fixture's GPU pool is on an image with no driver. Another size leaves that as it is, but a copy is new.
    pools.gpu.instanceType = "u1.2xlarge";
    pools.twin = { ...pools.gpu };
    pools.imported.diskSize = "6Gi";
    Object.assign(pools.sized, { talos: { schematicID: otherSchematicID }, osImage: { factory: {} } });
    pools.sized.kernelModules.push({ name: "nvidia" });
    pools["stamped-clone"].maxReplicas = 100;
    store.addons.ingressNginx.hosts.push("store.lab.example.test");
    // Release 0.1.0 left the driver on, so this brings nothing in.
    store.addons.gpuOperator.valuesOverride = { "gpu-operator": { driver: { enabled: true } } };
    // The gate is there in the tenant's v1.33, and the flag's last version is v1.32.
    const extraArgs = ["--feature-gates=UserNamespacesPodSecurityStandards=true", "--cloud-provider=external"];
    fleet.tenants[1].controlPlane = { apiServer: { extraArgs } };
    fleet.platform.registries.config = { "cache.test": { tls: { insecureSkipVerify: true } } };
    pools.imported.talos = { registryMirrors: { "ghcr.io": { endpoints: ["http://cache.test"] } } };
    const cramped = { namespace: "tenant-store", nodeGroups: { md0: { diskSize: "6Gi" } } };
    fleet.tenants.push(
      { ...cramped, name: "fresh", version: "v1.33", network: { services: "10.32.0.0/11" } },
      { ...cramped, name: "meant", ignoreRules: ["worker-disk"] },
    );
    const stack = await stackOf(fixture);
    const { status, harm } = await preview(stack.write(fleet)).finally(() => stack.write(original));
    assert.notEqual(status, 0);
    const [podRange, rest] = [true, false].map((is) =>
      refusalsIn(harm).filter((it) => it.endsWith("pod-range") === is),
    );
    // Two pools grow, and the first to be previewed is told.
    assert.match(
      podRange.join("\n"),
      /^Pool (twin|stamped-clone) of tenant-store\/store: \S+network.pods pod-range$/,
      harm.join("\n"),
    );
    assert.deepEqual(
      rest,
      [
        "Pool imported of tenant-store/store: tenants[0].nodeGroups.imported.diskSize worker-disk",
        'Pool imported of tenant-store/store: tenants[0].nodeGroups.imported.talos.registryMirrors["ghcr.io"].endpoints[0] mirror-tls',
        "Pool sized of tenant-store/store: tenants[0].nodeGroups.sized.kernelModules gpu-driver-missing",
        "Pool twin of tenant-store/store: tenants[0].nodeGroups.twin.gpus gpu-driver-missing",
        "Tenant tenant-rotated/rotated: tenants[1].controlPlane.apiServer.extraArgs[1] apiserver-flag",
        "Tenant tenant-store/fresh: tenants[2].network.services service-range",
        "Tenant tenant-store/fresh: tenants[2].nodeGroups.md0.diskSize worker-disk",
        "Tenant tenant-store/store: tenants[0].addons.ingressNginx.hosts[1] name-collision",
      ],
      harm.join("\n"),
    );
  });

  it("refuses them in components that are used alone", async () => {
    const fixture = fixturesOf("0.1.0").find(({ name }) => name === "generic-program");
    const original = readFileSync(join(fixture.folder, "index.js"), "utf8");
    const stack = await stackOf(fixture);
    stack.setProgram(`${original.replace('name: "main", controlPlane', '$&, diskSize: "6Gi"')}
      const joining = { platform, secrets: secrets.tokens, join: controlPlane.join, diskSize: "6Gi" };
      new fleet.WorkerPool("visitor", { name: "visitor", cluster, ...joining }, opts);
      const meant = { ...cluster, ignoreRules: ["worker-disk"] };
      new fleet.WorkerPool("meant", { name: "meant", cluster: meant, ...joining }, opts);
      new fleet.WorkerPool("crowd", { name: "crowd", controlPlane, maxReplicas: 125 }, opts);
      const nodeGroups = { md0: { diskSize: "6Gi" } };
      new fleet.TenantCluster("moved", { name: "moved", namespace: "parts", platform, seed, nodeGroups }, opts);
      const wide = { name: "wide", namespace: "parts", platform };
      const parts = { secrets: new fleet.TalosSecrets("wide", wide, opts), pki: new fleet.TalosPki("wide", wide, opts) };
      const network = { services: "10.32.0.0/11" };
      new fleet.TenantControlPlane("wide", { ...wide, ...parts, version: "v1.33", network }, opts);
    `);
    const { status, harm } = await preview(stack).finally(() => stack.setProgram(original));
    assert.notEqual(status, 0);
    assert.deepEqual(
      refusalsIn(harm),
      [
        "Pool crowd of parts/parts: maxReplicas pod-range",
        "Pool main of parts/parts: diskSize worker-disk",
        "Pool visitor of parts/parts: diskSize worker-disk",
        "Tenant parts/wide: network.services service-range",
      ],
      harm.join("\n"),
    );
  });
}

import assert from "node:assert/strict";
import { loadAll } from "js-yaml";
import { parseFleet } from "../../../../components/model/fleet/load";
import { check, golden, otherSchematicID, refuses, render, resolved, schematicID } from "../../../support/fleets";
import { head, kubectlList, pastedCluster, pastedPool } from "./samples";

const written = (tenant) => ({
  platform: { dataStore: "tenant-root" },
  tenants: [{ name: "kubernetes-shop", namespace: "tenant-shop", ...tenant }],
});
const poolsOf = (text) => resolved(text).tenants[0].tenant.pools;
const load = (files) => parseFleet(Object.entries(files).map(([name, text]) => ({ name, text })));
const places = (files) => load(files).problems.map(({ file, line, path }) => `${file}:${line} ${path}`);

describe("a pasted Cozystack resource", () => {
  it("is the tenant whose objects Cozystack would name alike", () => {
    const expected = render(written({ version: "v1.34" }));
    const pasted = pastedCluster("  version: 1.34\n");
    assert.deepEqual(render(head + pasted), expected);
    assert.deepEqual(render(`${head}tenants: ${JSON.stringify(loadAll(pasted))}`), expected);
    assert.deepEqual(render(head + pastedCluster("")), render(written({})));
  });

  it("loads as kubectl prints it, alone or in a list", () => {
    const web = { instanceType: "u1.large", roles: ["ingress-nginx"] };
    const expected = render(written({ nodeGroups: { web, batch: { diskSize: "40Gi", version: "v1.34" } } }));
    assert.deepEqual(check(head + kubectlList).problems, []);
    assert.deepEqual(render(head + kubectlList), expected);
    const alone = loadAll(kubectlList)[0].items.map((item) => `---\n${JSON.stringify(item)}\n`);
    assert.deepEqual(render(head + alone.reverse().join("")), expected);
  });

  it("has its problems placed in the file and under the path that were written", () => {
    assert.deepEqual(
      places({
        "a.yaml": head + pastedCluster("  verison: v1.35\n  nodeGroups:\n    web: {diskSize: 20GB}\n"),
        "b.yaml": pastedPool("  minReplicas: 12\n"),
        "c.yaml": pastedPool("", `shop-${"x".repeat(50)}`),
      }),
      ["a.yaml:9 spec.verison", "a.yaml:11 spec.nodeGroups.web.diskSize", "b.yaml:9 spec.minReplicas", "c.yaml:7 spec"],
    );
    assert.deepEqual(places({ "a.yaml": head, "b.yaml": kubectlList.replace("40Gi", "40GB") }), [
      "b.yaml:49 items[1].spec.diskSize",
    ]);
    assert.equal(refuses(head + pastedCluster() + pastedCluster(), "metadata.name", /at fleet.yaml:3/).line, 14);
  });

  it("adds a pool without taking away the default one, unless it has its name", () => {
    const roles = (text) => poolsOf(head + pastedCluster() + text).map(({ name, settings }) => [name, settings.roles]);
    assert.deepEqual(roles(pastedPool()), [
      ["gpu", []],
      ["md0", ["ingress-nginx"]],
    ]);
    assert.deepEqual(roles(pastedPool("", "shop-md0")), [["md0", []]]);
  });

  it("keeps the defaults of its own chart, where a pool in nodeGroups follows the cluster", () => {
    const cluster = pastedCluster(
      "  storageClass: local\n  talos: {version: v1.12.6}\n  nodeHealthCheck: {maxUnhealthy: 1}\n",
    );
    const facts = (spec) =>
      poolsOf(head + cluster + pastedPool(spec)).map(({ settings, machine, health }) => [
        settings.storageClass,
        machine.flavour.version,
        health.maxUnhealthy,
      ]);
    const expected = [
      ["replicated", "v1.13.6", "50%"],
      [undefined, "v1.12.6", 1],
    ];
    assert.deepEqual(facts(""), expected);
    assert.deepEqual(facts("  storageClass:\n  talos:\n    version:\n"), expected);
    refuses(head + pastedCluster("  version: v1.34\n") + pastedPool(), "spec.version", /v1.35.6 is ahead/);
  });

  it("follows its own alias, and not its cluster's", () => {
    const images = [golden("v1.13.5", { schematicID: otherSchematicID, alias: "stable" }), golden()];
    const flavourOf = (inCluster, inPool) => {
      const text = `${head}catalog: ${JSON.stringify({ images })}\n${pastedCluster(inCluster)}${pastedPool(inPool)}`;
      const { flavour } = poolsOf(text).find(({ name }) => name === "gpu").machine;
      return [flavour.version, flavour.schematicID];
    };
    const alias = "  talos: {alias: stable}\n";
    assert.deepEqual(flavourOf(alias, ""), ["v1.13.6", schematicID]);
    for (const inCluster of [alias, "  talos: {version: v1.13.4}\n"])
      assert.deepEqual(flavourOf(inCluster, alias), ["v1.13.5", otherSchematicID]);
  });

  it("joins a tenant that is written the usual way, whose files it adds to", () => {
    const tenants = `${head}tenants: [{name: shop, namespace: tenant-shop, nodeGroups: {web: {}}}]`;
    const [{ tenant, section }] = load({ "a.yaml": tenants, "b.yaml": pastedPool() }).fleet.tenants;
    assert.deepEqual(
      tenant.pools.map(({ name }) => name),
      ["gpu", "web"],
    );
    assert.deepEqual(section.files, ["a.yaml", "b.yaml"]);
  });

  it("is refused, with the remedy, if it cannot be placed", () => {
    const both = head + pastedCluster() + pastedPool();
    refuses(head + pastedPool(), "spec.cluster", /no tenant "tenant-shop\/kubernetes-shop". Paste its/);
    refuses(both.replace("shop-gpu", "gpu"), "metadata.name", /Write "shop-<pool>"/);
    refuses(both.replace("  cluster: shop\n", ""), "spec.cluster", /required/);
    refuses(both + pastedPool(), "metadata.name", /Pool gpu is already declared at fleet.yaml:11/);
    refuses(head + pastedCluster("  nodeGroups: {gpu: {}}\n") + pastedPool(), "metadata.name", /at fleet.yaml:9/);
    refuses(head + pastedCluster().replace("  namespace: tenant-shop\n", ""), "metadata.namespace", /required/);
    refuses(head + pastedCluster("  name: other\n"), "spec.name", /comes from metadata/);
    refuses(head + pastedCluster("version: v1.34\n"), "version", /Indent it under spec/);
    refuses(head + pastedCluster().replace("Kubernetes", "Postgres"), "kind", /"Postgres" is not a kind/);
    refuses(head + pastedCluster().replace("v1alpha1", "v2"), "apiVersion", /apps.cozystack.io\/v1alpha1/);
  });

  it("is not blamed when its cluster's file cannot be read", () => {
    assert.deepEqual(places({ "a.yaml": "[", "b.yaml": pastedPool() }), ["a.yaml:1 "]);
  });
});

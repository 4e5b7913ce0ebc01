import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { mirrorList } from "../../operations/mirror/list";
import { airGap, generic, portableAddons, proxmoxTenant } from "../components/model/substrate/samples";
import { fleetOf, golden, render, resolved } from "../support/fleets";
import { projectRoot } from "../support/shared-data";

const { registry } = airGap;
const listOf = (fleet) => mirrorList(resolved(fleet));

describe("mirror-list", () => {
  const nodeGroups = { a: {}, b: { version: "v1.34", osImage: { factory: { version: "v1.12.6" } } } };
  const kubevirt = fleetOf(
    { addons: portableAddons, nodeGroups, images: { csiResizer: "own/resizer:3" } },
    { platform: { ...generic, airGap }, catalog: { images: [golden()] } },
  );
  const proxmox = fleetOf(proxmoxTenant(), { platform: { airGap } });

  it("has a target for every image and disk image that the fleet's objects name", () => {
    for (const fleet of [kubevirt, proxmox]) {
      const targets = listOf(fleet).items.map(({ target }) => target);
      const text = JSON.stringify(render(fleet));
      const named = text.match(
        /registry\.example\.test:5000\/mirror\/[\w./-]+:[\w.@:-]+|https:\/\/factory\.example\.test[\w./-]+/g,
      );
      assert.ok(named.length > 10);
      assert.deepEqual(
        named.filter((name) => !targets.includes(name)),
        [],
      );
    }
  });

  it("pairs each source with its target, once", () => {
    const { items } = listOf(kubevirt);
    const targetOf = (wanted) => items.filter(({ source }) => source === wanted).map(({ target }) => target);
    assert.deepEqual(targetOf("https://helm.cilium.io/cilium:1.19.5"), [`oci://${registry}/charts/cilium:1.19.5`]);
    for (const source of [
      "docker.io/own/resizer:3",
      "registry.k8s.io/kube-apiserver:v1.35.6",
      "registry.k8s.io/kas-network-proxy/proxy-agent:v0.34.0",
      "registry.k8s.io/pause",
      "ghcr.io/siderolabs/kubelet:v1.34.9",
      "quay.io/cilium/cilium:v1.19.5",
    ]) {
      assert.deepEqual(targetOf(source), [`${registry}/${source}`]);
    }
    const disks = items.filter(({ type }) => type === "disk-image");
    assert.deepEqual(
      disks.map(({ source }) => source.split("/").at(-2)),
      ["v1.12.6", "v1.13.6"],
    );
    for (const { source, target } of disks)
      assert.equal(target, source.replace("https://factory.talos.dev", airGap.imageFactoryURL));
  });

  it("leaves out what the fleet does not run", () => {
    const sources = (fleet) =>
      listOf(fleet)
        .items.map(({ source }) => source)
        .join("\n");
    assert.doesNotMatch(sources(kubevirt), /proxmox|csi-resizer/);
    assert.doesNotMatch(sources(proxmox), /kubevirt|raw\.xz/);
  });

  it("says what it cannot know", () => {
    assert.match(listOf(kubevirt).notes.join("\n"), /valuesOverride can add others/);
    assert.match(listOf(proxmox).notes.join("\n"), /Not listed: the charts of cilium, coredns/);
    assert.deepEqual(
      [kubevirt, proxmox].map((fleet) => /disks of VM templates/.test(listOf(fleet).notes.join())),
      [false, true],
    );
    const open = listOf(fleetOf());
    assert.ok(open.items.every(({ target }) => target === null));
    assert.match(open.notes[0], /platform\.airGap is not set/);
  });

  describe("as a command", () => {
    let dir;
    before(() => (dir = mkdtempSync(join(tmpdir(), "mirror-list-"))));
    after(() => rmSync(dir, { recursive: true }));

    function cli(fleet, ...flags) {
      const file = join(dir, "fleet.yaml");
      writeFileSync(file, toYaml(fleet));
      return spawnSync(process.execPath, [join(projectRoot, "dist/cli/main.js"), "mirror-list", file, ...flags], {
        encoding: "utf8",
      });
    }

    it("prints a table, or one JSON value", () => {
      assert.match(
        cli(kubevirt).stdout,
        /^image in cilium +quay\.io\/cilium\/cilium:v1\.19\.5 +registry\.example\.test/m,
      );
      const { status, stdout } = cli(kubevirt, "--json");
      assert.deepEqual([status, JSON.parse(stdout)], [0, JSON.parse(JSON.stringify(listOf(kubevirt)))]);
    });

    it("lists an invalid fleet's problems instead", () => {
      const { status, stdout } = cli(fleetOf({ version: "new" }), "--json");
      assert.deepEqual([status, JSON.parse(stdout).problems[0].path], [1, "tenants[0].version"]);
    });
  });
});

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { load, loadAll } from "js-yaml";
import { loadFleet } from "../../components/model/fleet/load";
import { renderFleet } from "../../components/model/fleet/render";
import { tenantManifests } from "../../components/model/tenant/manifests";
import { airGap, proxmoxTenant } from "../components/model/substrate/samples";
import { readCases, standIns } from "../oracle/cases";
import { fleetOf, golden, resolved } from "../support/fleets";
import { productionPool, productionProxmoxPool } from "../support/nodes";
import { describeWith, projectRoot, sharedFolder } from "../support/shared-data";
import { whateverValidates } from "./schemas/whatever-validates";
import { admitStrictly, validateMachineConfig } from "./support/judges";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";

/** What no sample fleet has: both forms of registries, another architecture, and awkward text. */
const rarities = fleetOf(
  {
    version: "v1.32",
    encryption: { mode: "Encrypt" },
    controlPlane: {
      audit: { level: "Request" },
      scheduler: { extraArgs: ["--v=2"] },
      placement: { spread: ["rack"], tolerations: [{ key: "a" }], disruptionBudget: { maxUnavailable: "50%" } },
      exposure: { type: "LoadBalancer", sourceRanges: ["192.0.2.0/24"], extraNames: ["2001:db8::1"] },
    },
    tokens: { bootstrapGeneration: 2, oldestValidBootstrapGeneration: 2, talosGeneration: 2 },
    nodeGroups: {
      oldest: { ...productionPool, talos: { version: "v1.9.6" } },
      production: productionPool,
      older: { talos: { version: "v1.11.6" }, drainTimeout: "1h", maxUnhealthy: 2, nodeStartupTimeout: "0s" },
      arm: { osImage: { builtin: { arch: "arm64" } }, kernelModules: [{ name: "zfs", parameters: ['a="b": #c ü'] }] },
    },
  },
  {
    platform: {
      registries: {
        mirrors: { "*": { endpoints: ["https://m.example.test/v2/all"], overridePath: true, skipFallback: true } },
        config: {
          "m.example.test": { tls: { ca: rootCertificates[0] } },
          "n.example.test:5000": { tls: { insecureSkipVerify: true } },
        },
      },
    },
    catalog: { secretRef: "mirror", certConfigMap: "mirror", images: [golden("v1.13.6", { arch: "arm64" })] },
  },
);

function everyObject() {
  const oracle = sharedFolder("oracle");
  const paths = ["sandbox", "staging", "production"].map((stack) => join(projectRoot, "stacks", stack));
  if (oracle) paths.push(...readCases(oracle).map(({ fleetPath }) => fleetPath));
  const described = [rarities, fleetOf(proxmoxTenant({}, productionProxmoxPool), { platform: { airGap } })];
  const fleets = [...described.map(resolved), ...paths.flatMap((path) => loadFleet(path).fleet ?? [])];
  const objects = fleets.flatMap((fleet) => [
    ...renderFleet({ ...fleet, tenants: [] }),
    ...fleet.tenants.flatMap(({ tenant }) => tenantManifests(tenant, standIns.tokens, standIns.join)),
  ]);
  const sent = objects
    .filter(({ metadata }) => /-(bootstrap-tokens|tenant-access)$/.test(metadata.name))
    .map((payload) => (payload.data ?? payload.stringData)["objects.yaml"])
    // The token of an earlier generation has no stand-in.
    .flatMap((text) => loadAll(text.replaceAll("<secret:bootstrapTokenId-1>", "early1")));
  return [...new Map([...objects, ...sent].map((object) => [JSON.stringify(object), object])).values()];
}

describe("what we generate, judged by the programs that will read it", function () {
  const lab = useLab(this);

  describeWith("crds", "the API server with the real CRDs", (folder) => {
    let objects;

    before(async () => {
      objects = everyObject().filter(({ kind }) => kind !== "Namespace");
      const existing = await lab.names("Namespace");
      const missing = new Set(
        objects.map(({ metadata }) => metadata.namespace).filter((name) => name && !existing.includes(name)),
      );
      await lab.create(...[...missing].map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })));
    });

    it("admits every object under strict validation, through Cluster API's webhooks", async () => {
      assert.ok(lab.sandbox.parts.realCrds);
      const result = await admitStrictly(lab, objects);
      assert.equal(result.status, 0, result.stderr.slice(0, 4000));
      assert.equal(result.stdout.trim().split("\n").length, objects.length);
    });

    it("admits them under the older Cluster API schemas that Cozystack pins", async () => {
      // The sandbox's Cluster API is newer and holds the real group's name, so these are served under another.
      const isCore = (group) => /^(addons\.)?cluster\.x-k8s\.io/.test(group);
      const definitions = readdirSync(folder)
        .filter((file) => isCore(file.slice(file.indexOf(".") + 1)))
        .map((file) => load(readFileSync(join(folder, file), "utf8")))
        .map(({ spec, ...rest }) => ({
          ...rest,
          metadata: { name: `${spec.names.plural}.pinned.${spec.group}` },
          spec: { ...spec, group: `pinned.${spec.group}`, names: { ...spec.names, shortNames: [], categories: [] } },
        }));
      await lab.create(...definitions);
      await lab.kubectl([
        "wait",
        "--for=condition=Established",
        "--timeout=120s",
        ...definitions.map(({ metadata }) => `crd/${metadata.name}`),
      ]);
      const moved = objects
        .filter(({ apiVersion }) => isCore(apiVersion))
        .map((o) => ({ ...o, apiVersion: `pinned.${o.apiVersion}` }));
      // Discovery lists a kind only some time after it is established.
      await eventually(async () => {
        const result = await admitStrictly(lab, moved);
        assert.equal(result.status, 0, result.stderr.slice(0, 4000));
      });
      assert.ok(moved.length > 20);
    });

    it("would refuse a misspelt field", async () => {
      const controlPlane = objects.find(({ kind }) => kind === "KamajiControlPlane");
      const result = await admitStrictly(lab, [{ ...controlPlane, spec: { ...controlPlane.spec, replica: 2 } }]);
      assert.match(result.stderr, /unknown field "spec\.replica"/);
    });
  });

  describe("whatever validates with no hazard", () => whateverValidates(lab));

  describe("talosctl validate --strict", () => {
    const configs = () =>
      new Set(
        everyObject().flatMap(({ kind, spec }) => (kind === "TalosConfigTemplate" ? [spec.template.spec.data] : [])),
      );

    it("accepts every machine config", async () => {
      for (const text of configs()) {
        const result = await validateMachineConfig(lab, text);
        assert.equal(result.status, 0, result.output + text);
      }
    });

    it("would refuse a misspelt key in a later document", async () => {
      const text = [...configs()].find((candidate) => candidate.includes("RegistryMirrorConfig"));
      assert.match(
        (await validateMachineConfig(lab, text.replace('"skipFallback"', '"skipFallbacks"'))).output,
        /skipFallbacks/,
      );
    });
  });
});

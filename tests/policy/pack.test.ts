import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { Report } from "../../components/base/checks/problems";
import { loadFleet } from "../../components/model/fleet/load";
import { renderFleet } from "../../components/model/fleet/render";
import { invariantsConfig, packDirectory } from "../../policy/config";
import { Field } from "../../policy/objects/field";
import { parseType } from "../../policy/objects/object";
import { readCatalog } from "../../policy/rules/catalog";
import { fleetOf, golden, resolved } from "../support/fleets";
import { projectRoot } from "../support/shared-data";
import { asPatch, declared, runPack, takenOver, unknown } from "./support/engine";
import * as hand from "./support/hand-written";

const isTemplate = ({ kind }) => kind.endsWith("Template");

/** A fleet's objects as a first preview shows them. */
function firstPreview(fleet) {
  return renderFleet(fleet).map((object) => {
    if (object.kind === "TalosConfigTemplate") object.spec.template.spec.data = unknown;
    if (object.kind === "Secret") return { ...object, stringData: unknown };
    return isTemplate(object) || object.kind === "DataVolume" ? asPatch(object) : object;
  });
}

/** A copy of some data with the value at a path replaced. */
function replaced(data, path, value) {
  const copy = structuredClone(data);
  path.slice(0, -1).reduce((at, key) => at[key], copy)[path.at(-1)] = value;
  return copy;
}

/** Every place inside a list of objects, apart from those that make up a resource's type. */
function pathsIn(objects) {
  const all = [...new Field(objects).leaves()].flatMap(({ path }) => path.map((_, i) => path.slice(0, i + 1)));
  const inside = all.filter((path) => path.length > 1 && !["apiVersion", "kind"].includes(path[1]));
  return [...new Map(inside.map((path) => [path.join(), path])).values()];
}

const proxmoxTenant = (more = {}) => ({
  substrate: "proxmox",
  proxmox: {
    ipv4Config: { addresses: ["10.0.0.10-10.0.0.50"], gateway: "10.0.0.1" },
    dnsServers: ["10.0.0.2"],
    ccm: { credentialsSecretName: "ccm" },
    csi: { credentialsSecretName: "csi" },
    ...more,
  },
  nodeGroups: {
    md0: { resources: { cpu: 2, memory: "4Gi" }, proxmox: { templateTags: ["talos"], network: { bridge: "vmbr0" } } },
  },
});

describe("policy packs", () => {
  const nodeGroups = {
    cloned: { storageClass: "fast", disks: [{ name: "data", size: "1Gi" }] },
    imported: { version: "v1.33", osImage: { factory: {} } },
  };
  const catalog = {
    storageClass: "slow",
    cloneCompatible: [["slow", "fast"]],
    images: [golden(), golden("v1.14.0", { arch: "arm64", revision: 2, storage: "8G", deprecatedAfter: "2999-01-01" })],
  };

  for (const profile of ["cozystack", "generic"]) {
    for (const clusterApiVersion of ["v1beta1", "v1beta2"]) {
      it(`pass a ${profile} fleet on ${clusterApiVersion}, before and after its secrets are known`, () => {
        const fleet = resolved(fleetOf({ nodeGroups }, { catalog, platform: { profile, clusterApiVersion } }));
        for (const objects of [firstPreview(fleet), renderFleet(fleet)]) {
          assert.deepEqual(runPack("invariants", objects), {});
          assert.deepEqual(Object.keys(runPack("production", objects)).sort(), ["air-gap", "clone-required"]);
        }
      });
    }
  }

  for (const profile of ["cozystack", "generic"]) {
    it(`pass a ${profile} fleet on Proxmox, and notice when it trusts any certificate`, () => {
      const objects = (more?) => firstPreview(resolved(fleetOf(proxmoxTenant(more), { platform: { profile } })));
      assert.deepEqual(runPack("invariants", objects()), {});
      assert.deepEqual(Object.keys(runPack("production", objects())), ["air-gap"]);
      const insecure = runPack("production", objects({ insecure: true }))["tls-verified"];
      assert.match(insecure.join(), /acme-pccm: It accepts any certificate .*acme-pcsi-controller: It accepts/);
    });

    it(`prove the air gap of a ${profile} fleet, on both substrates`, () => {
      const airGap = { registry: "registry.acme.org:5000/fleet", imageFactoryURL: "https://factory.acme.org" };
      const on = ["gatewayAPI", "certManager", "gpuOperator", "hami", "velero", "fluxcd"];
      const addons = Object.fromEntries(on.map((name) => [name, { enabled: true }]));
      for (const tenant of [{ nodeGroups, addons }, proxmoxTenant()]) {
        const fleet = resolved(fleetOf(tenant, { catalog, platform: { profile, airGap } }));
        for (const objects of [firstPreview(fleet), renderFleet(fleet)]) {
          const found = (allowedHosts) => runPack("production", objects, { "air-gap": { allowedHosts } }, "air-gap");
          assert.deepEqual(found(["*.acme.org"]), {});
          assert.match(found(["factory.acme.org"])["air-gap"].join(), /"registry.acme.org" is public/);
          assert.deepEqual(runPack("invariants", objects), {});
        }
      }
    });
  }

  for (const environment of ["sandbox", "staging", "production"]) {
    it(`pass stacks/${environment}, and the same with every template taken over`, () => {
      const { fleet } = loadFleet(join(projectRoot, "stacks", environment));
      const inherited = renderFleet(fleet).map((object) => (isTemplate(object) ? takenOver(object) : object));
      for (const objects of [firstPreview(fleet), inherited]) {
        assert.deepEqual(runPack("invariants", objects, invariantsConfig(fleet)), {});
      }
    });
  }

  it("need the policy config for a catalog that another stack owns", () => {
    const fleet = resolved(fleetOf({ nodeGroups }, { catalog: { ...catalog, managed: false } }));
    assert.ok(runPack("invariants", firstPreview(fleet))["golden-in-catalog"]);
    assert.deepEqual(runPack("invariants", firstPreview(fleet), invariantsConfig(fleet)), {});
  });

  it("are given a fleet's catalog as the loader resolved it, on either profile", () => {
    const facts = ({ goldens, cloneCompatible }) => [
      goldens.map((g) => [g.namespace, g.name, g.flavour, g.size, g.storageClass, g.deprecatedAfter]),
      cloneCompatible,
    ];
    for (const profile of ["cozystack", "generic"]) {
      for (const given of [catalog, {}, { images: [] }]) {
        const fleet = resolved(fleetOf({}, { catalog: given, platform: { profile } }));
        const report = new Report();
        assert.deepEqual(facts(readCatalog(invariantsConfig(fleet).catalog, report)), facts(fleet.catalog));
        assert.deepEqual(report.findings, []);
      }
    }
    assert.deepEqual(invariantsConfig(resolved(fleetOf())), {});
  });

  it("report faults in their config once, and go on judging", () => {
    const config = { catalog: { images: [golden("1.13")] }, "golden-size": { minsize: "9Gi" } };
    const messages = runPack("invariants", [hand.golden({ size: "1Gi" }), hand.golden()], config);
    assert.match(messages.catalog.join(), /^Policy config catalog.images\[0\].version: "1.13" is not a Talos version/);
    assert.equal(messages["golden-size"].length, 2);
    assert.match(messages["golden-size"].join(), /"minsize" is not a known key.* minSize.*1Gi is too small/);
  });

  it("judge inputs in stack rules too, whatever the outputs say", () => {
    const ahead = () => hand.deployment({ version: "v1.36.0" });
    const skew = (deployment) => runPack("invariants", hand.tenant({ deployment }))["version-skew"];
    assert.equal(skew(declared(hand.deployment(), { outputs: ahead() })), undefined);
    assert.equal(skew(declared(ahead(), { outputs: {} })).length, 1);
  });

  it("never pass a broken tenant because any one value in it is unknown", () => {
    const broken = {
      "disk-fits-golden": { machine: hand.machine({ size: "5Gi" }) },
      "clone-compatible": { machine: hand.machine({ storageClass: "local" }) },
      "golden-size": { golden: hand.golden({ size: "1Gi" }) },
      "installer-matches-disk": { golden: hand.golden({ url: hand.imageUrl("v1.13.5") }) },
      "kubelet-matches-pool": { deployment: hand.deployment({ version: "v1.35.5" }) },
      "version-skew": { controlPlane: hand.controlPlane({ version: "v1.34.9" }) },
      "templates-exist": { deployment: hand.deployment({ configName: "typo" }) },
      "no-replicas": { deployment: hand.deployment({ replicas: 1 }) },
      "control-plane-volumes": {
        controlPlane: hand.controlPlane({ volumes: [{ name: "a", hostPath: { path: "/" } }] }),
      },
      "signer-pinned": { controlPlane: hand.controlPlane({ containers: [hand.signer({ image: "signer" })] }) },
    };
    for (const [rule, change] of Object.entries(broken)) {
      const objects = hand.tenant(change);
      for (const path of pathsIn(objects)) {
        assert.ok(runPack("invariants", replaced(objects, path, unknown), {}, rule)[rule], `${rule} at ${path}`);
      }
    }
  });

  it("do not crash on a value of any wrong type", () => {
    const objects = [...hand.tenant({ config: hand.config({ facts: {} }) }), hand.healthCheck({ maxUnhealthy: "50%" })];
    const value = fc.oneof(
      fc.constantFrom(unknown, null, "", [], {}, [null], "__proto__"),
      fc.jsonValue({ maxDepth: 2 }),
    );
    const property = fc.property(fc.constantFrom(...pathsIn(objects)), value, (path, wrong) => {
      for (const pack of ["invariants", "production"]) {
        const messages = Object.values(runPack(pack, replaced(objects, path, wrong))).flat();
        for (const message of messages) assert.doesNotMatch(message, /undefined|\[object|Symbol\(/);
      }
    });
    fc.assert(property, { seed: 4, numRuns: 200 });
  });

  it("judge Kubernetes objects and nothing else", () => {
    assert.deepEqual(parseType("kubernetes:core/v1:SecretPatch"), { apiVersion: "v1", kind: "Secret", isPatch: true });
    const others = ["pulumi:providers:kubernetes", "kubernetes:helm.sh/v3:Release", "kubernetes:yaml/v2:ConfigGroup"];
    assert.deepEqual(others.map(parseType), [undefined, undefined, undefined]);
    const namesake = { ...hand.deployment({ replicas: 1 }), apiVersion: "machine.sapcloud.io/v1alpha1" };
    assert.deepEqual(runPack("invariants", [namesake]), {});
  });

  it("are in folders that Pulumi can load", () => {
    for (const name of ["invariants", "production"])
      assert.ok(existsSync(join(packDirectory(name), "PulumiPolicy.yaml")));
  });
});

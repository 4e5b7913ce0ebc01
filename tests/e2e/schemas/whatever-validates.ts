/** A part of `schemas.test.ts`, whose sandbox it uses. */
import assert from "node:assert/strict";
import { toYaml } from "../../../components/base/kubernetes/manifest";
import { renderFleet } from "../../../components/model/fleet/render";
import { tenantManifests } from "../../../components/model/tenant/manifests";
import { standIns } from "../../oracle/cases";
import { check, fleetOf, poolFleet } from "../../support/fleets";
import { describeWith } from "../../support/shared-data";
import { awkwardFleets, derivedFrom } from "./awkward-fleets";
import { admitStrictly, validateMachineConfig } from "../support/judges";

const objectsOf = (fleet) =>
  [
    ...renderFleet({ ...fleet, tenants: [] }),
    ...fleet.tenants.flatMap(({ tenant }) => tenantManifests(tenant, standIns.tokens, standIns.join)),
  ].filter(({ kind }) => kind !== "Namespace");

const configsOf = (objects) =>
  objects.flatMap(({ kind, spec }) => (kind === "TalosConfigTemplate" ? [spec.template.spec.data] : []));

export function whateverValidates(lab) {
  let objects;
  before(async () => {
    const fleets = awkwardFleets(Number(process.env.TALOS_FLEET_AWKWARD_FLEETS ?? 4));
    for (const { edits } of fleets) assert.ok(edits > 30, `only ${edits} fields took an awkward text`);
    objects = fleets.flatMap(({ fleet }) => objectsOf(fleet));
    const existing = await lab.names("Namespace");
    const missing = new Set(
      objects.map(({ metadata }) => metadata.namespace).filter((name) => name && !existing.includes(name)),
    );
    if (missing.size > 0)
      await lab.create(...[...missing].map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })));
  });

  describeWith("crds", "with the real CRDs", () => {
    it("is admitted as the YAML that `render` prints", async () => {
      // This sandbox serves only Cozystack's version of a KamajiControlPlane.
      const served = objects.filter(
        ({ kind, apiVersion }) => kind !== "KamajiControlPlane" || apiVersion === lab.kinds[kind].apiVersion,
      );
      const dryRun = ["create", "--dry-run=server", "--validate=strict", "-f", "-"];
      const result = await lab.kubectl(dryRun, toYaml(...served));
      assert.equal(result.status, 0, result.stderr.slice(0, 6000));
    });
  });

  it("gives pods and Ingresses that the API server admits", async () => {
    const derived = objects.flatMap(derivedFrom);
    assert.ok(derived.length >= 10);
    const result = await admitStrictly(lab, derived);
    assert.equal(result.status, 0, result.stderr.slice(0, 6000));
  });

  it("gives machine configs that talosctl accepts", async () => {
    const beyondFfff = poolFleet({ kernelModules: [{ name: "m", parameters: ["x=😀\\ud83d\ufffe\ufeff\u00a0"] }] });
    for (const text of configsOf([...objects, ...objectsOf(check(beyondFfff).fleet)])) {
      const result = await validateMachineConfig(lab, text);
      assert.equal(result.status, 0, result.output + text);
    }
  });

  it("would be refused if it had a hazard", async () => {
    const apiServer = (extras) => fleetOf({ controlPlane: { apiServer: extras } });
    const volume = (path) => ({ name: "v", secret: { secretName: "s", items: [{ key: "k", path }] } });
    const mounted = (mount) =>
      apiServer({ extraVolumes: [volume("k")], extraVolumeMounts: [{ name: "v", mountPath: "/v", ...mount }] });
    const spread = { maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "ScheduleAnyway", minDomains: 2 };
    const cases = [
      [apiServer({ extraVolumes: [volume("../x")] }), /items\[0\]\.path: Invalid/],
      [mounted({ subPath: "/abs" }), /subPath: Invalid/],
      [mounted({ mountPath: "/etc/kubernetes/pki" }), /mountPath: .* must be unique/],
      [fleetOf({ host: "10.0.0.1" }), /not an IP address/],
      [poolFleet({ gpus: [{ name: "../.." }] }), /limits\[\.\.\/\.\.\]: Invalid/],
      [fleetOf({}, { platform: { topologySpreadConstraints: [spread] } }), /minDomains: Invalid/],
    ];
    const { stderr } = await admitStrictly(
      lab,
      cases.flatMap(([fleet]) => objectsOf(check(fleet).fleet).flatMap(derivedFrom)),
    );
    for (const [, refusal] of cases) assert.match(stderr, refusal);

    const mirrored = fleetOf({ talos: { registryMirrors: { "docker.io": { endpoints: ["https://a/%zz"] } } } });
    const [config] = configsOf(objectsOf(check(mirrored).fleet));
    assert.match((await validateMachineConfig(lab, config)).output, /invalid URL escape/);
  });
}

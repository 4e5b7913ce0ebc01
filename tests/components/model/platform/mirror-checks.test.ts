import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { evidence } from "../../../../components/resources/hazard-evidence";
import { validateFleet } from "../../../../operations/common/validate";
import { diffOf, errorsOf } from "../../../operations/diff/support";
import { only, poolFleet, render, resolved } from "../../../support/fleets";

const config = { "cache.example.org": { tls: { insecureSkipVerify: true } } };
const mirror = (url, more = {}) => ({ "ghcr.io": { endpoints: [url], ...more } });
const plain = mirror("http://cache.example.org");
const talos = (registryMirrors) => (registryMirrors ? { talos: { registryMirrors } } : {});
interface Levels {
  platform?: object;
  tenant?: object;
  pool?: object;
  tls?: object;
  more?: object;
}
const fleet = ({ platform, tenant, pool, tls = config, more = {} }: Levels) =>
  poolFleet(
    talos(pool),
    { platform: { registries: { mirrors: platform ?? {}, config: tls } } },
    { ...talos(tenant), ...more },
  );

describe("a mirror that Talos cannot use", () => {
  let folder;
  before(() => (folder = mkdtempSync(join(tmpdir(), "mirrors-"))));
  after(() => rmSync(folder, { recursive: true }));

  function problems(levels, ...documents) {
    const file = join(folder, "fleet.yaml");
    writeFileSync(file, [fleet(levels), ...documents].map((each) => JSON.stringify(each)).join("\n---\n"));
    return validateFleet(file, { strict: true }).problems;
  }
  const found = (levels, ...documents) =>
    problems(levels, ...documents).map(({ severity, rule, path }) => `${severity} ${rule} ${path}`);
  const places = {
    platform: "platform.registries.mirrors",
    tenant: "tenants[0].talos.registryMirrors",
    pool: "tenants[0].nodeGroups.md0.talos.registryMirrors",
  };

  for (const [level, place] of Object.entries(places)) {
    it(`is found on a ${level}`, () => {
      const at = `${place}["ghcr.io"].endpoints[0]`;
      assert.deepEqual(found({ [level]: plain }), [`error mirror-tls ${at}`]);
      assert.deepEqual(found({ [level]: mirror("https://cache.example.org/v2/hub") }), [`warning mirror-path ${at}`]);
      assert.deepEqual(found({ [level]: plain, more: { ignoreRules: ["mirror-tls"] } }), []);
    });
  }

  it("is no finding where a nearer level replaces it for every pool", () => {
    assert.deepEqual(found({ platform: plain, tenant: {} }), []);
    assert.deepEqual(found({ platform: plain, tenant: plain, pool: mirror("https://cache.example.org") }), []);
    const document = {
      kind: "RegistryMirrorConfig",
      name: "quay.io",
      endpoints: [{ url: "http://cache.example.org" }],
    };
    assert.deepEqual(found({}, document), ["error mirror-tls endpoints[0].url"]);
    assert.deepEqual(found({ pool: {} }, document), []);
  });

  it("is found where a patch gives either half of it, in either form", () => {
    const patched = (...patches: object[]) => ({ talos: { patches } });
    const document = (kind: string, name: string, more: object) => ({ apiVersion: "v1alpha1", kind, name, ...more });
    const mirrorAt = (url: string) => patched(document("RegistryMirrorConfig", "ghcr.io", { endpoints: [{ url }] }));
    const inMain = patched({ machine: { registries: { mirrors: plain } } });
    const tls = patched(document("RegistryTLSConfig", "cache.example.org", { insecureSkipVerify: true }));
    const at = "tenants[0].nodeGroups.md0.talos.patches";
    for (const levels of [
      { more: inMain },
      { more: mirrorAt("http://cache.example.org") },
      { pool: plain, tls: {}, more: tls },
    ])
      assert.deepEqual(found(levels), [`error mirror-tls ${at}`]);
    assert.deepEqual(found({ more: mirrorAt("https://cache.example.org/v2/hub") }), [`warning mirror-path ${at}`]);
    assert.deepEqual(found({ more: mirrorAt("https://cache.example.org") }), []);
    assert.equal(found({ platform: plain, more: tls }).length, 1);

    const refusals = (old: object, next: object) => errorsOf(diffOf(old, next)).length;
    assert.equal(refusals(poolFleet(), poolFleet(inMain, { platform: { registries: { config } } })), 1);
    assert.equal(
      refusals(fleet({ more: inMain }), fleet({ more: { ...inMain, hibernated: false, labels: { a: "b" } } })),
      0,
    );
  });

  it("has TLS settings only if they say something, for the very host and port", () => {
    assert.deepEqual(found({ platform: plain, tls: { "cache.example.org": { tls: {} } } }), []);
    assert.deepEqual(found({ platform: mirror("http://cache.example.org:80") }), []);
    const tls = { "10.0.0.5:5000": config["cache.example.org"] };
    assert.equal(found({ platform: mirror("http://10.0.0.5:5000/v2"), tls }).length, 1);
  });

  it("has a path that disagrees with overridePath", () => {
    const message = (path, overridePath) =>
      problems({ platform: mirror(`https://m.test${path}`, { overridePath }) })[0]?.message;
    assert.match(message("/v2/hub/", false), /asks for "\/v2\/hub\/v2"\. Set overridePath: true/);
    assert.match(message("/quay", true), /write the path "\/v2\/quay"/);
    assert.match(message("", true), /write the path "\/v2"/);
    for (const path of ["", "/v2", "/v2/", "/repository/hub", "/v2beta/x"])
      assert.equal(message(path, false), undefined);
    for (const path of ["/v2", "/v2/hub", "/api/docker/hub/v2"]) assert.equal(message(path, true), undefined);
  });

  it("is brought to a pool by either half of it, and not by another edit", () => {
    const [{ offending }] = resolved(fleet({ platform: plain })).platform.hazards;
    const brings = (before, after) =>
      evidence["mirror-tls"].MachineDeployment(
        before && only(render(fleet(before)), "MachineDeployment"),
        only(render(fleet(after)), "MachineDeployment"),
        offending,
      );
    assert.equal(brings({}, { platform: plain }), true);
    assert.equal(brings({ platform: plain, tls: {} }, { platform: plain }), true);
    assert.equal(brings(undefined, { platform: plain }), true);
    assert.equal(brings(undefined, { platform: plain, pool: {} }), false);
    assert.equal(brings({ platform: plain }, { platform: plain, more: { version: "v1.34" } }), false);
  });
});

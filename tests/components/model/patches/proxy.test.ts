import assert from "node:assert/strict";
import { check, fleetOf, refuses } from "../../../support/fleets";
import { deleted, documentOf } from "./support";

const at = "tenants[0].talos.patches[0]";
const url = "http://proxy.example.test:3128";
const patched = (patch, more = {}) => fleetOf({ ...more, talos: { patches: [patch] } });
const env = (variables) => ({ machine: { env: variables } });
const findings = (fleet) => check(fleet).problems.filter(({ path }) => path.startsWith(at));

describe("a patch of the workers' proxy", () => {
  const proxy = { http: url, https: url };

  it("cannot take the cluster's own ranges and names out of no_proxy", () => {
    const cases = {
      "machine.env.no_proxy": [env({ no_proxy: "a.test" }), env({ no_proxy: deleted })],
      "machine.env.NO_PROXY": [env({ NO_PROXY: "a.test" })],
      "variables.no_proxy": [documentOf("EnvironmentConfig", { variables: { no_proxy: "a.test" } })],
    };
    for (const [path, patches] of Object.entries(cases))
      for (const patch of patches) refuses(patched(patch, { proxy }), `${at}.${path}`, /proxy\.noProxy/);
  });

  it("may set other variables, or drop the proxy with its exceptions", () => {
    for (const patch of [env({ GRPC_GO_LOG_SEVERITY_LEVEL: "info" }), env(deleted)])
      assert.deepEqual(findings(patched(patch, { proxy })), []);
  });

  it("is warned of a proxy with no exceptions", () => {
    const [{ severity, message }] = findings(patched(env({ https_proxy: url })));
    assert.deepEqual([severity, /own control plane/.test(message)], ["warning", true]);
    assert.deepEqual(findings(patched(env({ https_proxy: url, no_proxy: ".svc" }))), []);
    const replaced = { documents: [env(deleted), env({ https_proxy: url })] };
    assert.match(findings(patched(replaced, { proxy }))[0].message, /own control plane/);
  });

  it("cannot hold a login in an address that has no scheme", () => {
    const fleet = patched(env({ HTTPS_PROXY: "robot:hunter2@proxy.example.test:3128" }));
    refuses(fleet, `${at}.machine.env.HTTPS_PROXY`, /^(?!.*hunter2).*proxy\.credentials/);
  });
});

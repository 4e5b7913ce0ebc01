import assert from "node:assert/strict";
import { check, fleetOf, only, render } from "../../../support/fleets";
import { generic } from "../substrate/samples";

const fleet = (hosts, platform = generic) =>
  fleetOf({ addons: { ingressNginx: { enabled: true, hosts } } }, { platform });
const ingressOf = (...args) => only(render(fleet(...args)), "Ingress", "acme-ingress-nginx");
const snippets = ({ metadata }) => Object.keys(metadata.annotations).filter((key) => key.endsWith("-snippet"));
const warnings = (...args) => check(fleet(...args)).problems.filter(({ rule }) => rule === "ingress-snippet");

describe("a proxied ingress", () => {
  it("has no snippet for a stock ingress-nginx, and still sends TLS to 443 and all plain HTTP to 80", () => {
    const ingress = ingressOf(["shop.example.test"]);
    assert.deepEqual([snippets(ingress), warnings(["shop.example.test"])], [[], []]);
    assert.equal(ingress.metadata.annotations["nginx.ingress.kubernetes.io/use-regex"], "true");
    // Controller v1.15.1 puts the longest path first, and passes TLS through to the first that is "/".
    const locations = ingress.spec.rules[0].http.paths.toSorted((a, b) => b.path.length - a.path.length);
    const portOf = (matches) => locations.find(({ path }) => matches(path)).backend.service.port.number;
    const plain = ["/", "/.well-known/acme-challenge/x"].map((url) => portOf((path) => RegExp(`^${path}`).test(url)));
    assert.deepEqual([portOf((path) => path === "/"), ...plain], [443, 80, 80]);
  });

  it("needs the snippet for a wildcard, and names both settings that admit it", () => {
    const hosts = ["shop.example.test", "*.example.test"];
    assert.equal(snippets(ingressOf(hosts)).length, 1);
    const [{ path, message }] = warnings(hosts);
    assert.equal(path, "tenants[0].addons.ingressNginx.hosts[1]");
    assert.match(message, /allow-snippet-annotations.*annotations-risk-level: Critical/);
  });

  it("keeps the chart's snippet on Cozystack, with no warning", () => {
    assert.equal(snippets(ingressOf(["shop.example.test"], {})).length, 1);
    assert.deepEqual(warnings(["*.example.test"], {}), []);
  });
});

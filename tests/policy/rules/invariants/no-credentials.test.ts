import assert from "node:assert/strict";
import { rule, unknown } from "../../support/engine";
import { config, configText, golden, helmRelease, imageUrl, machine, tenant } from "../../support/hand-written";

describe("policy no-credentials", () => {
  const { passes, fails } = rule("no-credentials");
  const hides = (object, pattern) => assert.doesNotMatch(fails(object, pattern), /hunter2|robot/);
  const source = (url) => ({
    apiVersion: "source.toolkit.fluxcd.io/v1",
    kind: "HelmRepository",
    metadata: {},
    spec: { url },
  });

  it("passes plain URLs, a query in chart values, an SSH user and anything in a Secret", () => {
    passes([
      ...tenant(),
      helmRelease({ url: "https://metrics.test/write?tenant=a", dsn: "pg://app:$(PASSWORD)@db", later: unknown }),
      source("ssh://git@git.test/charts"),
      { apiVersion: "v1", kind: "Secret", metadata: {}, stringData: { url: "https://robot:hunter2@a.test" } },
    ]);
  });

  it("refuses a password or token in a URL, and quotes no part of it", () => {
    hides(golden({ url: imageUrl().replace("//", "//robot:hunter2@") }), /spec.source.http.url holds a user name/);
    hides(machine({ source: { http: { url: "https://files.test/robot/talos.raw?sig=hunter2" } } }), /http.url holds/);
    hides(source("https://hunter2@charts.test"), /spec.url holds/);
    hides(
      helmRelease({ remote: ["https://robot:hunter2@metrics.test"] }),
      /spec.values.remote\[0\] holds a URL with a password/,
    );
  });

  it("refuses registry credentials in both forms of machine config, and in the annotation", () => {
    const auth = { username: "robot", password: "hunter2" };
    hides(config({ data: configText({ registries: { config: { "a.test": { auth } } } }) }), /the registry "a.test"/);
    hides(
      config({ data: configText({}, { kind: "RegistryAuthConfig", name: "b.test", ...auth }) }),
      /the registry "b.test"/,
    );
    hides(
      config({ configPatches: [{ op: "add", path: "/machine/registries/config/c.test/auth", value: auth }] }),
      /"c.test"/,
    );
    hides(config({ data: unknown, facts: { credentialHosts: ["d.test"] } }), /"d.test"/);
    hides(
      config({ data: unknown, facts: { mirrors: { "docker.io": ["https://hunter2@m.test"] } } }),
      /mirror for "docker.io"/,
    );
  });

  it("does not pass a source URL that is not known", () => {
    fails(golden({ url: unknown }), /http.url is not known/);
  });
});

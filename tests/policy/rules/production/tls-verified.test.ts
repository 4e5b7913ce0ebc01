import { rule, unknown } from "../../support/engine";
import { config, configText, helmRelease, tenant } from "../../support/hand-written";

describe("policy tls-verified", () => {
  const { passes, fails } = rule("tls-verified");

  it("passes verified registries", () => {
    passes([
      ...tenant(),
      helmRelease({ tls: { insecureSkipVerify: false }, args: ["--insecure-skip-tls-verify=false"] }),
    ]);
  });

  it("names the host in both forms of machine config, and in the annotation", () => {
    const tls = { insecureSkipVerify: true };
    fails(
      config({ data: configText({ registries: { config: { "a.test": { tls } } } }) }),
      /insecureSkipVerify for "a.test"/,
    );
    fails(config({ data: configText({}, { kind: "RegistryTLSConfig", name: "b.test", ...tls }) }), /"b.test"/);
    fails(config({ data: unknown, facts: { insecureHosts: ["c.test"] } }), /"c.test"/);
  });

  it("finds the switch in any other object", () => {
    fails(helmRelease({ tls: { insecure_skip_verify: true }, args: ["--insecure-skip-tls-verify"] }), [
      /args\[0\]/,
      /spec.values.tls.insecure_skip_verify turns off/,
    ]);
  });
});

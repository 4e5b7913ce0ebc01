import assert from "node:assert/strict";
import { load } from "js-yaml";
import { abilitiesOf } from "../../../../components/model/control-plane/flags/table";
import { builtInPatches } from "../../../../components/model/platform/versions";
import { evidence } from "../../../../components/resources/hazard-evidence";
import { check, fleetOf, only, render, resolved } from "../../../support/fleets";

const platform = { oidc: { rootHost: "example.test" }, versions: { "v1.36": "v1.36.1" } };
const fleet = (version, extraArgs, more = {}) =>
  fleetOf(
    { version, talos: { version: "v1.13.6" }, controlPlane: { apiServer: { extraArgs } }, ...more },
    { platform },
  );
const found = (...given: Parameters<typeof fleet>) =>
  check(fleet(...given)).problems.map(({ severity, path, rule, message }) =>
    [severity, path.replace("tenants[0].controlPlane.apiServer.", ""), rule, message].join(" "),
  );
const planeOf = (...given: Parameters<typeof fleet>) => only(render(fleet(...given)), "KamajiControlPlane");

describe("a flag that stops the API server", () => {
  const gates = (value) => `--feature-gates=${value}`;
  const uid = "--requestheader-uid-headers=X-Remote-Uid";
  const cases = [
    ["v1.35", gates(""), "apiserver-flag", /Kamaji drops the = of --feature-gates/],
    ["v1.36", "--audit-log-path=", "apiserver-flag", /Kamaji drops the =/],
    ["v1.35", "--audit-log-path", "apiserver-flag", /is no switch/],
    ["v1.31", uid, "apiserver-flag", /v1\.31 has no flag .* comes with v1\.32/],
    ["v1.32", uid, "apiserver-flag", /Put RemoteRequestHeaderUID=true in --feature-gates/],
    ["v1.35", "--requestheader-uid-headers=X-Uid", "apiserver-flag", /lacks X-Remote-Uid/],
    ["v1.34", "--cloud-provider=external", "apiserver-flag", /v1\.32 was the last to have it/],
    ["v1.35", "--audit-log-maxag=3", "apiserver-flag", /Write --audit-log-maxage,/],
    ["v1.35", "--insecure-port=0", "apiserver-flag", /exits\. Remove it\./],
    ["v1.35", "--event-ttl=1d", "apiserver-flag", /cannot read "1d"/],
    ["v1.35", "--tls-min-version=1.2", "apiserver-flag", /Use VersionTLS10, /],
    ["v1.35", "--authorization-mode=Node,Rbac", "apiserver-flag", /does not know "Rbac"/],
    ["v1.35", "--emulated-version=1.31", "apiserver-flag", /v1\.35 cannot emulate "1\.31"/],
    ["v1.33", "--emulated-version=kube=1.34", "apiserver-flag", /cannot emulate/],
    ["v1.35", "--profiling=no", "apiserver-flag", /true or false/],
    ["v1.35", "--enable-admission-plugins=NodeRestriction,PodSecurityPolicy", "apiserver-flag", /"PodSecurityPolicy"/],
    ["v1.35", gates("UserNamespacesPodSecurityStandards=true"), "feature-gate", /v1\.34 was the last to have it/],
    ["v1.34", gates("GenericWorkload=true"), "feature-gate", /comes with v1\.35/],
    ["v1.35", gates("ImageVolume=true,imagevolumes=true"), "feature-gate", /Write ImageVolume,/],
    ["v1.33", gates("SidecarContainers=false"), "feature-gate", /locked to true in Kubernetes v1\.33/],
    ["v1.35", gates("GangScheduling=true"), "feature-gate", /Set GenericWorkload=true too/],
    ["v1.35", gates("ImageVolume"), "feature-gate", /Write Name=true or Name=false/],
    ["v1.35", gates("kube:ImageVolume=true,OpenAPIEnums=true"), "feature-gate", /Only some gates have kube:/],
  ] as const;

  for (const [version, arg, rule, message] of cases) {
    it(`${arg} on ${version} is a hazard`, () => {
      const [finding, ...others] = found(version, ["--v=2", arg]);
      assert.match(finding, new RegExp(`^warning extraArgs\\[1\\] ${rule} `));
      assert.match(finding, message);
      assert.deepEqual(others, []);
      assert.deepEqual(found(version, [arg], { ignoreRules: [rule] }), []);
    });
  }

  it("is none where the version takes it, or is not in the table", () => {
    const fine = [
      ["v1.34", "--emulated-version=1.31", "--tls-min-version=VersionTLS13", "--authorization-mode=Node,RBAC"],
      ["v1.32", "--cloud-provider=external", "--apiserver-count=2", gates("SidecarContainers=false")],
      ["v1.32", uid, gates("RemoteRequestHeaderUID=true")],
      ["v1.33", uid, "--profiling", "--event-ttl=1h30m", gates("SidecarContainers=true, AllAlpha = False,")],
      ["v1.34", "--emulated-version=1.32", gates("kube:SidecarContainers=false")],
      ["v1.35", "--min-compatibility-version=1.34", gates("GangScheduling=true,GenericWorkload=true")],
      ["v1.36", "--not-yet-known=1", gates("NotYetKnown=true")],
    ];
    for (const [version, ...args] of fine) assert.deepEqual(found(version, args), []);
  });

  it("has a verdict for every version that is offered", () => {
    for (const version of Object.values(builtInPatches)) assert.ok(abilitiesOf(version), "Run: npm run flag-table");
  });

  it("is brought in by an edit of the flag or of the minor, and by no other", () => {
    const brings = (before, after) =>
      resolved(fleet(after[0], after[1], after[2])).tenants[0].tenant.hazards.map(({ rule, offending }) =>
        evidence[rule].KamajiControlPlane(planeOf(before[0], before[1]), planeOf(after[0], after[1]), offending),
      );
    const [flag, gate] = ["--cloud-provider=external", gates("UserNamespacesPodSecurityStandards=true")];
    assert.deepEqual(brings(["v1.32", [flag]], ["v1.33", [flag]]), [true]);
    assert.deepEqual(brings(["v1.34", [gate]], ["v1.35", [gate]]), [true]);
    assert.deepEqual(brings(["v1.35", []], ["v1.35", [gate]]), [true]);
    assert.deepEqual(brings(["v1.35.1", [gate, flag]], ["v1.35", ["--v=2", flag, `${gate},ImageVolume=true`]]), [
      false,
      false,
    ]);
  });
});

describe("an OIDC user's UID", () => {
  const oidc = { mode: "System" };
  const [header, gate] = ["--requestheader-uid-headers=X-Remote-Uid", "RemoteRequestHeaderUID=true"];
  function flags(version, ...own) {
    assert.deepEqual(found(version, own, { oidc }), []);
    return planeOf(version, own, { oidc }).spec.apiServer.extraArgs.filter(
      (arg) => !arg.startsWith("--authentication"),
    );
  }

  it("is passed on as each version allows", () => {
    assert.deepEqual(flags("v1.31"), []);
    assert.deepEqual(flags("v1.32"), [`--feature-gates=${gate}`, header]);
    for (const version of ["v1.33", "v1.35", "v1.36"]) assert.deepEqual(flags(version), [header]);
    assert.deepEqual(flags("v1.34", "--emulated-version=1.31"), ["--emulated-version=1.31"]);
    assert.deepEqual(flags("v1.34", "--emulated-version=kube=1.32").slice(1), [`--feature-gates=${gate}`, header]);
    assert.equal(planeOf("v1.35", []).spec.apiServer.extraArgs, undefined);
  });

  it("never doubles or overrules a user's own flag", () => {
    const own = "--requestheader-uid-headers=X-Other,X-Remote-Uid";
    assert.deepEqual(flags("v1.35", own), [own]);
    assert.deepEqual(flags("v1.32", own), [own, `--feature-gates=${gate}`]);
    assert.deepEqual(flags("v1.32", `--feature-gates=${gate}`), [`--feature-gates=${gate}`, header]);
    for (const prefix of ["", "kube:"]) {
      const theirs = `--feature-gates=${prefix}ImageVolume=true`;
      assert.deepEqual(flags("v1.32", theirs), [`${theirs},${prefix}${gate}`, header]);
    }
    const off = "--feature-gates=RemoteRequestHeaderUID=false";
    assert.deepEqual(flags("v1.35", off), [off]);
  });

  it("is the claim sub in mode System, unless that is turned off, and rolls no pool", () => {
    const objects = (more) => render(fleet("v1.35", [], more));
    const uid = (mapUID) => {
      const { stringData } = only(objects({ oidc: { ...oidc, mapUID } }), "Secret", "acme-oidc-authn-config");
      return load(stringData["config.yaml"]).jwt[0].claimMappings.uid;
    };
    assert.deepEqual([uid(null), uid(false)], [{ claim: "sub" }, undefined]);
    assert.deepEqual(only(objects({ oidc }), "MachineDeployment"), only(objects({}), "MachineDeployment"));
  });

  it("is not the only flag of ours that a user's gate can stop", () => {
    const [finding] = found("v1.33", ["--v=2", "--feature-gates=StructuredAuthenticationConfiguration=false"], {
      oidc,
    });
    assert.match(finding, /^warning extraArgs\[1\] apiserver-flag --authentication-config needs/);
  });
});

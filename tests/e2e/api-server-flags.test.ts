import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createPublicKey, sign } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "js-yaml";
import { minorOf, minorsAhead } from "../../components/base/values/version";
import { abilitiesOf } from "../../components/model/control-plane/flags/table";
import { generateKey, issue } from "../../sandbox/certificates";
import { listenOnLoopback } from "../../sandbox/cluster/ports";
import { withApiServer } from "../../sandbox/flag-table/server";
import { Client } from "../../sandbox/kube/client";
import { ensureCondaPrograms, findCondaProgram } from "../../sandbox/tools/conda";
import { waitFor } from "../../sandbox/wait";
import { check, fleetOf, only, render } from "../support/fleets";

/** Put another `kube-apiserver` first on PATH to try another minor. */
describe("the real API server", function () {
  this.timeout(600_000);
  let programs, version, folder;

  before(async function () {
    await ensureCondaPrograms(["etcd", "kube-apiserver"]);
    programs = Object.fromEntries(["etcd", "kube-apiserver"].map((name) => [name, findCondaProgram(name)]));
    version = minorOf(/v[\d.]+/.exec(String(execFileSync(programs["kube-apiserver"], ["--version"])))[0]);
    if (!abilitiesOf(version)) this.skip();
    folder = mkdtempSync(join(tmpdir(), "flags-"));
  });

  after(() => folder && rmSync(folder, { recursive: true }));

  const fleet = (extraArgs, more = {}) =>
    fleetOf(
      { version, controlPlane: { apiServer: { extraArgs } }, ...more },
      { platform: { oidc: { rootHost: "a.test" } } },
    );

  /** With no etcd it never starts, and lists every complaint. Flags are passed as Kamaji passes them. */
  function complaint(args) {
    const own = [`--cert-dir=${folder}`, "--advertise-address=127.0.0.1", "--service-cluster-ip-range=10.96.0.0/16"];
    const { stderr } = spawnSync(programs["kube-apiserver"], [
      ...own,
      ...args.map((arg) => arg.replace(/^([^=]*)=$/, "$1")),
    ]);
    return String(stderr)
      .trimEnd()
      .split("\n")
      .at(-1)
      .replace(/^.*?"command failed"/, "");
  }

  it("refuses the flags that are hazards here, and no others", () => {
    const uid = "--requestheader-uid-headers=X-Remote-Uid";
    const gates = [
      ...[
        "",
        "ImageVolume=true",
        "ImageVolume",
        "ImageVolume=yes",
        "imagevolume=true",
        "ImageVolume=T, OpenAPIEnums = 0,",
      ],
      ...[
        "kube:ImageVolume=true",
        "kube:ImageVolume=true,OpenAPIEnums=true",
        "wardle:ImageVolume=true",
        "AllAlpha=true",
      ],
      ...[
        "SidecarContainers=false",
        "SidecarContainers=true",
        "ValidatingAdmissionPolicy=true",
        "ServerSideApply=true",
      ],
      ...[
        "UserNamespacesPodSecurityStandards=true",
        "AdmissionWebhookMatchConditions=false",
        "CustomCPUCFSQuotaPeriod=true",
      ],
    ].map((value) => `--feature-gates=${value}`);
    const alone = [
      ...[
        "--cloud-provider=external",
        "--apiserver-count=2",
        "--insecure-port=0",
        "--logtostderr",
        "--audit-log-path=",
      ],
      ...[
        "--event-ttl=1d",
        "--event-ttl=1h30m",
        "--request-timeout=60",
        "--profiling",
        "--profiling=no",
        "--v=2",
        "--v=a",
      ],
      ...["--goaway-chance=.001", "--max-requests-inflight=1e3", "--peer-advertise-port=6443", "--audit-log-maxage"],
      ...["PodSecurityPolicy", "AlwaysPullImages,NodeRestriction", "AlwaysPullImages, NodeRestriction"].map(
        (value) => `--enable-admission-plugins=${value}`,
      ),
      ...["1.20", "1.99", "1.31", "1.31.1"].map((value) => `--emulated-version=${value}`),
      ...["--logging-format=yaml", "--authorization-mode=Node,Rbac", "--authorization-mode=Node,RBAC"],
      ...[uid, "--requestheader-uid-headers=X-Uid", ...gates],
    ];
    const cases = [
      ...alone.map((arg) => [arg]),
      ...["true", "false"].map((value) => [uid, `--feature-gates=RemoteRequestHeaderUID=${value}`]),
    ];
    const usual = complaint([]);
    assert.match(usual, /--etcd-servers must be specified/);
    const wrong = cases.filter((args) => check(fleet(args)).problems.length > 0 !== (complaint(args) !== usual));
    assert.deepEqual(
      wrong.map((args) => `${args}: ${complaint(args)}`),
      [],
    );
  });

  it("starts with what mode System renders, gives a user's UID, and tells aggregated APIs where to find it", async () => {
    const objects = render(fleet(["--feature-gates=kube:ImageVolume=true"], { oidc: { mode: "System" } }));
    const config = load(only(objects, "Secret", "acme-oidc-authn-config").stringData["config.yaml"]);
    const { extraArgs } = only(objects, "KamajiControlPlane").spec.apiServer;

    // An issuer of our own stands in for Keycloak.
    const ca = await issue({ commonName: "issuer", isCA: true });
    const key = generateKey();
    const keys = [{ ...createPublicKey(key).export({ format: "jwk" }), alg: "ES256", use: "sig" }];
    const issuer = createServer(await issue({ hosts: ["127.0.0.1"], usage: "server", issuer: ca }), (_, response) =>
      response.setHeader("content-type", "application/json").end(JSON.stringify({ issuer: url, jwks_uri: url, keys })),
    );
    const url = `https://127.0.0.1:${await listenOnLoopback(issuer)}`;
    Object.assign(config.jwt[0].issuer, { url, certificateAuthority: ca.cert });
    const claims = {
      iss: url,
      aud: "tenant-acme-acme",
      sub: "u-17",
      email: "pat@a.test",
      groups: ["tenant-acme-view"],
    };
    const signed = [{ alg: "ES256" }, { ...claims, exp: 4e9 }]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    const token = `${signed}.${sign("sha256", Buffer.from(signed), { key, dsaEncoding: "ieee-p1363" }).toString("base64url")}`;

    const flags = {
      "requestheader-username-headers": "X-Remote-User",
      ...Object.fromEntries(extraArgs.map((arg) => /^--(.*?)=(.*)/.exec(arg).slice(1))),
    };
    const files = { "authentication-config": JSON.stringify(config), "requestheader-client-ca-file": ca.cert };
    await withApiServer(programs, { flags, files }, async ({ admin }) => {
      const user = new Client({ server: admin.connection.server, ca: admin.connection.ca, token });
      const review = { apiVersion: "authentication.k8s.io/v1", kind: "SelfSubjectReview" };
      const paths = ["/apis/authentication.k8s.io/v1/selfsubjectreviews", "/api/v1/namespaces/kube-system/configmaps"];
      let self, published;
      await waitFor("the issuer's keys and the headers' names", async () => {
        self = await user.call("POST", paths[0], review).catch(() => undefined);
        published = await admin.call("GET", `${paths[1]}/extension-apiserver-authentication`).catch(() => undefined);
        return Boolean(self && published);
      }).finally(() => user.close());
      assert.deepEqual([self.status.userInfo.username, self.status.userInfo.uid], ["pat@a.test", "u-17"]);
      const expected = minorsAhead(version, "v1.32") >= 0 ? '["X-Remote-Uid"]' : undefined;
      assert.equal(published.data["requestheader-uid-headers"], expected);
    }).finally(() => issuer.close().closeAllConnections());
  });
});

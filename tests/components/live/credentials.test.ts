import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { plainCredentials } from "../../../components/live/plain-kubeconfig";
import { projectRoot } from "../../support/shared-data";

const cluster = { server: "https://a.invalid", "certificate-authority-data": btoa("ca") };
const certificate = { "client-certificate-data": btoa("cert"), "client-key-data": btoa("key") };

const kubeconfig = (user, more = {}) =>
  JSON.stringify({
    "current-context": "a",
    contexts: ["a", "b"].map((name) => ({ name, context: { cluster: name, user: name } })),
    clusters: [
      { name: "a", cluster: { ...cluster, ...more } },
      { name: "b", cluster: { ...cluster, server: "https://b.invalid" } },
    ],
    users: [
      { name: "a", user },
      { name: "b", user: { token: "of-b" } },
    ],
  });

async function applied(credentials) {
  const options = { headers: {} };
  await credentials.applyToHTTPSOptions(options);
  return [credentials.getCurrentCluster().server, options];
}

describe("a plain kubeconfig", () => {
  let dir;
  beforeEach(() => (dir = mkdtempSync(join(tmpdir(), "talos-fleet-"))));
  afterEach(() => rmSync(dir, { recursive: true }));

  it("gives the credentials of the current or the named context, from text or a file", async () => {
    const text = kubeconfig(certificate);
    writeFileSync(join(dir, "config"), text);
    const [ca, cert, key] = ["ca", "cert", "key"].map((pem) => Buffer.from(pem));
    for (const source of [text, join(dir, "config")]) {
      assert.deepEqual(await applied(plainCredentials(source)), ["https://a.invalid", { ca, cert, key, headers: {} }]);
      const headers = { Authorization: "Bearer of-b" };
      assert.deepEqual(await applied(plainCredentials(source, "b")), ["https://b.invalid", { ca, headers }]);
    }
    assert.equal(plainCredentials(text, "a", "b").getCurrentCluster().server, "https://b.invalid");
  });

  it("leaves everything else to the Kubernetes client, and never takes another context", () => {
    const others = [
      kubeconfig({ ...certificate, as: "viewer" }),
      kubeconfig({ exec: { command: "login" } }),
      kubeconfig(certificate, { "proxy-url": "http://proxy.invalid" }),
      kubeconfig(certificate, { "tls-server-name": "other" }),
      "{ broken",
      join(dir, "absent"),
    ];
    for (const source of others) assert.equal(plainCredentials(source), undefined, source);
    assert.equal(plainCredentials(kubeconfig(certificate), "c"), undefined);
  });

  it("leaves a credential plugin to the client, which runs it once for many requests", async () => {
    const server = createServer(({ headers }, response) =>
      response.setHeader("Content-Type", "application/json").end(JSON.stringify(headers)),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    const credential = JSON.stringify({ status: { token: "fresh", expirationTimestamp: "2999-01-01T00:00:00Z" } });
    const exec = { command: "sh", args: ["-c", 'echo run >> "$0"; echo "$1"', join(dir, "runs"), credential] };
    const local = { server: `http://127.0.0.1:${server.address().port}`, "insecure-skip-tls-verify": true };
    const script = `const live = new (require("./dist/components/live/cluster").LiveCluster)(() => ({}));
      for (const path of ["/a", "/b", "/c"]) live.request("GET", path).then((seen) => console.log(seen.authorization));`;
    writeFileSync(join(dir, "config"), kubeconfig({ exec }, local));
    const options = { cwd: projectRoot, env: { ...process.env, KUBECONFIG: join(dir, "config") } };
    const { stdout } = await promisify(execFile)(process.execPath, ["-e", script], options).finally(() =>
      server.close(),
    );
    assert.equal(stdout, "Bearer fresh\n".repeat(3));
    assert.equal(readFileSync(join(dir, "runs"), "utf8"), "run\n");
  });
});

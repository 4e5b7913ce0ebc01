import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect, promisify } from "node:util";
import { loadKubeConfig } from "../../../components/live/credentials";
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

async function applied(connection) {
  const config = await loadKubeConfig(connection);
  const options = { headers: {} };
  await config.applyToHTTPSOptions(options);
  const { ca, cert, key, headers } = options;
  return [config.getCurrentCluster().server, { ca, headers, ...(cert && { cert, key }) }];
}

describe("a kubeconfig", () => {
  let dir;
  beforeEach(() => (dir = mkdtempSync(join(tmpdir(), "talos-fleet-"))));
  afterEach(() => rmSync(dir, { recursive: true }));

  it("gives the credentials of the current or the named context, from text or a file", async () => {
    const text = kubeconfig(certificate);
    writeFileSync(join(dir, "config"), text);
    const [ca, cert, key] = ["ca", "cert", "key"].map((pem) => Buffer.from(pem));
    for (const source of [text, join(dir, "config")]) {
      assert.deepEqual(await applied({ kubeconfig: source }), ["https://a.invalid", { ca, cert, key, headers: {} }]);
      const headers = { Authorization: "Bearer of-b" };
      assert.deepEqual(await applied({ kubeconfig: source, context: "b" }), ["https://b.invalid", { ca, headers }]);
    }
    assert.equal((await applied({ kubeconfig: text, context: "a", cluster: "b" }))[0], "https://b.invalid");
  });

  it("is refused, unquoted, if it is broken or absent, and never gives another context", async () => {
    const broken = loadKubeConfig({ kubeconfig: "{ token: hunter2" });
    await assert.rejects(
      broken,
      (error) => /cannot be read/.test(error.message) && !inspect(error).includes("hunter2"),
    );
    await assert.rejects(loadKubeConfig({ kubeconfig: join(dir, "absent") }), /has no context/);
    await assert.rejects(loadKubeConfig({ kubeconfig: kubeconfig(certificate), context: "c" }), /no context "c"/);
  });

  it("has its credential plugin run once for many requests", async () => {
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

import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { toYaml } from "../../../components/base/kubernetes/manifest";
import { run } from "../../e2e/support/run";
import { healthyCluster } from "../../operations/status/support";
import { serve } from "../../operations/support/api-server";
import { scratchProject } from "../../operations/support/project";
import { poolFleet } from "../../support/fleets";
import { projectRoot } from "../../support/shared-data";

describe("the status command's reports", () => {
  let project, server, cluster;

  before(async () => {
    cluster = healthyCluster();
    // The fixture's certificates end in 2045.
    for (const { kind, status } of cluster.objects)
      if (kind === "Certificate") status.notAfter = "2999-01-01T00:00:00Z";
    server = await serve({
      async send({ method, path }) {
        const body = await cluster.request(method, path);
        return { status: body ? 200 : 404, body };
      },
    });
    project = await scratchProject();
    project.write("kubeconfig", server.kubeconfig);
    mkdirSync(join(project.cwd, "stacks/dev"), { recursive: true });
    const platform = { endDates: { talos: { "v1.13": "2027-01-31" } } };
    const fleet = poolFleet({ minReplicas: 1, maxReplicas: 3 }, { catalog: {}, platform }, { ring: "canary" });
    project.write("stacks/dev/fleet.yaml", toYaml(fleet));
  });
  after(() => {
    server.close();
    project.remove();
  });

  const status = (...flags) =>
    run(process.execPath, [join(projectRoot, "dist/cli/main.js"), "status", "--stack=dev", ...flags], {
      cwd: project.cwd,
    });
  const page = () => readFileSync(join(project.cwd, "page.html"), "utf8");

  it("warns of end dates on standard error, succeeds all the same, and writes the page beside its text", async () => {
    const { status: code, stdout, stderr } = await status("--as-of=2027-02-01", "--html=page.html");
    assert.equal(code, 0, stdout + stderr);
    assert.match(stdout, /^TENANT.*1 of 1 tenant ok\.\n$/s);
    assert.match(stderr, /^End dates\n {2}Talos v1\.13 lost support after 2027-01-31, 1 day ago\.\n/);
    assert.match(
      page(),
      /id="tenant-tenant-acme\.acme"\s+data-ring="canary"\s+data-version="v1\.35"\s+data-state="ok"/,
    );
    assert.doesNotMatch(page(), /talos1\.|joins1\./);
  });

  it("succeeds with metrics of a broken fleet", async () => {
    cluster.merge("KamajiControlPlane", "", { status: { ready: false } });
    const { status: code, stdout, stderr } = await status("--prometheus");
    assert.deepEqual([code, stderr], [0, ""]);
    assert.match(stdout, /^talos_fleet_tenant_state\{tenant="tenant-acme\/acme",state="error"\} 1$/m);
  });

  it("refuses a page that cannot be written, and leaves no earlier page after a failure", async () => {
    const refused = await status("--html=absent/page.html");
    assert.equal(refused.status, 2);
    assert.match(refused.stderr, /--html: absent\/page\.html cannot be written \(ENOENT\)/);
    project.write("page.html", "Yesterday all was well.");
    assert.equal((await status("--html=page.html", "--as-of=soon")).status, 2);
    assert.match(page(), /<h1>No report<\/h1>/);
  });
});

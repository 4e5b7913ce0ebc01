import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeParts, ensureTools, startSandbox, type Sandbox } from "../../sandbox";
import { readAddress } from "../../sandbox/control";
import { compiled } from "../../sandbox/paths";
import { waitFor } from "../../sandbox/wait";
import { apply, BOOTSTRAP_TOKEN, controlPlane, disk, kubectl, NAMESPACE, object, pool, until } from "../sandbox/tenant";
import { sequence } from "./support/sequence";

const programsIn = (dir: string) =>
  execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(join(dir, "run")));

const volume = (name: string, source: object, namespace = NAMESPACE) =>
  object("cdi.kubevirt.io/v1beta1", "DataVolume", name, { metadata: { namespace }, spec: disk(source) });

describe("the sandbox", function () {
  this.timeout(600_000);
  let dir: string;
  let sandbox: Sandbox;
  const test = sequence();

  before(async function () {
    // A first run builds the programs.
    this.timeout(0);
    await ensureTools();
    dir = mkdtempSync(join(tmpdir(), "talos-fleet-"));
    sandbox = await startSandbox({ dir, tenantApis: 1 });
    console.log(describeParts(sandbox.parts).replace(/^/gm, "    "));
    await apply(sandbox, [object("v1", "Namespace", NAMESPACE), ...controlPlane("acme")]);
  });

  after(async () => {
    await sandbox?.stop();
    rmSync(dir, { recursive: true, force: true });
  });

  it("says in one line how to install a missing prerequisite", () => {
    const env = { PATH: "", TALOS_FLEET_CACHE: join(dir, "empty-cache"), TALOS_FLEET_NO_DOWNLOAD: "1" };
    const { status, stderr } = spawnSync(process.execPath, [compiled("main"), "tools"], { env, encoding: "utf8" });
    assert.equal(status, 1);
    assert.match(stderr, /^Missing etcd, .* install micromamba .*\n$/);
  });

  test.step("is left as it is by a second start", async () => {
    const kubeconfig = readFileSync(sandbox.kubeconfig, "utf8");
    const again = await startSandbox({ dir });
    assert.equal(readFileSync(again.kubeconfig, "utf8"), kubeconfig);
    assert.deepEqual(again.env, sandbox.env);
  });

  test.step("holds a clone until its golden has imported and the tenant may clone it", async () => {
    const reason = '.status.conditions[?(@.type=="Running")].reason';
    const inPublic = (args: string, input?: object[]) => kubectl(sandbox, `${args} --namespace=cozy-public`, input);
    await sandbox.setFault({ kind: "import-404", url: "/v2/" });
    await inPublic("create -f -", [volume("golden", { http: { url: "https://example.org/v2/disk" } }, "cozy-public")]);
    await apply(sandbox, [volume("clone", { pvc: { namespace: "cozy-public", name: "golden" } })]);
    await until(sandbox, "datavolume/golden --namespace=cozy-public", ".status.restartCount", /^([2-9]|\d\d+)$/);
    await until(sandbox, "datavolume/clone", reason, /CloneSourceNotReady/);

    await sandbox.clearFaults();
    await until(sandbox, "datavolume/clone", reason, /Unauthorized/);

    const rbac = "rbac.authorization.k8s.io";
    const rules = [{ apiGroups: ["cdi.kubevirt.io"], resources: ["datavolumes/source"], verbs: ["create"] }];
    await inPublic("create -f -", [object(`${rbac}/v1`, "Role", "clone", { rules })]);
    await inPublic(`create rolebinding clone --role=clone --serviceaccount=${NAMESPACE}:default`);
    await until(sandbox, "datavolume/clone", ".metadata.annotations.cdi\\.kubevirt\\.io/cloneType", /^csi-clone$/);
    await assert.rejects(
      apply(sandbox, [volume("clone", { pvc: { namespace: "cozy-public", name: "other" } })]),
      /immutable/,
    );
  });

  test.step("lets a worker join with the right token, and not with a wrong one", async function () {
    if (!sandbox.parts.clusterApi) this.skip();
    await apply(sandbox, [
      ...(await pool(sandbox, "acme", "right", BOOTSTRAP_TOKEN)),
      ...(await pool(sandbox, "acme", "wrong", "abcdef.ffffffffffffffff")),
    ]);
    await until(sandbox, "machinedeployment/right", ".status.availableReplicas", /^1$/);
    const wrong = "kubevirtmachines -l cluster.x-k8s.io/deployment-name=wrong";
    await until(sandbox, wrong, ".items[*].status.conditions[*].message", /refused cluster.token \(401\)/);
    const inTenant = `--kubeconfig=${await sandbox.tenantKubeconfig(NAMESPACE, "acme")}`;
    assert.match(await kubectl(sandbox, `${inTenant} get nodes --no-headers`), /^right-\S+ +Ready .* v1\.34\.9$/);
  });

  test.step("finishes a roll after the API server has restarted", async function () {
    if (!sandbox.parts.clusterApi) this.skip();
    await sandbox.restartApiServer();
    await apply(sandbox, await pool(sandbox, "acme", "right", BOOTSTRAP_TOKEN, 2));
    const templates = ".items[*].metadata.annotations.cluster\\.x-k8s\\.io/cloned-from-name";
    await until(sandbox, "kubevirtmachines -l cluster.x-k8s.io/deployment-name=right", templates, /^right-2$/);
  });

  test.step("leaves nothing running when its supervisor is killed, and starts again", async () => {
    assert.notDeepEqual(programsIn(dir), []);
    process.kill(readAddress(dir)!.pid, "SIGKILL");
    await waitFor("the programs to end", () => programsIn(dir).length === 0);

    sandbox = await startSandbox({ dir, profile: "generic", tenantApis: 0 });
    assert.equal(await kubectl(sandbox, `get namespace ${NAMESPACE} --ignore-not-found`), "");
  });

  test.step("starts and deletes a tenant that has no API server, on the generic profile", async () => {
    assert.doesNotMatch(await kubectl(sandbox, "get crds -o name"), /cozystack|keycloak|cilium/);
    await apply(sandbox, [object("v1", "Namespace", NAMESPACE), ...controlPlane("plain", "v1alpha2")]);
    await until(sandbox, "kamajicontrolplane/plain", ".status.initialization.controlPlaneInitialized", /true/);
    await apply(sandbox, await pool(sandbox, "plain", "idle", BOOTSTRAP_TOKEN));
    if (sandbox.parts.clusterApi) await until(sandbox, "kubevirtmachines", ".items[*].status.ready", /true/);
    await kubectl(sandbox, "delete cluster/plain --timeout=180s");
    await kubectl(sandbox, "wait --for=delete secret/plain-datastore-config --timeout=180s");
  });

  it("ends with the process that started it, even if that is killed", async () => {
    const other = join(dir, "other");
    const script = `require(process.argv[1]).startSandbox({ dir: process.argv[2] })`;
    const starter = spawn(process.execPath, ["-e", script, compiled("index"), other], { stdio: "ignore" });
    await waitFor("etcd to run", () => programsIn(other).some((line) => line.includes("--data-dir")));
    starter.kill("SIGKILL");
    await once(starter, "exit");
    await waitFor("the programs to end", () => programsIn(other).length === 0);
  });
});

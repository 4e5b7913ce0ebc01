import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kinds } from "../../../components/base/kubernetes/kinds";
import { LiveCluster } from "../../../components/live/cluster";
import { clusterApis, kamajiApis } from "../../../components/model/platform/cluster-api";
import { describeParts, startSandbox } from "../../../sandbox";
import { eventually, run } from "./run";
import { Stack } from "./stack";

// The programs are short-lived, and by default spend much of their time collecting garbage.
process.env.GOGC ??= "300";
process.env.NODE_OPTIONS ??= "--max-semi-space-size=64";

let described = false;

/** A request that times out is sent again, and a second create fails if the first got through. So this one waits long. */
export const patientClient = (kubeconfig) => new LiveCluster(() => ({ kubeconfig }), { timeoutSeconds: 120 });

/** A sandbox for one suite, with ways to look into it. Kinds are named by their `kind`. */
class Lab {
  dir;
  sandbox;
  live;
  kinds;

  async start(options) {
    this.dir = mkdtempSync(join(tmpdir(), "talos-fleet-"));
    this.sandbox = await startSandbox({ dir: this.dir, ...options });
    this.sandbox.env.NODE_OPTIONS += ` --require ${JSON.stringify(join(__dirname, "quick-start.cjs"))}`;
    this.live = patientClient(this.sandbox.kubeconfig);
    this.kinds = {
      ...kinds,
      ...clusterApis.v1beta2.kinds,
      KamajiControlPlane: kamajiApis[options.profile === "generic" ? "v1alpha2" : "v1alpha1"].kind,
      KubevirtMachine: { ...kinds.KubevirtCluster, kind: "KubevirtMachine" },
    };
    if (!described) console.log(describeParts(this.sandbox.parts));
    described = true;
  }

  stack(name, options = {}) {
    return Stack.create(this.sandbox, join(this.dir, "projects", name), name, options);
  }

  get(kind, namespace, name) {
    return this.live.get(this.kinds[kind], { namespace, name });
  }

  list(kind, namespace?, labels = {}) {
    return this.live.list(this.kinds[kind], namespace, labels);
  }

  async names(kind, namespace?, labels = {}) {
    return (await this.list(kind, namespace, labels)).map((object) => object.metadata.name).sort();
  }

  patch(kind, namespace, name, patch, subresource?) {
    return this.live.patch(this.kinds[kind], { namespace, name }, patch, subresource);
  }

  /** It may fail. */
  kubectl(args, input = "") {
    return run("kubectl", args, { env: this.sandbox.env, input });
  }

  async create(...items) {
    // To validate, kubectl would first download the OpenAPI documents.
    const list = JSON.stringify({ apiVersion: "v1", kind: "List", items });
    const result = await this.kubectl(["create", "--validate=false", "-f", "-"], list);
    assert.equal(result.status, 0, result.output);
  }

  /** Waits until a pool has this many workers, all available and built from its current templates. */
  settled(namespace, name, replicas) {
    return eventually(async () => {
      const { metadata, status } = await this.get("MachineDeployment", namespace, name);
      assert.deepEqual(
        [status?.observedGeneration, status?.replicas, status?.upToDateReplicas, status?.availableReplicas],
        [metadata.generation, replicas, replicas, replicas],
      );
      // As a roll begins, the old workers still count as up to date. This count is of the newest MachineSet alone.
      assert.equal(status.deprecated?.v1beta1?.updatedReplicas ?? 0, replicas);
    }, 300);
  }
}

/**
 * Gives the calling suite a sandbox. Tenants get no API server unless `tenantApis` asks for some, and then no worker
 * joins. The suite is skipped where Cluster API could not be built.
 */
export function useLab(suite, options = {}) {
  const lab = new Lab();
  suite.timeout(30 * 60_000).slow(60_000);
  before(async function () {
    // The first start on a machine builds the programs.
    this.timeout(60 * 60_000);
    await lab.start({ tenantApis: 0, ...options });
    if (lab.sandbox.parts.clusterApi) return;
    console.log("    skipped: Cluster API is absent, because Go is not installed");
    this.skip();
  });
  after(async () => {
    await lab.sandbox?.stop();
    rmSync(lab.dir, { recursive: true, force: true });
  });
  return lab;
}

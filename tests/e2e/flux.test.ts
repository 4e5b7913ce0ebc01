import assert from "node:assert/strict";
import { LiveCluster } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import { conditionOf } from "../../components/live/objects";
import { tearDown } from "../../components/live/teardown";
import { tenantFacts } from "../../components/model/tenant/change-rules";
import { generic } from "../components/model/substrate/samples";
import { controlPlane } from "../sandbox/tenant";
import { fleetOf, only, render, resolved } from "../support/fleets";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";

describe("a generic tenant's addons under the simulated Flux", function () {
  const lab = useLab(this, { profile: "generic" });

  const fleetIn = (namespace) => fleetOf({ namespace, addons: { fluxcd: { enabled: true } } }, { platform: generic });
  const addonsIn = (namespace) => render(fleetIn(namespace)).filter(({ kind }) => kind.startsWith("Helm"));
  const namespaceOf = (name) => ({ ...lab.kinds.Namespace, metadata: { name } });
  const kubeconfig = (namespace, key = "super-admin.svc") => ({
    ...lab.kinds.Secret,
    metadata: { name: "acme-admin-kubeconfig", namespace },
    stringData: { [key]: "{}" },
  });
  const remove = (namespace, addon) => lab.live.delete(lab.kinds.HelmRelease, { namespace, name: `acme-${addon}` });

  /** Waits for the reason of each addon's Ready condition. One that is gone has none. */
  const reach = (namespace, wanted) =>
    eventually(async () => {
      for (const [addon, reason] of Object.entries(wanted)) {
        const release = await lab.get("HelmRelease", namespace, `acme-${addon}`);
        assert.equal(release && (conditionOf(release, "Ready")?.reason ?? "none"), reason, addon);
      }
    });

  async function install(namespace) {
    const objects = addonsIn(namespace);
    await lab.create(namespaceOf(namespace), kubeconfig(namespace), ...objects);
    const addons = objects.filter(({ kind }) => kind === "HelmRelease").map(({ metadata }) => metadata.name);
    await reach(namespace, Object.fromEntries(addons.map((name) => [name.replace("acme-", ""), "InstallSucceeded"])));
  }

  async function tearDownIn(namespace, live = lab.live) {
    const warnings = [];
    const [{ tenant }] = resolved(fleetIn(namespace)).tenants;
    await tearDown(live, tenantFacts(tenant.controlPlane), (message) => warnings.push(message));
    return warnings;
  }

  it("wait for their repository, their kubeconfig's key and their dependencies, and rest while suspended", async () => {
    const objects = addonsIn("waits");
    const repository = only(objects, "HelmRepository", "acme-cilium");
    only(objects, "HelmRelease", "acme-metrics-server").spec.suspend = true;
    await lab.create(namespaceOf("waits"), kubeconfig("waits", "value"), ...objects.filter((o) => o !== repository));
    await reach("waits", { cilium: "SourceNotReady", coredns: "DependencyNotReady" });
    await lab.create(repository);
    await reach("waits", { cilium: "RESTClientError", coredns: "DependencyNotReady" });
    await lab.patch("Secret", "waits", "acme-admin-kubeconfig", kubeconfig("waits"));
    await reach("waits", { cilium: "InstallSucceeded", coredns: "InstallSucceeded", "metrics-server": "none" });
  });

  it("need a Node for their pods, and the tenant's API to be uninstalled unless they are suspended", async () => {
    const plane = controlPlane("acme", "v1alpha2").map((object) => ({
      ...object,
      metadata: { ...object.metadata, namespace: "lab" },
    }));
    await lab.create(namespaceOf("lab"), ...plane, ...addonsIn("lab"));
    await reach("lab", { "vsnap-crd": "InstallSucceeded", cilium: "InstallFailed" });
    await lab.sandbox.setFault({ kind: "tenant-api-down", namespace: "lab" });
    await reach("lab", { cilium: "StateError" });
    await remove("lab", "vsnap-crd");
    await reach("lab", { "vsnap-crd": "UninstallFailed" });
    await lab.patch("HelmRelease", "lab", "acme-vsnap-crd", { spec: { suspend: true } });
    await reach("lab", { "vsnap-crd": undefined });
    assert.ok(await lab.get("HelmChart", "lab", "lab-acme-vsnap-crd"));
  });

  it("let the tenant's Flux go with its chart while its operator runs, and not once that is gone", async () => {
    await Promise.all([install("ordered"), install("stranded")]);
    await remove("stranded", "fluxcd-operator");
    for (const namespace of ["stranded", "ordered"]) await remove(namespace, "fluxcd");
    await reach("ordered", { fluxcd: undefined });
    await eventually(async () => assert.equal(await lab.get("HelmChart", "ordered", "ordered-acme-fluxcd"), undefined));
    await reach("stranded", { fluxcd: "UninstallFailed" });
    const stranded = await lab.get("HelmRelease", "stranded", "acme-fluxcd");
    assert.match(conditionOf(stranded, "Ready").message, /its operator is gone/);
  });

  it("leave no HelmChart after teardown, which spares another tenant's", async () => {
    await Promise.all([install("deleted"), install("spared")]);
    assert.equal((await lab.names("HelmChart", "deleted")).length, 6);
    assert.deepEqual(await tearDownIn("deleted"), []);
    assert.deepEqual([await lab.names("HelmRelease", "deleted"), await lab.names("HelmChart", "deleted")], [[], []]);
    assert.equal((await lab.names("HelmChart", "spared")).length, 6);
  });

  it("are torn down without the right to HelmCharts too, with a command that removes those", async () => {
    class WithoutCharts extends LiveCluster {
      override request(method, path, ...rest) {
        if (path.includes("/helmcharts")) return Promise.reject(new ClusterError("It is forbidden.", 403));
        return super.request(method, path, ...rest);
      }
    }
    await install("denied");
    const [warning] = await tearDownIn("denied", new WithoutCharts(() => ({ kubeconfig: lab.sandbox.kubeconfig })));
    assert.deepEqual(await lab.names("HelmRelease", "denied"), []);
    const result = await lab.kubectl(warning.split("kubectl ")[1].split(" "));
    assert.equal(result.status, 0, result.output);
    assert.deepEqual(await lab.names("HelmChart", "denied"), []);
  });
});

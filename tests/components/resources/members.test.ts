import assert from "node:assert/strict";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { getStore } from "@pulumi/pulumi/runtime/state";
import { deployFleet, enableTeardown, GoldenImageCatalog, TenantCluster } from "../../../components";
import { runWithMocks, valueOf } from "../../../components/testing";
import { goldenNamed, poolFleet, resolved } from "../../support/fleets";
import { tenantArgs } from "../../support/programs";

describe("a component's members", () => {
  it("are its Kubernetes objects", async () => {
    const { result } = await runWithMocks(() => {
      const catalog = new GoldenImageCatalog("images", {});
      return { catalog, tenant: new TenantCluster("acme", { ...tenantArgs, catalog }) };
    });
    const { secrets, pki, controlPlane, pools, cluster, helmReleases } = result.tenant;
    for (const [member, expected] of [
      [result.catalog.dataVolumes[goldenNamed()], /^DataVolume talos-worker-/],
      [secrets.secret, /^Secret acme-talos-secrets$/],
      [pki.caCertificate, /^Certificate acme-talos-ca$/],
      [pki.signerCertificate, /^Certificate acme-talos-tls-cert$/],
      [cluster, /^Cluster acme$/],
      [controlPlane.cluster, /^Cluster acme$/],
      [controlPlane.infrastructureCluster, /^KubevirtCluster acme$/],
      [controlPlane.kamajiControlPlane, /^KamajiControlPlane acme$/],
      [pools.md0.machineDeployment, /^MachineDeployment acme-md0$/],
      [pools.md0.machineTemplate, /^KubevirtMachineTemplate acme-md0-/],
      [pools.md0.configTemplate, /^TalosConfigTemplate acme-md0-/],
      [helmReleases["acme-cilium"], /^HelmRelease acme-cilium$/],
    ])
      assert.match(`${await valueOf(member.kind)} ${(await valueOf(member.metadata)).name}`, expected);
  });

  it("lead to no arguments and no connection, which a program that exports the component would put into state", async () => {
    /** The paths of what Pulumi would write for a stack output, apart from Outputs and other providers' resources. */
    const plainPaths = (value, path) =>
      pulumi.Output.isInstance(value) || pulumi.CustomResource.isInstance(value) || value === undefined
        ? []
        : typeof value === "object"
          ? Object.keys(value).flatMap((key) => (key.startsWith("__") ? [] : plainPaths(value[key], `${path}.${key}`)))
          : [path];
    const { result } = await runWithMocks(() => {
      const catalog = new GoldenImageCatalog("images", {});
      const controlPlane = { apiServer: { extraArgs: [pulumi.secret("--cors-allowed-origins=hush")] } };
      return { catalog, tenant: new TenantCluster("acme", { ...tenantArgs, catalog, controlPlane }) };
    });
    assert.deepEqual(plainPaths(result, ""), [".catalog.namespace", ".catalog.goldenNames.0"]);
  });

  it("give an endpoint that a first preview knows, and whose users depend on the control plane", async () => {
    const program = () => {
      const { endpoint, kubeconfigSecretName, controlPlane } = new TenantCluster("acme", tenantArgs);
      for (const [name, input] of Object.entries({ endpoint, kubeconfigSecretName })) new pulumi.Stash(name, { input });
      return controlPlane.kamajiControlPlane.urn;
    };
    const { result, resources } = await runWithMocks(program, { preview: true });
    for (const name of ["endpoint", "kubeconfigSecretName"]) {
      const user = resources.find((resource) => resource.name === name);
      assert.match(user.inputs.input, /acme/);
      assert.deepEqual(user.dependencies, [await valueOf(result)]);
    }
  });
});

describe("deployFleet's options", () => {
  const fleet = resolved(poolFleet({}, { catalog: {} }));
  const deploy = (...rest) => deployFleet(fleet, new k8s.Provider("management"), ...rest);
  const assignment = { "tenant-acme/acme": "stack" };

  it("reach the catalog and each tenant, with or without an assignment before them", async () => {
    for (const before of [[], [undefined], [assignment]]) {
      const { resources } = await runWithMocks(() => {
        const parent = new pulumi.ComponentResource("test:index:Site", "site");
        deploy(...before, { parent });
      });
      const children = resources.filter(({ parent }) => parent.endsWith("::site")).map(({ type }) => type);
      assert.deepEqual(children.sort(), ["talos-fleet:index:GoldenImageCatalog", "talos-fleet:index:TenantCluster"]);
    }
  });

  it("replace neither the provider nor the guards of a tenant", async () => {
    const { result, resources } = await runWithMocks(() => {
      const guarded = new Map();
      const note = ({ name, opts }) => void guarded.set(name, opts.hooks?.beforeDelete?.[0].name);
      // A parent's transformations run after those of its children.
      const parent = new pulumi.ComponentResource("test:index:Site", "site", {}, { transformations: [note] });
      const dropHooks = ({ props, opts }) => ({ props, opts: { ...opts, hooks: undefined, retainOnDelete: true } });
      const { tenants } = deploy({ parent, provider: new k8s.Provider("other"), transformations: [dropHooks] });
      return { guarded, provider: Object.values(tenants)[0].cluster.getProvider("kubernetes:core/v1:Secret") };
    });
    const cluster = resources.find(({ type }) => type.endsWith(":Cluster"));
    assert.equal(cluster.retainOnDelete, true);
    assert.equal(result.guarded.get(cluster.name), "talos-fleet:management:leaving");
    assert.equal(pulumi.resourceName(result.provider), "management");
  });
});

describe("a program that no longer calls deployFleet", () => {
  async function hooksOf(declare) {
    const registered = [];
    await runWithMocks(() => {
      getStore().callbacks.registerResourceHook = async ({ name }) => void registered.push(name);
      declare(new k8s.Provider("management"));
    });
    return registered;
  }

  it("registers, once each, the delete hooks that the fleet has left in state", async () => {
    const inState = new Set();
    const note = ({ opts }) => void opts.hooks?.beforeDelete?.forEach(({ name }) => inState.add(name));
    const withFleet = await hooksOf((provider) => {
      const parent = new pulumi.ComponentResource("test:index:Site", "site", {}, { transformations: [note] });
      deployFleet(resolved(poolFleet({})), provider, { parent });
    });
    assert.ok(inState.has("talos-fleet:management:leaving"));
    const bare = await hooksOf((provider) => new TenantCluster("acme", tenantArgs, { provider }));
    for (const registered of [withFleet, bare, await hooksOf(enableTeardown)])
      assert.deepEqual(registered.filter((name) => inState.has(name)).sort(), [...inState].sort());
  });
});

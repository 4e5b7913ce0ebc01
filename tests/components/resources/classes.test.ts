import assert from "node:assert/strict";
import * as k8s from "@pulumi/kubernetes";
import {
  deployFleet,
  TalosPki,
  TalosSecrets,
  TenantCluster,
  TenantControlPlane,
  WorkerPool,
} from "../../../components";
import { runWithMocks } from "../../../components/testing";
import { golden, resolved } from "../../support/fleets";

const cluster = { name: "acme", namespace: "tenant-acme" };
const platform = { dataStore: "root" };
const classes = {
  base: {
    version: "v1.34",
    platform: { dataStore: "shared" },
    addons: { certManager: { enabled: true } },
    nodeGroups: { main: { minReplicas: 3, instanceType: "u1.large" }, batch: {} },
  },
  standard: { class: "base", controlPlane: { replicas: 3 } },
};
const own = { resources: { cpu: 2, memory: "8Gi" } };
const [main, head] = [
  { minReplicas: 3, ...own },
  { ...cluster, version: "v1.34", controlPlane: { replicas: 3 } },
];
const writtenOut = { ...head, platform: { dataStore: "shared" }, addons: classes.base.addons, nodeGroups: { main } };

const declared = async (program) =>
  (await runWithMocks(program)).resources.map(({ type, name, inputs }) => [`${type} ${name}`, inputs]);
const assertSame = async (one, other) => assert.deepEqual(new Map(await declared(one)), new Map(await declared(other)));

const tenant = (args) => () => new TenantCluster("acme", { ...cluster, platform, ...args });

const parts = (controlPlaneArgs, poolArgs) => () => {
  const [secrets, pki] = [new TalosSecrets("acme", cluster), new TalosPki("acme", cluster)];
  const controlPlane = new TenantControlPlane("acme", { ...cluster, platform, secrets, pki, ...controlPlaneArgs });
  return new WorkerPool("main", { name: "main", controlPlane, ...poolArgs });
};

const refusal = (program, ...paths) =>
  assert.rejects(runWithMocks(program), ({ problems }) => {
    assert.deepEqual(
      problems.map(({ path }) => path),
      paths,
    );
    return problems.every(({ file }) => file === undefined);
  });

describe("classes in components", () => {
  const nodeGroups = { main: own, batch: false };

  it("give a TenantCluster the resources of writing them out", async () => {
    await assertSame(tenant({ classes, class: "standard", nodeGroups, version: undefined }), tenant(writtenOut));
    await assertSame(
      tenant({ classes, platform: { ...platform, defaultClass: "standard" }, nodeGroups }),
      tenant(writtenOut),
    );
  });

  it("give a control plane and a pool their own parts of the class", async () => {
    const chosen = { classes, class: "standard" };
    await assertSame(parts(chosen, { ...chosen, ...own }), parts({ ...head, platform: writtenOut.platform }, main));
  });

  it("give deployFleet the same resources, state's own included", async () => {
    const deploy = (fleet) => () => deployFleet(resolved({ platform, ...fleet }), new k8s.Provider("management"));
    await assertSame(
      deploy({ classes, tenants: [{ ...cluster, class: "standard", nodeGroups }] }),
      deploy({ tenants: [writtenOut] }),
    );
  });

  it("are refused by the argument that holds the mistake", async () => {
    const withPool = (pool) => ({ classes: { base: { nodeGroups: { main: pool } } }, class: "base" });
    await refusal(tenant({ classes, class: "standrd" }), "class");
    await refusal(tenant({ classes: { idle: { verson: "v1.34" } } }), "classes.idle.verson");
    await refusal(tenant(withPool({ instanceType: "u1.lage" })), "classes.base.nodeGroups.main.instanceType");
    await refusal(tenant({ classes, class: "base", platform: { host: "A B" } }), "platform.host");
    await refusal(tenant({ classes, class: "base", version: Promise.resolve("v1.35") }), "version");
    await refusal(parts({ classes, class: "base", nodeGroups: {} }, {}), "nodeGroups");
    await refusal(parts({}, withPool({ instanceType: "u1.lage" })), "classes.base.nodeGroups.main.instanceType");
    await refusal(parts({}, { ...withPool({}), diskSize: "9GB" }), "diskSize");
    await refusal(parts({}, { ...withPool({}), name: "other" }), "name");
  });

  it("get one error for a mistake that only the pools' stamps reveal", async () => {
    const tenants = ["a", "b"].map((name) => ({ name, namespace: "n", class: "base" }));
    const deploy = (diskSize) => () => {
      const catalog = { images: [golden("v1.13.6", { storage: "15Gi" })] };
      const fleet = resolved({ platform, catalog, classes: { base: { nodeGroups: { main: { diskSize } } } }, tenants });
      return deployFleet(fleet, new k8s.Provider("management"));
    };
    const after = await runWithMocks(deploy("20Gi"));
    await assert.rejects(
      runWithMocks(deploy("12Gi"), { after }),
      /has 1 problem:\n.*classes\.base\.nodeGroups\.main\.diskSize.*It reaches 2 tenants/,
    );
  });
});

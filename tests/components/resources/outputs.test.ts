import assert from "node:assert/strict";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as z from "zod";
import {
  GoldenImageCatalog,
  TalosPki,
  TalosSecrets,
  TenantCluster,
  TenantControlPlane,
  WorkerPool,
} from "../../../components";
import { dig } from "../../../components/base/values/data";
import { tenantManifests } from "../../../components/model/tenant/manifests";
import { rootSchemas } from "../../../components/resources/args/source";
import { tenantArguments } from "../../../components/resources/tenant";
import { Late, ruleAt } from "../../../components/runtime/late/rules";
import { replacedAt } from "../../../components/runtime/late/values";
import { internalsOf, unknown } from "../../../components/runtime/sdk";
import { runWithMocks, valueOf } from "../../../components/testing";
import { proxmoxTenant } from "../model/substrate/samples";
import { platform } from "../../support/fleets";

const base = { name: "acme", namespace: "tenant-acme", platform, nodeGroups: { web: { minReplicas: 1 } } };
const notKnown = () => pulumi.output("").apply(() => unknown);
const velero = (bucket) => ({ velero: { enabled: true, valuesOverride: { velero: { bucket, region: "north" } } } });
const byUrn = ({ resources }) => resources.toSorted((a, b) => (a.urn < b.urn ? -1 : 1));

/** Runs a tenant, and also gives the inputs of its objects as the SDK is handed them. */
async function declared(args, options = {}) {
  const props = [];
  const spy = (resource) => void props.push(resource.props);
  const run = await runWithMocks(() => new TenantCluster("acme", args(), { transformations: [spy] }), options);
  const states = await Promise.all(
    props.map(async ({ kind, metadata, spec }) => ({ kind, metadata: await metadata, spec: await spec })),
  );
  return { run, object: (kind, name) => states.find((found) => found.kind === kind && found.metadata.name === name) };
}

const isUnknown = async (value) => pulumi.Output.isInstance(value) && !(await internalsOf(value).isKnown);

describe("Outputs as arguments", () => {
  it("give the resources of plain values, under the same URNs", async () => {
    const tenant = (wrap) => () =>
      new TenantCluster("acme", {
        ...base,
        namespace: wrap("tenant-acme"),
        labels: wrap({ owner: "sales" }),
        platform: { ...platform, dataStore: wrap("main") },
        classes: { standard: { addons: velero(wrap("backups")) } },
        class: "standard",
        nodeGroups: { web: { maxReplicas: wrap(7) }, batch: {} },
      });
    const plain = await runWithMocks(tenant((value) => value));
    for (const wrap of [pulumi.output, (value) => Promise.resolve(value)]) {
      const late = await runWithMocks(tenant(wrap));
      assert.deepEqual(byUrn(late), byUrn(plain));
      assert.deepEqual(Object.keys(late.result.helmReleases).sort(), Object.keys(plain.result.helmReleases).sort());
      assert.equal(await valueOf(late.result.endpoint), await valueOf(plain.result.endpoint));
    }
  });

  it("work in parts that are declared one by one", async () => {
    const parts = (namespace) => () => {
      const cluster = { name: "acme", namespace: namespace(), platform };
      const [secrets, pki] = [new TalosSecrets("acme", cluster), new TalosPki("acme", cluster)];
      const controlPlane = new TenantControlPlane("acme", { ...cluster, namespace: "a", secrets, pki });
      new WorkerPool("web", { name: "web", controlPlane });
    };
    const late = await runWithMocks(parts(() => pulumi.output("a")));
    assert.deepEqual(byUrn(late), byUrn(await runWithMocks(parts(() => "a"))));
  });

  it("may be in the platform that a catalog shares with its tenants, but not in the catalog's own keys", async () => {
    const catalog = (args) => runWithMocks(() => new GoldenImageCatalog("images", args()));
    const shared = { ...platform, createNamespaces: true };
    const late = await catalog(() => ({
      platform: { ...shared, dataStore: notKnown(), host: pulumi.output("a.test") },
    }));
    const plain = await catalog(() => ({ platform: shared }));
    assert.deepEqual([byUrn(late), late.warnings], [byUrn(plain), plain.warnings]);
    await assert.rejects(
      catalog(() => ({ namespace: pulumi.output("images") })),
      /GoldenImageCatalog images has 1 problem:\nerror: namespace: This is an Output/,
    );
  });

  it("make the tenant depend on their resources, and let others depend on the tenant and its members", async () => {
    const run = await runWithMocks(() => {
      const provider = new k8s.Provider("management", { upsertExistingObjects: true });
      const namespace = new k8s.core.v1.Namespace("home", { metadata: { name: "home" } }, { provider });
      const tenant = new TenantCluster("acme", { ...base, namespace: namespace.metadata.name }, { provider });
      new k8s.core.v1.ConfigMap("after-all", {}, { dependsOn: tenant });
      const child = new k8s.core.v1.ConfigMap("after-one", {}, { dependsOn: tenant.cluster, parent: tenant.cluster });
      return child.getProvider("kubernetes:core/v1:Secret") === provider;
    });
    const needs = (name) => run.resources.find((resource) => resource.name === name).dependencies.join("\n");
    assert.equal(run.object("Cluster").metadata.namespace, "home");
    assert.match(needs("acme"), /Namespace::home$/);
    assert.match(needs("after-all"), /MachineDeployment::acme\/web/);
    assert.match(needs("after-one"), /^[^\n]*:Cluster::acme\/acme$/);
    assert.equal(run.result, true);
  });

  it("leave unknown in a preview only what they decide, and say so", async () => {
    const { run, object } = await declared(
      () => ({
        ...base,
        host: notKnown(),
        addons: velero(notKnown()),
        nodeGroups: { web: { minReplicas: 20, maxReplicas: notKnown() } },
      }),
      { preview: true },
    );
    const { values } = object("HelmRelease", "acme-velero").spec;
    assert.deepEqual([await isUnknown(values.velero.bucket), values.velero.region], [true, "north"]);
    const sizes = Object.entries(object("MachineDeployment", "acme-web").metadata.annotations);
    assert.equal(sizes.find(([key]) => key.endsWith("min-size"))[1], "20");
    assert.ok(await isUnknown(sizes.find(([key]) => key.endsWith("max-size"))[1]));
    assert.ok(await isUnknown(run.result.endpoint));
    assert.doesNotMatch(JSON.stringify(run.objects), /not-yet-known/);
    assert.deepEqual(
      run.warnings.flatMap((warning) => /^warning: (\S+): .*unknown until the update/.exec(warning)?.[1] ?? []).sort(),
      ["addons.velero.valuesOverride.velero.bucket", "host", "nodeGroups.web.maxReplicas"],
    );
  });

  it("give a whole tenant in the namespace not-yet-known while theirs is unknown, but no such endpoint", async () => {
    const { run } = await declared(() => ({ ...base, namespace: notKnown() }), { preview: true });
    const plain = await declared(() => ({ ...base, namespace: "not-yet-known" }), { preview: true });
    assert.deepEqual(byUrn(run), byUrn(plain.run));
    const hostless = () => ({ ...base, namespace: notKnown(), platform: { dataStore: "main" } });
    assert.ok(await isUnknown((await declared(hostless, { preview: true })).run.result.endpoint));
  });

  it("are refused if they are still unknown in an update", async () => {
    await assert.rejects(
      declared(() => ({ ...base, host: notKnown() })),
      /error: host: This value is still unknown/,
    );
  });

  it("are checked once they are known, and plain values beside them at once", async () => {
    await assert.rejects(
      declared(() => ({ ...base, namespace: pulumi.output("Tenant") })),
      /namespace: "Tenant" is not a DNS label/,
    );
    await assert.rejects(
      declared(() => ({ ...base, nodeGroups: { web: { minReplicas: 5, maxReplicas: pulumi.output(2) } } })),
      /nodeGroups\.web\.m..Replicas: /,
    );
    await runWithMocks(() => {
      const args = { ...base, namespace: pulumi.output("a"), version: "one" };
      assert.throws(() => new TenantCluster("acme", args), /version: "one" is not a Kubernetes version/);
    });
  });

  it("are refused where they would decide a name, a hash or the number of resources", async () => {
    for (const path of [["name"], ["version"], ["nodeGroups"], ["nodeGroups", "web", "diskSize"]]) {
      const args = () => replacedAt(base, path, pulumi.output(dig(base, ...path)));
      await assert.rejects(declared(args), new RegExp(`error: ${path.join(".")}: This is an Output`));
    }
  });

  it("are refused once, with the remedy, in place of the platform, the classes or all the arguments", async () => {
    const refusal = (path) => new RegExp(`has 1 problem:\\nerror: ${path}This is an Output or a promise as a whole`);
    await assert.rejects(
      declared(() => pulumi.output(base)),
      refusal(""),
    );
    for (const key of ["platform", "classes"])
      await assert.rejects(
        declared(() => ({ ...base, [key]: pulumi.output({}) })),
        refusal(`${key}: `),
      );
  });

  it("may be a whole seed, which is checked once it is known", async () => {
    const token = "seed00.aaaabbbbccccdddd";
    const seeded = (seed) =>
      runWithMocks(() => new TalosSecrets("acme", { name: "acme", namespace: "a", seed: pulumi.secret(seed) }));
    assert.equal((await seeded({ token })).object("Secret").stringData.token, token);
    await assert.rejects(seeded({ tokne: token }), /has 1 problem:\nerror: seed\.tokne: /);
  });

  it("keep a secret secret, in objects and in messages", async () => {
    const { object } = await declared(() => ({ ...base, addons: velero(pulumi.secret("hush")) }));
    const { bucket, region } = object("HelmRelease", "acme-velero").spec.values.velero;
    assert.deepEqual([await pulumi.isSecret(bucket), await valueOf(bucket), region], [true, "hush", "north"]);

    const flags = () => ({ controlPlane: { apiServer: { extraArgs: [pulumi.secret("hush")] } } });
    for (const [more, rule] of [
      [flags, /extraArgs\[0\]: A secret argument causes/],
      [() => ({ class: "c", classes: { c: flags() } }), /extraArgs\[0\]: A secret argument causes/],
      [() => ({ host: pulumi.secret("hush.example.org") }), /host: This value is a secret/],
    ]) {
      const error = await declared(() => ({ ...base, ...more() })).catch((thrown) => thrown);
      assert.match(error.message, rule);
      assert.doesNotMatch(error.message, /hush/);
    }
  });
});

describe("the kubeconfig output", () => {
  const tenant = (more) => () => new TenantCluster("acme", { ...base, ...more }).kubeconfig;

  it("is secret, dials where it is told to, and is unknown in a first preview", async () => {
    const { result } = await runWithMocks(tenant({ kubeconfig: { server: "https://tunnel.example.test" } }));
    const [{ cluster }] = JSON.parse(await valueOf(result)).clusters;
    assert.deepEqual(
      [await pulumi.isSecret(result), cluster.server, cluster["tls-server-name"]],
      [true, "https://tunnel.example.test", "acme.tenant-acme.svc"],
    );
    assert.ok(await isUnknown((await runWithMocks(tenant({ kubeconfig: {} }), { preview: true })).result));
  });

  it("dials a server that another resource gives", async () => {
    const server = "https://tunnel.example.test";
    const { result } = await runWithMocks(tenant({ kubeconfig: { server: Promise.resolve(server) } }));
    assert.equal(JSON.parse(await valueOf(result)).clusters[0].cluster.server, server);
  });

  it("is never empty, which would aim a provider at the management cluster", async () => {
    await assert.rejects(runWithMocks(tenant({})), /Add the argument kubeconfig: \{\}/);
    const metadata = { name: "acme-admin-kubeconfig", namespace: "tenant-acme" };
    const live = [{ apiVersion: "v1", kind: "Secret", metadata }];
    await assert.rejects(runWithMocks(tenant({ kubeconfig: {} }), { live }), /has no whole kubeconfig/);
    await assert.rejects(runWithMocks(tenant({ kubeconfig: { server: "http://a" } })), /kubeconfig\.server: /);
  });
});

describe("the table of arguments that take Outputs", () => {
  function latePaths(schema, path) {
    const rule = ruleAt("tenant", path);
    if (rule) return rule instanceof Late ? [path] : [];
    if (schema.properties)
      return Object.entries(schema.properties).flatMap(([key, field]) => latePaths(field, [...path, key]));
    if (schema.type === "array") return latePaths(schema.items, [...path, 0]);
    return schema.type === "object" ? latePaths(schema.additionalProperties, [...path, "web"]) : [];
  }
  const json = (schema) => z.toJSONSchema(schema, { io: "input" });
  const paths = [...latePaths(json(rootSchemas.Tenant), []), ...latePaths(json(rootSchemas.Platform), ["platform"])];
  const chart = { repository: "https://charts.example.test", version: "1.0.0" };

  /** What a field needs around it: by a key on its path, the value of that key and of those beside it. */
  const surroundings = {
    proxmox: proxmoxTenant(),
    custom: { custom: { web: chart } },
    tolerations: { tolerations: [{ key: "a" }] },
    gateway: { type: "Gateway", gateway: { name: "a" } },
    ...Object.fromEntries(
      ["sourceRanges", "serviceAnnotations", "nodePorts"].map((key) => [key, { type: "LoadBalancer" }]),
    ),
    ...Object.fromEntries(["configMap", "secret"].map((key) => [key, { name: "own" }])),
  };
  const withValue = (at, [key, ...rest], value) => {
    if (key === undefined) return value;
    const around = key === 0 ? (at ?? []) : { ...at, ...surroundings[key] };
    return replacedAt(around, [key], withValue(around[key], rest, value));
  };

  it("has valid samples, which change neither the kinds of objects nor their names", async () => {
    assert.ok(paths.length > 50);
    await runWithMocks(() => {
      for (const path of paths) {
        const [one, other] = ruleAt("tenant", path).samples.map((sample) => {
          const args = withValue({ ...base, ...(path.includes("workerRanges") && proxmoxTenant()) }, path, sample);
          const { tenant } = tenantArguments.take("acme", args, {}).given.now;
          return tenantManifests(tenant).map(({ kind, metadata }) => [kind, metadata.name]);
        });
        assert.deepEqual(one, other, path.join("."));
      }
    });
  });
});

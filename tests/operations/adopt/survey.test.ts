import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { toYaml } from "../../../components/base/kubernetes/manifest";
import { keys } from "../../../components/base/kubernetes/names";
import { loadFleet } from "../../../components/model/fleet/load";
import { templateNames } from "../../../components/model/pool/templates";
import { tenantManifests } from "../../../components/model/tenant/manifests";
import { boundUsers } from "../../../operations/adopt/entry";
import { surplus } from "../../../operations/adopt/handover";
import { reportOf } from "../../../operations/adopt/report";
import { survey } from "../../../operations/adopt/survey";
import { Draft } from "../../../operations/change/draft";
import { standIns } from "../../oracle/cases";
import { fleetOf, golden, goldenNamed, platform, resolved } from "../../support/fleets";
import { applied, owner } from "../../support/memory-cluster";
import { describeWith } from "../../support/shared-data";
import { goldenRelease, tenantRelease } from "./fixture";
import { base64, helmObjects, jobObjects, onKubeadm, overlaid, readCase, releaseObjects, storedRevision } from "./helm";

/** A management cluster that can only be read. */
function clusterOf(objects) {
  const list = async ({ kind }, namespace, labels = {}) =>
    objects.filter(
      ({ metadata, ...object }) =>
        object.kind === kind &&
        (!namespace || metadata.namespace === namespace) &&
        Object.entries(labels).every(
          ([key, value]) => (metadata.labels?.[key] ?? (key === keys.clusterName && object.spec.clusterName)) === value,
        ),
    );
  return {
    list,
    get: async (kind, { namespace, name }) => (await list(kind, namespace)).find((o) => o.metadata.name === name),
  };
}

function installed(release) {
  const { name, namespace } = release;
  const made = (kind, metadata, body) => ({ apiVersion: "v1", kind, metadata: { namespace, ...metadata }, ...body });
  return structuredClone([
    ...releaseObjects(release),
    ...helmObjects(release),
    ...jobObjects(release).templates,
    ...release.live,
    made("Service", { name }, { spec: { clusterIP: standIns.join.apiAddress } }),
    made("Service", { name: "kube-dns", namespace: "kube-system" }, { spec: { clusterIP: standIns.join.resolver } }),
    made("Secret", { name: `${name}-talos-ca` }, { data: { "tls.crt": standIns.join.talosCa } }),
    made("Secret", { name: `${name}-ca` }, { data: { "ca.crt": standIns.join.kubernetesCa } }),
  ]);
}

const first = (objects, kind, suffix = "") => objects.find((o) => o.kind === kind && o.metadata.name.endsWith(suffix));

let dir;

async function look(
  release,
  { edit = () => undefined, fleet = undefined, more = [], takeGoldens = true, stashes = new Map() } = {},
) {
  const objects = [...more, ...installed(release)];
  edit(objects);
  if (fleet) writeFileSync(join(dir, "fleet.yaml"), toYaml(fleet));
  const draft = new Draft(dir);
  const { name, namespace } = release;
  const around = { live: clusterOf(objects), draft, stashes, owner: "talos-fleet/test", takeGoldens };
  const found = await survey(around, [{ name, namespace }]);
  const { changes, notCarried, rolls } = reportOf(found, draft.changes).tenants[0];
  return {
    ...found,
    draft,
    entry: draft.find(release).value,
    tenant: draft.tenant(release),
    changes: changes.join("\n"),
    notCarried: notCarried.join("\n"),
    rolls,
  };
}
/** What holds for any release of a tenant with no values, and any release of the default golden. */
function surveysOf(defaults, catalog) {
  beforeEach(() => (dir = mkdtempSync(join(tmpdir(), "adopt-"))));
  afterEach(() => rmSync(dir, { recursive: true }));

  const withValues = (values) => ({ ...defaults, values });

  it("writes a short entry that keeps the live templates and Kamaji's own schema", async () => {
    const { entry, tenant, notCarried } = await look(defaults);
    assert.deepEqual(Object.keys(entry).sort(), ["adopted", "name", "namespace", "nodeGroups", "version"]);
    assert.equal(tenant.controlPlane.dataStoreSchema, undefined);
    const { machine, config } = templateNames(tenant.pools[0]);
    assert.deepEqual(
      [machine, config],
      ["KubevirtMachineTemplate", "TalosConfigTemplate"].map((kind) => first(defaults.objects, kind).metadata.name),
    );
    assert.equal(notCarried, "");
  });

  it("keeps a new entry out of the fleet's default class", async () => {
    const classes = { base: { controlPlane: { replicas: 5 }, nodeGroups: { extra: {} } } };
    const { entry, draft } = await look(defaults, {
      fleet: { platform: { ...platform, defaultClass: "base" }, classes },
    });
    assert.deepEqual([Object.keys(entry.nodeGroups), entry.controlPlane], [["md0"], undefined]);
    assert.match(draft.changes.at(-1).text, /class: (""|'')/);
  });

  it("checks a tenant of the stack anew while its release exists, and tells if that was resumed", async () => {
    const { name, namespace } = defaults;
    const fleet = { platform, tenants: [(await look(defaults)).entry] };
    const stashes = new Map(
      ["cluster-id", "deletion-protection"].map((stash) => [`${namespace}/${name}/${stash}`, {}]),
    );
    assert.match((await look(defaults, { fleet, stashes })).changes, /has been resumed.*pulumi up --refresh/);
    const upgraded = (objects) => (first(objects, "MachineDeployment").spec.template.spec.version = "v1.35.99");
    await assert.rejects(look(defaults, { fleet, stashes, edit: upgraded }), /Pool md0 would roll/);
  });

  it("reads the HelmRelease and its valuesFrom where Helm has kept no record", async () => {
    const edit = (objects) => objects.splice(objects.indexOf(first(objects, "Secret", ".v1")), 1);
    const { entry, draft } = await look(withValues({ controlPlane: { replicas: 3 } }), { edit });
    assert.deepEqual(entry.controlPlane, { replicas: 3 });
    assert.equal(draft.fleet.platform.monitoringNamespace, "tenant-root");
  });

  it("takes the defaults of the chart that ran, and not values that Helm never applied", async () => {
    const more = [
      storedRevision(defaults, 2, "deployed", { controlPlane: { replicas: 4, scheduler: { resources: {} } } }),
    ];
    const edit = (objects) => (first(objects, "HelmRelease").spec.values = { version: "v1.99" });
    const { entry, notCarried } = await look(defaults, { more, edit });
    assert.deepEqual([entry.controlPlane, entry.version], [{ replicas: 4 }, "v1.35"]);
    assert.match(notCarried, /never applied, at version/);
  });

  it("pins the patches that run, the schema and the DataStore", async () => {
    const edit = (objects) => {
      Object.assign(first(objects, "KamajiControlPlane").spec, {
        version: "v1.35.2",
        dataStoreName: "tenant-lab",
        dataStoreSchema: "old_one",
      });
      first(objects, "MachineDeployment").spec.template.spec.version = "v1.34.4";
    };
    const { entry, notCarried } = await look(defaults, { edit, fleet: { platform } });
    assert.deepEqual([entry.version, entry.nodeGroups.md0.version], ["v1.35.2", "v1.34.4"]);
    assert.deepEqual([entry.platform, entry.adopted], [{ dataStore: "tenant-lab" }, { dataStoreSchema: "old_one" }]);
    assert.match(notCarried, /differ from what its values give, at machine\.kubelet\.image\./);
  });

  it("lists and drops the values that the chart ignored, even those that we would not", async () => {
    const values = {
      deletionProtection: false,
      images: { csiDriver: "example.test/mine:1" },
      addons: { gone: { enabled: true } },
    };
    const { entry, notCarried } = await look(withValues(values));
    assert.deepEqual([entry.deletionProtection, entry.images, entry.addons], [undefined, undefined, undefined]);
    for (const path of ["deletionProtection", "images.csiDriver", "addons.gone"])
      assert.ok(notCarried.includes(`value ${path} `), path);
  });

  it("leaves a pool of another release to it", async () => {
    const other = structuredClone(first(helmObjects(defaults), "MachineDeployment"));
    other.metadata.name = `${defaults.name}-extra`;
    other.metadata.annotations["meta.helm.sh/release-name"] = "kubernetes-nodes-orion-extra";
    const { entry, notCarried } = await look(defaults, { more: [other] });
    assert.deepEqual(Object.keys(entry.nodeGroups), ["md0"]);
    assert.match(notCarried, /-extra stays with the release kubernetes-nodes-orion-extra/);
  });

  it("leaves alone a release that only shares the tenant's name", async () => {
    (await look(defaults)).draft.save();
    const edit = (objects) => delete first(objects, "Cluster").metadata.annotations;
    const [{ from, running }] = (await look(defaults, { edit })).adoptions;
    assert.deepEqual([from, running.release], ["cluster", undefined]);
  });

  it("tells a kubeadm tenant that it rolls, and renames its disk size", async () => {
    const { entry, rolls, changes, notCarried } = await look(onKubeadm(defaults));
    assert.deepEqual(rolls, ["md0"]);
    assert.deepEqual(entry.nodeGroups.md0, { minReplicas: 2, roles: ["ingress-nginx"], diskSize: "30Gi" });
    assert.match(changes, /health check of pool md0 starts to replace unhealthy workers, up to 50%/);
    assert.match(notCarried, /KubeadmConfigTemplate .* until their roll ends/);
    assert.match(notCarried, /-patch-containerd .* until their roll ends/);
  });

  it("adds Helm's goldens to a catalog as they are, beside the default one that it implies", async () => {
    const more = helmObjects(
      JSON.parse(JSON.stringify(catalog).replaceAll("v1.13.6", "v1.13.2").replaceAll("6Gi", "7Gi")),
    );
    const { draft, goldens } = await look(defaults, { more, fleet: { platform, catalog: { storage: "9Gi" } } });
    assert.deepEqual(
      draft.fleet.catalog.goldens.map(({ name, size }) => [name, size.toNumber() / 2 ** 30]),
      [
        [goldenNamed(), 9],
        [goldenNamed("v1.13.2"), 7],
      ],
    );
    assert.equal(goldens.length, 1);
  });

  it("leaves a release of goldens that its owner would create again", async () => {
    const more = [...releaseObjects(catalog), ...helmObjects(catalog)];
    first(more, "HelmRelease").metadata.ownerReferences = [{ kind: "Package", name: "images" }];
    const { releases, goldens, catalogNotes } = await look(defaults, { more });
    assert.deepEqual([releases, goldens.length], [[], 1]);
    assert.match(catalogNotes.changes.join("\n"), /stays, because it has the owner reference to Package images/);
  });

  const refusals = {
    "a tenant on v1.30, with the upgrade path": [
      /v1\.30\.14.*Raise its version in Cozystack.*to v1\.31/,
      (all) => (first(all, "KamajiControlPlane").spec.version = "v1.30.14"),
    ],
    "a release that Git would bring back": [
      /label apps.cozystack.io-kustomize.*destroy/,
      (all) =>
        (first(all, "HelmRelease").metadata.labels = { "apps.cozystack.io-kustomize.toolkit.fluxcd.io/name": "apps" }),
    ],
    "a Cluster that a HelmRelease of another name drives": [
      /belongs to the release tenant-lab\/clusters/,
      (all) => (first(all, "Cluster").metadata.labels["helm.toolkit.fluxcd.io/name"] = "clusters"),
    ],
    "an addon that Flux would uninstall": [
      /uninstall HelmRelease \S+-cilium, as its storageNamespace would go from "kube-system" to "cozy-cilium"/,
      (all) => (first(all, "HelmRelease", "-cilium").spec.storageNamespace = "kube-system"),
    ],
    "a release that Helm is upgrading": [
      /pending-upgrade/,
      (all) => all.push(storedRevision(defaults, 2, "pending-upgrade")),
    ],
    "a damaged release": [
      /not a Helm release that can be read/,
      (all) => (first(all, "Secret", ".v1").data.release = base64("x")),
    ],
    "a malformed token, without quoting it": [
      /key token: The value is malformed/,
      (all) => (first(all, "Secret", "-talos-secrets").data.token = base64("hunter2")),
    ],
    "workers whose secrets are gone": [
      /-talos-secrets is missing/,
      (all) => (first(all, "Secret", "-talos-secrets").metadata.name = "x"),
    ],
    "workers whose template is gone": [
      /template .* does not exist, so its workers would be replaced/,
      (all) => {
        first(all, "TalosConfigTemplate").metadata.name = "x";
        first(all, "MachineDeployment").status = { replicas: 1 };
      },
    ],
    "the loss of a StorageClass": [
      /lose its StorageClass fast/,
      (all) => (first(all, "HelmRelease", "-csi").spec.values.storageClasses.fast = {}),
    ],
  };
  for (const [title, [message, edit]] of Object.entries(refusals)) {
    it(`refuses ${title}`, () =>
      assert.rejects(
        look(defaults, { edit, fleet: { platform } }),
        (error) => message.test(error.message) && !error.message.includes("hunter2"),
      ));
  }

  it("refuses an entry that was written by hand for another version", () => {
    const fleet = { platform, tenants: [{ name: defaults.name, namespace: defaults.namespace, version: "v1.34" }] };
    return assert.rejects(look(defaults, { fleet }), /version is "v1.34.9" in the fleet and "v1.35.6" on the cluster/);
  });

  it("refuses a catalog entry that would edit Helm's golden", () => {
    const fleet = { platform, catalog: { images: [golden("v1.13.6", { storage: "9Gi" })] } };
    return assert.rejects(
      look(defaults, { fleet, more: helmObjects(catalog) }),
      /storage would go from "6Gi" to "9Gi"/,
    );
  });
}

describe("the survey of an adoption", () => {
  surveysOf(tenantRelease, goldenRelease);

  describe("of a tenant of ours whose state is lost", () => {
    const catalog = { managed: false, images: [golden()] };
    const ref = { name: "acme", namespace: "tenant-acme" };

    /** The stamp that is written for a pool which was created under one fleet, and is recovered under another. */
    async function recoveredStamp(created, current, [ran, declared] = [{}, {}]) {
      const [{ tenant }] = resolved(fleetOf(ran, created)).tenants;
      const objects = tenantManifests(tenant).map((object) => applied(object));
      const tokens = Object.entries(standIns.tokens).map(([key, value]) => [key, base64(value)]);
      first(objects, "Secret", "-talos-secrets").data = Object.fromEntries(tokens);
      first(objects, "Secret", "-bootstrap-tokens").data = {};
      writeFileSync(join(dir, "fleet.yaml"), toYaml(fleetOf(declared, current)));
      const draft = new Draft(dir);
      await survey({ live: clusterOf(objects), draft, stashes: new Map(), owner, takeGoldens: true }, [ref]);
      return draft.find(ref).value.nodeGroups?.md0.stamp;
    }

    it("neither hibernates nor wakes it", async () => {
      const recover = (...states) =>
        recoveredStamp(
          {},
          {},
          states.map((hibernated) => ({ hibernated })),
        );
      await assert.rejects(recover(false, true), /hibernated is true in the fleet and false on the cluster/);
      await assert.rejects(recover(true, false), /hibernated is false in the fleet and true on the cluster/);
      await recover(true, true);
    });

    it("keeps a pool importing its disk, although the fleet has gained a catalog", async () => {
      assert.deepEqual(await recoveredStamp({}, { catalog }), { clone: false });
    });

    it("keeps a pool cloning its golden, although new pools no longer would", async () => {
      const current = { catalog, platform: { workerDefaults: { clone: false } } };
      assert.deepEqual(await recoveredStamp({ catalog }, current), { clone: true, golden: goldenNamed() });
    });
  });
});

describeWith("oracle", "the survey of what Cozystack's chart installs", (oracle) => {
  const defaults = readCase(oracle, "defaults");
  const groups = readCase(oracle, "three-groups");
  const catalog = readCase(oracle, "catalog-defaults");
  const withValues = (values) => ({ ...defaults, values });

  surveysOf(defaults, catalog);

  describe("of ingress-nginx, which Cozystack runs on every node,", () => {
    const [theirs] = readCase(oracle, "addons-all-on").objects.filter(
      ({ kind, metadata }) => kind === "HelmRelease" && metadata.name.endsWith("-ingress-nginx"),
    );
    const addon = { ...theirs, metadata: { name: `${defaults.name}-ingress-nginx` } };
    const ingressNginx = { enabled: true, exposeMethod: "LoadBalancer" };
    const release = { ...withValues({ addons: { ingressNginx } }), objects: [...defaults.objects, addon] };
    const selectorOf = (tenant) =>
      first(tenantManifests(tenant), "HelmRelease", "-ingress-nginx").spec.values["ingress-nginx"].controller
        .nodeSelector;

    it("keeps it there, and says so", async () => {
      const { tenant, changes } = await look(release);
      assert.equal(selectorOf(tenant), undefined);
      assert.match(changes, /ingress-nginx stays on every node/);
    });

    it("moves it to its pools if the fleet asks for that, and says what that risks", async () => {
      const { name, namespace } = defaults;
      const tenants = [{ name, namespace, addons: { ingressNginx: { ...ingressNginx, onEveryNode: false } } }];
      const { tenant, changes } = await look(release, { fleet: { platform, tenants } });
      assert.deepEqual(selectorOf(tenant), { "node-role.kubernetes.io/ingress-nginx": "" });
      assert.match(changes, /If those are empty, ingress stops/);
    });
  });

  for (const name of [
    "addons-all-on",
    "allocation-ratios",
    "apiserver-extras",
    "control-plane-resources",
    "host-override",
    "oidc-system",
  ]) {
    it(`means by the values of ${name} what its fleet file does`, async () => {
      const partial = readCase(oracle, name);
      const replaced = partial.objects.filter(({ kind }) => kind === "KamajiControlPlane");
      const { tenant } = await look(
        overlaid(defaults, { ...partial, kinds: replaced.map(({ kind }) => kind), objects: replaced }),
      );
      const [{ tenant: declared }] = loadFleet(join(oracle, name, "fleet.yaml")).fleet.tenants;
      const compared = (of) =>
        tenantManifests(of)
          .filter(({ kind }) => !/^Machine|Template$|^ConfigMap$/.test(kind))
          .map((object) =>
            JSON.stringify(object, (key, value) => (/^dataStore(Schema|Username)$/.test(key) ? undefined : value)),
          );
      assert.deepEqual(compared(tenant), compared(declared));
    });
  }

  it("finds nothing more to write when it is run again", async () => {
    (await look(groups)).draft.save();
    assert.deepEqual((await look(groups)).draft.changes, []);
  });

  it("only describes a golden that is not Helm's, or that it is told to leave", async () => {
    assert.equal((await look(groups)).draft.fleet.catalog.managed, false);
    const left = await look({ ...groups, live: [] }, { more: helmObjects(catalog), takeGoldens: false });
    assert.deepEqual([left.draft.fleet.catalog.managed, left.goldens], [false, []]);
  });
});

describe("boundUsers", () => {
  const revision = (mode, users) => ({
    oidc: { mode, users: Object.entries(users).map(([email, role]) => ({ email, role })) },
  });

  it("has everyone who was ever bound, in the role of their binding", () => {
    const history = [
      revision("System", { a: "admin", b: "admin" }),
      revision("System", { a: "view" }),
      revision("System", { a: "view", b: "view" }),
      revision("None", { c: "admin" }),
    ];
    assert.deepEqual(boundUsers(history), [
      { email: "a", role: "admin" },
      { email: "b", role: "view" },
    ]);
  });
});

describe("surplus", () => {
  it("removes the keys that are not wanted, at any depth, and nothing else", () => {
    assert.deepEqual(surplus({ a: 1, b: { c: [1], d: 2 }, e: [] }, { a: 2, b: { c: [] } }), {
      b: { d: null },
      e: null,
    });
    assert.equal(surplus({ a: { b: 1 } }, { a: { b: 2 }, c: 3 }), undefined);
  });
});

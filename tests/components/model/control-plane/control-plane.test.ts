import assert from "node:assert/strict";
import { load, loadAll } from "js-yaml";
import { check, fleetOf, only, refuses, render, resolved } from "../../../support/fleets";

const withApiServer = (apiServer, more = {}) => fleetOf({ controlPlane: { apiServer }, ...more });
const at = "tenants[0].controlPlane.apiServer";

describe("a control plane that a release accepted", () => {
  it("is warned of a volume or a path that Kamaji uses itself", () => {
    const name = "konnectivity-uds";
    const { fleet, problems } = check(
      withApiServer({
        extraVolumes: [name, "roots"].map((name) => ({ name, configMap: { name: "mine" } })),
        extraVolumeMounts: [{ name: "roots", mountPath: "/etc/ca-certificates" }],
      }),
    );
    assert.ok(fleet);
    assert.deepEqual(problems.map(({ severity, path }) => `${severity} ${path}`).sort(), [
      `warning ${at}.extraVolumeMounts[0].mountPath`,
      `warning ${at}.extraVolumes[0].name`,
    ]);
  });
});

describe("a control plane is refused", () => {
  for (const secretName of [
    "acme-talos-ca",
    "acme-talos-secrets",
    "acme-ca",
    "acme-admin-kubeconfig",
    "acme-datastore-certificate",
  ]) {
    it(`for mounting ${secretName}`, () => {
      const fleet = withApiServer({ extraVolumes: [{ name: "mine", secret: { secretName } }] });
      refuses(fleet, `${at}.extraVolumes[0].secret.secretName`, /the cluster's own keys/);
    });
  }

  it("for reading its OIDC config from one of those Secrets", () => {
    const oidc = { mode: "CustomConfig", customConfig: { secretRef: { name: "acme-ca" } } };
    refuses(fleetOf({ oidc }), "tenants[0].oidc.customConfig.secretRef.name", /own keys/);
  });

  it("for a volume with no source, or a projected token", () => {
    refuses(withApiServer({ extraVolumes: [{ name: "mine" }] }), `${at}.extraVolumes[0]`, /0 sources/);
    refuses(withApiServer({ extraVolumes: [{ name: "mine", projected: {} }] }), `${at}.extraVolumes[0]`, /"projected"/);
  });

  it("for a flag that Kamaji owns, one given twice, or one in two words, whose value is not quoted", () => {
    refuses(withApiServer({ extraArgs: ["--etcd-servers=https://x"] }), `${at}.extraArgs[0]`, /set by Kamaji/);
    refuses(withApiServer({ extraArgs: ["--v=2", "--v=3"] }), `${at}.extraArgs[1]`, /given twice/);
    refuses(
      withApiServer({ extraArgs: ["--key hunter2"] }),
      `${at}.extraArgs[0]`,
      /^"--key" is not written as one flag/,
    );
  });

  it("for requests nested in resources", () => {
    refuses(
      withApiServer({ resources: { requests: { cpu: 1 } } }),
      `${at}.resources.requests`,
      /directly under resources/,
    );
  });

  it("for ranges that overlap, are misaligned or hold the resolver", () => {
    refuses(fleetOf({ network: { pods: "10.0.0.0/8" } }), "tenants[0].network", /overlap/);
    refuses(fleetOf({ network: { pods: "10.243.1.0/16" } }), "tenants[0].network.pods", /Write 10\.243\.0\.0\/16/);
    refuses(fleetOf({}, { platform: { resolver: "10.95.0.10" } }), "tenants[0].network.services", /holds the resolver/);
  });

  it("for a name that its addons cannot carry", () => {
    refuses(fleetOf({ name: "n".repeat(39) }), "tenants[0].name", /at most 38 characters/);
    resolved(fleetOf({ name: "n".repeat(38) }));
  });

  it("for an OIDC config that would stop the API server, or a user listed twice", () => {
    const oidc = { mode: "CustomConfig", customConfig: { config: "jwt: [" } };
    refuses(fleetOf({ oidc }), "tenants[0].oidc.customConfig.config", /AuthenticationConfiguration/);
    const users = ["admin", "view"].map((role) => ({ email: "a@example.test", role }));
    refuses(
      fleetOf({ oidc: { mode: "System", users } }, { platform: { oidc: { rootHost: "example.test" } } }),
      "tenants[0].oidc.users[1].email",
      /twice/,
    );
  });
});

describe("a control plane", () => {
  it("gives its ranges to the Cluster, the workers and CoreDNS alike", () => {
    const objects = render(fleetOf({ network: { pods: "172.20.0.0/16", services: "172.21.0.0/20" } }));
    const { pods, services } = only(objects, "Cluster").spec.clusterNetwork;
    const { network } = loadAll(only(objects, "TalosConfigTemplate").spec.template.spec.data)[0].cluster;
    assert.deepEqual([pods.cidrBlocks, services.cidrBlocks], [["172.20.0.0/16"], ["172.21.0.0/20"]]);
    assert.deepEqual([network.podSubnets, network.serviceSubnets], [pods.cidrBlocks, services.cidrBlocks]);
    assert.equal(only(objects, "HelmRelease", "acme-coredns").spec.values.coredns.service.clusterIP, "172.21.0.10");
  });

  it("takes a patch from the platform's map, and a tenant's own platform settings", () => {
    const fleet = fleetOf(
      { version: "v1.36", platform: { dataStore: "own", host: "own.test" } },
      { platform: { versions: { "v1.36": "1.36.2" } } },
    );
    const { spec } = only(render(fleet), "KamajiControlPlane");
    assert.deepEqual(
      [spec.version, spec.dataStoreName, spec.network.ingress.hostname],
      ["v1.36.2", "own", "acme.own.test:443"],
    );
  });

  it("has no ingress without a host", () => {
    assert.equal(
      only(render(fleetOf({}, { platform: { host: "" } })), "KamajiControlPlane").spec.network.ingress,
      undefined,
    );
  });

  it("with platform OIDC, offers a kubeconfig for its own audience that holds no credential", () => {
    const objects = render(fleetOf({ oidc: { mode: "System" } }, { platform: { oidc: { rootHost: "example.test" } } }));
    const { clusters, users } = load(only(objects, "Secret", "acme-oidc-kubeconfig").stringData.kubeconfig);
    assert.deepEqual(clusters[0].cluster, {
      server: "https://acme.lab.example.test:443",
      "certificate-authority-data": "<run-time:kubernetesCa>",
    });
    assert.deepEqual(Object.keys(users[0].user), ["exec"]);
    assert.ok(users[0].user.exec.args.includes("--oidc-client-id=tenant-acme-acme"));
  });

  it("keeps a user's name as text in the tenant's bindings", () => {
    const email = `x"}]\u00a0--- {kind: Group, name: system:authenticated} # *`;
    const oidc = {
      mode: "CustomConfig",
      customConfig: { secretRef: { name: "mine" } },
      users: [{ email, role: "admin" }],
    };
    const sent = loadAll(only(render(fleetOf({ oidc })), "ConfigMap", "acme-tenant-access").data["objects.yaml"]);
    assert.deepEqual(
      only(sent, "ClusterRoleBinding", "talos-fleet:oidc-admin").subjects.map(({ kind, name }) => [kind, name]),
      [["User", email]],
    );
  });
});

import assert from "node:assert/strict";
import { load } from "js-yaml";
import { staleFlags } from "../../../../components/model/control-plane/stale-flags";
import { templateNames } from "../../../../components/model/pool/templates";
import { changeProblems, tenantFacts } from "../../../../components/model/tenant/change-rules";
import { check, fleetOf, only, refuses, render, resolved } from "../../../support/fleets";
import { proxmoxTenant } from "../substrate/samples";

const planeFleet = (controlPlane, defaults?, tenant = {}) =>
  fleetOf({ ...tenant, controlPlane }, { platform: { controlPlane: defaults } });
const specOf = (fleet) => only(render(fleet), "KamajiControlPlane").spec;
const tenantOf = (fleet) => resolved(fleet).tenants[0].tenant;
const factsOf = (fleet) => tenantFacts(tenantOf(fleet).controlPlane);
const at = "tenants[0].controlPlane";

describe("a control plane's placement", () => {
  const defaults = {
    placement: { spread: ["zone"], nodeSelector: { role: "planes" }, disruptionBudget: { maxUnavailable: "1" } },
  };

  it("takes each key from the tenant, or else from the platform", () => {
    const fleet = planeFleet({ placement: { nodeSelector: {}, spreadRequired: true } }, defaults);
    const { nodeSelector, topologySpreadConstraints: constraints } = specOf(fleet).deployment;
    const [{ topologyKey, whenUnsatisfiable, matchLabelKeys, labelSelector }] = constraints;
    assert.deepEqual(
      [nodeSelector, topologyKey, whenUnsatisfiable, matchLabelKeys],
      [undefined, "zone", "DoNotSchedule", ["pod-template-hash"]],
    );
    const { selector, maxUnavailable } = only(render(fleet), "PodDisruptionBudget").spec;
    assert.deepEqual([selector, maxUnavailable], [labelSelector, 1]);
  });

  it("warns of a word that is no topology key", () => {
    const messages = (...spread: string[]) =>
      check(planeFleet({ placement: { spread } })).problems.map(({ message }) => message);
    assert.match(messages("host").join(), /Write kubernetes\.io\/hostname/);
    assert.deepEqual(messages("kubernetes.io/hostname", "rack"), []);
  });

  it("refuses a budget that blocks every drain, and a toleration that no pod may have", () => {
    const budget = { placement: { disruptionBudget: { maxUnavailable: "0%" } } };
    refuses(planeFleet(budget), `${at}.placement.disruptionBudget.maxUnavailable`, /ever being drained/);
    const keyless = { placement: { tolerations: [{ value: "a" }] } };
    refuses(planeFleet(keyless), `${at}.placement.tolerations[0].key`, /no key/);
    refuses(planeFleet({}, keyless), "platform.controlPlane.placement.tolerations[0].key", /no key/);
  });
});

describe("a control plane's audit log", () => {
  const policyOf = (fleet) => load(only(render(fleet), "ConfigMap", "acme-api-audit-policy").data["policy.yaml"]);
  const ruled = (...rules) => planeFleet({ audit: { policy: { rules } } });

  it("restarts the pods for another policy, and can be turned off under a platform that has one", () => {
    const hash = (level) =>
      specOf(planeFleet({ audit: { level } })).deployment.podAdditionalMetadata.annotations["talos-fleet/audit-policy"];
    assert.notEqual(hash("Metadata"), hash("Request"));
    assert.deepEqual(
      render(planeFleet({ audit: { level: "None" } }, { audit: { level: "Request" } })),
      render(fleetOf()),
    );
  });

  it("lets a tenant's level drop its class's policy", () => {
    const classes = { a: { controlPlane: { audit: { policy: { rules: [{ level: "None" }] } } } } };
    const fleet = fleetOf({ class: "a", controlPlane: { audit: { level: "Metadata" } } }, { classes });
    assert.deepEqual(policyOf(fleet).rules.at(-1), { level: "Metadata" });
  });

  it("keeps the text of a policy as text, and the user's own place for the log", () => {
    const rule = { level: "Metadata", users: ["no", "a: b #c", '"]\\', "{{.Values}}"] };
    assert.deepEqual(policyOf(ruled(rule)).rules, [rule]);
    const own = planeFleet({ audit: { level: "Metadata" }, apiServer: { extraArgs: ["--audit-log-path=/tmp/a"] } });
    assert.equal(specOf(own).apiServer.extraArgs.filter((arg) => arg.startsWith("--audit-log-path")).length, 1);
  });

  it("refuses a policy on which the API server would exit", () => {
    const rules = `${at}.audit.policy.rules`;
    refuses(ruled(), rules, /at least 1/);
    refuses(ruled({ level: "None", verb: ["get"] }), `${rules}[0].verb`, /verbs/);
    refuses(ruled({ level: "None", nonResourceURLs: ["/a*b"] }), `${rules}[0].nonResourceURLs[0]`, /only at its end/);
    refuses(ruled({ level: "None", nonResourceURLs: ["/a"], namespaces: ["a"] }), `${rules}[0].nonResourceURLs`, /two/);
    const flagged = planeFleet(
      { apiServer: { extraArgs: ["--audit-policy-file=/a"] } },
      { audit: { level: "Metadata" } },
    );
    refuses(flagged, `${at}.apiServer.extraArgs[0]`, /audit.level: None/);
  });

  it("warns of a policy that logs the values of Secrets", () => {
    const warned = (...rules) => check(ruled(...rules)).problems.filter(({ rule }) => rule === "audit-policy").length;
    const [secrets, all] = [{ level: "Metadata", resources: [{ resources: ["secrets"] }] }, { level: "Request" }];
    assert.deepEqual([warned(all), warned(secrets, all), warned({ ...secrets, verbs: ["get"] }, all)], [1, 0, 1]);
  });
});

describe("encryption of Secrets", () => {
  const facts = (mode) => factsOf(fleetOf({ encryption: { mode } }));
  const refusal = (from, to, live?, running = "v1.35.6") =>
    changeProblems(facts(from), facts(to), running || undefined, undefined, undefined, live).join();

  it("goes through DecryptOnly on a tenant that has run, and never loses its key", () => {
    assert.match(refusal("None", "Encrypt"), /Apply DecryptOnly first/);
    for (const from of ["DecryptOnly", "Encrypt"])
      assert.match(refusal(from, "None", undefined, ""), /take away the key/);
    const allowed = [
      refusal("None", "DecryptOnly"),
      refusal("DecryptOnly", "Encrypt"),
      refusal("Encrypt", "DecryptOnly"),
    ];
    assert.deepEqual([...allowed, refusal("None", "Encrypt", undefined, "")], ["", "", "", ""]);
  });

  it("believes the API servers over state, as for a tenant that is taken over", () => {
    assert.match(refusal("DecryptOnly", "Encrypt", { applied: "DecryptOnly", isEverywhere: false }), /has to wait/);
    assert.match(refusal("Encrypt", "Encrypt", { isEverywhere: false }), /Apply DecryptOnly first/);
    assert.match(refusal("None", "None", { applied: "Encrypt", isEverywhere: true }), /take away the key/);
    assert.match(refusal("None", "DecryptOnly", { applied: "foreign" }), /would replace the tenant's own/);
    assert.equal(refusal("None", "None", { applied: "foreign" }), "");
  });

  it("has one Secret for both modes, and is refused beside a config of the user's", () => {
    const secret = (mode) =>
      only(render(fleetOf({}, { platform: { encryption: { mode } } })), "Secret", "acme-at-rest-key");
    assert.deepEqual(secret("Encrypt"), secret("DecryptOnly"));
    const own = { apiServer: { extraArgs: ["--encryption-provider-config=/a"] } };
    refuses(planeFleet(own, {}, { encryption: { mode: "Encrypt" } }), `${at}.apiServer.extraArgs[0]`, /mode: None/);
  });
});

describe("feature gates and flags", () => {
  it("are read under controlPlane too, as is encryption", () => {
    const keys = { featureGates: { ImageVolume: true }, encryption: { mode: "Encrypt" } };
    const beside = render(fleetOf(keys));
    assert.deepEqual(render(planeFleet(keys)), beside);
    assert.deepEqual(render(planeFleet({}, keys)), beside);
    refuses(planeFleet({ featureGates: { Nope: true } }), `${at}.featureGates.Nope`, /Nope/);
  });

  it("reach every program, under the entries of its own flag", () => {
    const controlPlane = { scheduler: { extraArgs: ["--feature-gates=kube:ImageVolume=false", "--v=3"] } };
    const platform = {
      featureGates: { ImageVolume: false, InPlacePodVerticalScalingExclusiveCPUs: true },
      controlPlane: { scheduler: { extraArgs: ["--v=1", "--profiling=false"] } },
    };
    const spec = specOf(fleetOf({ version: "v1.34", featureGates: { ImageVolume: true }, controlPlane }, { platform }));
    const both = ["--feature-gates=ImageVolume=true,InPlacePodVerticalScalingExclusiveCPUs=true"];
    assert.deepEqual([spec.apiServer.extraArgs, spec.controllerManager.extraArgs], [both, both]);
    assert.deepEqual(spec.scheduler.extraArgs, [
      ...["--v=3", "--profiling=false"],
      "--feature-gates=kube:InPlacePodVerticalScalingExclusiveCPUs=true,kube:ImageVolume=false",
    ]);
  });

  it("reach the kubelets whose version has them, under a pool's own", () => {
    const featureGates = { ImageVolume: true, ContainerRestartRules: true };
    const own = { kubelet: { extraConfig: { featureGates: { ImageVolume: false } } } };
    const objects = render(
      fleetOf({ version: "v1.34", featureGates, nodeGroups: { a: {}, b: { version: "v1.33" }, c: own } }),
    );
    const configs = objects
      .filter(({ kind }) => kind === "TalosConfigTemplate")
      .map(({ spec }) => spec.template.spec.data);
    assert.deepEqual(
      configs.map((text) => load(text).machine.kubelet.extraConfig.featureGates),
      [featureGates, { ImageVolume: true }, { ...featureGates, ImageVolume: false }],
    );
  });

  it("are refused where a kubelet has a field that needs the gate, even one that Talos sets", () => {
    const featureGates = { GracefulNodeShutdown: false, GracefulNodeShutdownBasedOnPodPriority: false };
    const fleet = (extraConfig: object) =>
      fleetOf({ version: "v1.33", featureGates, nodeGroups: { a: { kubelet: { extraConfig } } } });
    refuses(fleet({}), "tenants[0].nodeGroups.a.kubelet.extraConfig", /GracefulNodeShutdown is off/);
    assert.ok(check(fleet({ shutdownGracePeriod: "0s", shutdownGracePeriodCriticalPods: 0 })).fleet);
  });

  it("are refused where a program would exit", () => {
    refuses(
      fleetOf({ featureGates: { ImageVolumes: true } }),
      "tenants[0].featureGates.ImageVolumes",
      /Write ImageVolume,/,
    );
    const flagged = (...extraArgs) => planeFleet({ controllerManager: { extraArgs } }, {}, { version: "v1.34" });
    const path = `${at}.controllerManager.extraArgs[0]`;
    refuses(flagged("--terminated-pod-gc-treshold=1"), path, /Write --terminated-pod-gc-threshold/);
    refuses(flagged("--node-monitor-period=5"), path, /so the controller manager exits. Give a duration/);
    refuses(flagged("--cloud-config=/etc/a"), path, /none of yours can be mounted/);
    refuses(planeFleet({ scheduler: { extraArgs: ["--config=/a"] } }), `${at}.scheduler.extraArgs[0]`, /names a file/);
    refuses(flagged("--node-cidr-mask-size=25"), path, /must stay at 24/);
    refuses(flagged("--feature-gates=Nope=true"), path, /so the controller manager exits/);
  });

  it("are refused in an edit after which Kamaji would keep the flag of a file that is gone", () => {
    const flagsOf = (controlPlane) => specOf(planeFleet(controlPlane)).apiServer.extraArgs;
    const [audited, own] = [flagsOf({ audit: { level: "Metadata" } }), ["--v=2", "--profiling=false"]];
    assert.match(staleFlags(audited, own).message, /takes away --audit-policy-file, --audit-log-path and adds --v/);
    assert.deepEqual([staleFlags(audited, own).isRefused, staleFlags(own, ["--v=2", "--a"]).isRefused], [true, false]);
    assert.deepEqual([staleFlags(audited, ["--v=2"]), staleFlags(own, own.toReversed())], [undefined, undefined]);
  });
});

describe("exposure of the API", () => {
  const types = {
    Ingress: {},
    Gateway: { gateway: { name: "public", namespace: "edge" } },
    LoadBalancer: { sourceRanges: ["192.0.2.0/24"] },
    None: {},
  };
  const extraNames = ["api.example.test", "192.0.2.7"];
  const exposed = (type) => planeFleet({ exposure: { type, ...types[type], extraNames } });
  const own = (type) => render(exposed(type)).filter(({ metadata }) => metadata.name === "acme-api");
  const onProxmox = (exposure, more = {}) =>
    fleetOf({ ...proxmoxTenant(), controlPlane: { exposure } }, { platform: more });

  it("leaves Kamaji's Service and the workers alone, and publishes no port but the API server's", () => {
    const names = (fleet) => templateNames(tenantOf(fleet).pools[0]);
    for (const type of Object.keys(types)) {
      const { serviceType, ingress, certSANs } = specOf(exposed(type)).network;
      assert.deepEqual(
        [serviceType, Boolean(ingress), certSANs.slice(-2)],
        ["ClusterIP", type === "Ingress", extraNames],
      );
      assert.equal(certSANs.includes("acme.lab.example.test"), ["Gateway", "LoadBalancer"].includes(type));
      assert.deepEqual(names(exposed(type)), names(fleetOf()));
      assert.doesNotMatch(JSON.stringify(own(type)), /50001|8132/);
    }
    const [[ingress], [route], [service], none] = Object.keys(types).map(own);
    assert.deepEqual([ingress.spec.rules.map(({ host }) => host), none], [["api.example.test"], []]);
    assert.deepEqual(route.spec.hostnames, ["acme.lab.example.test", "api.example.test"]);
    assert.deepEqual(service.spec.loadBalancerSourceRanges, ["192.0.2.0/24"]);
  });

  it("refuses ranges that would keep nobody out, and a type that lacks what it needs", () => {
    const ranges = { sourceRanges: ["192.0.2.0/24"] };
    refuses(planeFleet({ exposure: ranges }), `${at}.exposure.sourceRanges`, /keep nobody out/);
    refuses(onProxmox({ ...ranges, type: "LoadBalancer" }), `${at}.exposure.sourceRanges`, /workerRanges too/);
    refuses(planeFleet({ exposure: { type: "Gateway" } }), `${at}.exposure.type`, /exposure.gateway/);
    refuses(
      planeFleet({ exposure: { type: "LoadBalancer" } }, {}, { platform: { host: "" } }),
      `${at}.exposure.type`,
      /Set host/,
    );
  });

  it("refuses the keys of a type that was not chosen, which would leave the API on the Ingress", () => {
    const internal = { serviceAnnotations: { internal: true, text: '"}: #a' } };
    refuses(planeFleet({ exposure: internal }), `${at}.exposure.serviceAnnotations`, /Set type: LoadBalancer/);
    refuses(planeFleet({ exposure: types.Gateway }), `${at}.exposure.gateway`, /Set type: Gateway/);
    const balanced = render(planeFleet({ exposure: internal }, { exposure: { type: "LoadBalancer" } }));
    assert.deepEqual(only(balanced, "Service", "acme-api").metadata.annotations, { internal: "true", text: '"}: #a' });
    assert.ok(check(planeFleet({}, { exposure: types.Gateway })).fleet);
    assert.deepEqual(check(planeFleet({ exposure: { serviceAnnotations: {} } })).problems, []);
  });

  it("refuses a name that another tenant has", () => {
    const fleet = planeFleet({ exposure: { extraNames: ["bolt.lab.example.test"] } });
    fleet.tenants.unshift({ name: "bolt", namespace: "tenant-bolt" });
    refuses(fleet, "tenants[1].controlPlane.exposure.extraNames", /also belongs to tenant tenant-bolt/);
  });

  it("limits the workers' load balancer on Proxmox, but never so that a worker is shut out", () => {
    const workerRanges = ["10.0.0.0/8"];
    assert.deepEqual(
      specOf(onProxmox({ workerRanges })).network.loadBalancerConfig.loadBalancerSourceRanges,
      workerRanges,
    );
    refuses(onProxmox({ workerRanges: ["192.0.2.0/24"] }), `${at}.exposure.workerRanges`, /could not reach the API/);
    assert.equal(specOf(planeFleet({}, { exposure: { workerRanges } })).network.loadBalancerConfig, undefined);

    const change = (from, to, more?) =>
      changeProblems(factsOf(onProxmox(from, more)), factsOf(onProxmox(to, more)), "v1.35.6").join();
    assert.match(change({ workerRanges }, {}), /would keep the ranges/);
    assert.match(change({}, { workerRanges }), /only for a new tenant/);
    assert.equal(change({}, { workerRanges }, { kamajiApiVersion: "v1alpha2" }), "");
  });
});

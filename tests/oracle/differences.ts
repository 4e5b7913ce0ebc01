/**
 * Every way in which our objects may differ from upstream's, as docs/reasons/cozystack.md lists them. Each turns upstream's
 * object into the one that we must produce, so that nothing goes uncompared.
 */
import assert from "node:assert/strict";

const jobOnly = /-(talos-reconcile|talos-reconcile-coredns|bootstrap-token-tenant|oidc-bootstrap|cleanup)$/;

/** Our hash is pinned in tests/components/model/pool/template-names.test.ts. */
export const maskHash = (text) => text.replace(/-[0-9a-f]{10}"/g, '-HASH"');

const restricted = {
  runAsNonRoot: true,
  runAsUser: 65532,
  readOnlyRootFilesystem: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ["ALL"] },
  seccompProfile: { type: "RuntimeDefault" },
};

const pinnedSidecars = {
  "quay.io/openshift/origin-csi-external-provisioner:latest": "registry.k8s.io/sig-storage/csi-provisioner:v5.3.0",
  "quay.io/openshift/origin-csi-external-attacher:latest": "registry.k8s.io/sig-storage/csi-attacher:v4.9.0",
  "quay.io/openshift/origin-csi-livenessprobe:latest": "registry.k8s.io/sig-storage/livenessprobe:v2.16.0",
};

const nvidiaModules = [
  { name: "nvidia", parameters: ["NVreg_NvLinkDisable=1"] },
  ...["nvidia_uvm", "nvidia_drm", "nvidia_modeset"].map((name) => ({ name })),
];

const poolOf = (object, { name, nodeGroups }) =>
  nodeGroups?.[object.metadata.name.slice(name.length + 1)] ?? { roles: ["ingress-nginx"] };

function scopeName(object, { name, namespace }) {
  const rename = (old) =>
    old
      .replace(`${namespace}-`, "")
      .replace(/-binding$/, "")
      .replace(name, `${namespace}.${name}`);
  object.metadata.name = rename(object.metadata.name);
  if (object.roleRef?.kind === "ClusterRole") object.roleRef.name = rename(object.roleRef.name);
}

const byKind = {
  KubevirtMachineTemplate(object) {
    object.metadata.name = object.metadata.name.replace(/[0-9a-f]{6}$/, "HASH");
  },

  TalosConfigTemplate(object, tenant) {
    const documents = object.spec.template.spec.data;
    const { machine } = documents[0];
    if (poolOf(object, tenant).gpus?.some(({ name }) => name.startsWith("nvidia.com/"))) {
      machine.kernel = { modules: nvidiaModules };
    }
    for (const name of Object.keys(machine.registries?.mirrors ?? {}).sort()) {
      const { endpoints, overridePath, ...rest } = machine.registries.mirrors[name];
      const urls = endpoints.map((url) => (overridePath ? { url, overridePath } : { url }));
      documents.push({ apiVersion: "v1alpha1", kind: "RegistryMirrorConfig", name, endpoints: urls, ...rest });
    }
    delete machine.registries;
    delete object.metadata.ownerReferences;
    object.metadata.name += "-HASH";
  },

  MachineDeployment(object, tenant) {
    const { bootstrap, infrastructureRef } = object.spec.template.spec;
    bootstrap.configRef.name += "-HASH";
    infrastructureRef.name = infrastructureRef.name.replace(/[0-9a-f]{6}$/, "HASH");
    const { roles = [], gpus = [], diskSize = "20Gi" } = poolOf(object, tenant);
    const labels = [
      ...(gpus.length ? ["gpu=on"] : []),
      "kubernetes.io/arch=amd64",
      ...roles.map((r) => `node-role.kubernetes.io/${r}=`).sort(),
    ];
    const declare = (key, value) =>
      (object.metadata.annotations[`capacity.cluster-autoscaler.kubernetes.io/${key}`] = value);
    declare("labels", labels.join(","));
    assert.match(diskSize, /^\d+Gi$/);
    declare("ephemeral-disk", `${Math.floor(((parseInt(diskSize) * 1024 - 4203) * 88) / 100)}Mi`);
    if (gpus.length) declare("gpu-count", String(gpus.length));
    if (gpus.length) declare("gpu-type", "nvidia.com/gpu");
  },

  Certificate(object) {
    if (object.spec.isCA) object.spec.privateKey.rotationPolicy = "Never";
  },

  KamajiControlPlane(object, _, ours) {
    const { dataStoreSchema } = ours.find(({ kind }) => kind === "KamajiControlPlane").spec;
    assert.match(dataStoreSchema, /^kubernetes_\w+_[0-9a-f]{10}$/);
    Object.assign(object.spec, { dataStoreSchema, dataStoreUsername: dataStoreSchema });
    const args = object.spec.apiServer.extraArgs;
    if (args?.some((arg) => arg.startsWith("--authentication-config="))) {
      args.push("--requestheader-uid-headers=X-Remote-Uid");
    }
  },

  Secret(object, tenant) {
    if (tenant.oidc?.mode !== "System" || !object.metadata.name.endsWith("-oidc-authn-config")) return;
    object.stringData["config.yaml"].jwt[0].claimMappings.uid = { claim: "sub" };
  },

  WorkloadMonitor(object, tenant) {
    delete object.spec.version;
    if (object.spec.type === "control-plane") object.spec.replicas = tenant.controlPlane?.replicas ?? 2;
  },

  Deployment(object) {
    const pod = object.spec.template.spec;
    for (const container of [...pod.initContainers, ...pod.containers]) {
      container.securityContext = restricted;
      container.image = pinnedSidecars[container.image] ?? container.image;
    }
  },

  Role({ metadata, rules }) {
    if (metadata.name.endsWith("-cluster-autoscaler")) {
      rules.push({ apiGroups: ["cluster.x-k8s.io"], resources: ["machinedeployments/scale"], verbs: ["patch"] });
    }
    const hotplug = rules.find(({ resources }) => resources.includes("virtualmachines/removevolume"));
    hotplug?.resources.push("virtualmachineinstances/removevolume");
    const snapshots = rules.find(({ resources }) => resources.includes("volumesnapshots"));
    snapshots?.verbs.push("list");
  },

  ClusterRole(object, tenant) {
    if (object.rules.some(({ resources }) => resources.includes("persistentvolumes"))) {
      object.rules.push({
        apiGroups: ["snapshot.storage.k8s.io"],
        resources: ["volumesnapshotclasses"],
        verbs: ["list"],
      });
    }
    scopeName(object, tenant);
  },

  ClusterRoleBinding: scopeName,
  RoleBinding(object, tenant) {
    if (object.metadata.namespace === "kube-system") scopeName(object, tenant);
  },

  HelmRelease(object) {
    const operator = object.spec.values?.["gpu-operator"];
    if (operator) {
      operator.driver.enabled = false;
      Object.assign(operator, { toolkit: { enabled: false }, hostPaths: { driverInstallDir: "/usr/local" } });
    }
    const values = object.spec.values?.["ingress-nginx"];
    if (!values) return;
    values.controller.nodeSelector = values.nodeSelector;
    delete values.nodeSelector;
  },
};

export function asWeMustBuild(upstream, tenant, ours) {
  const objects = upstream.filter(({ metadata }) => !jobOnly.test(metadata.name));
  for (const object of objects) byKind[object.kind]?.(object, tenant, ours);
  return objects;
}

/** What we add: the set that carries objects into the tenant, its two payloads, and each golden's clone grant. */
export const isAddition = ({ kind, metadata }) =>
  kind === "ClusterResourceSet" || /-(bootstrap-tokens|tenant-access)$|^clone-talos-worker-/.test(metadata.name);

/** Upstream binds each OIDC user alone. We have two bindings, which always exist. */
export function asWeMustSend(tenantObjects) {
  const isUserBinding = ({ kind }) => kind === "ClusterRoleBinding";
  const shared = Object.entries({ admin: "cluster-admin", view: "view" }).map(([role, name]) => ({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRoleBinding",
    metadata: { name: `talos-fleet:oidc-${role}` },
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name },
    subjects: tenantObjects.filter((o) => isUserBinding(o) && o.roleRef.name === name).flatMap((o) => o.subjects),
  }));
  return [...tenantObjects.filter((object) => !isUserBinding(object)), ...shared];
}

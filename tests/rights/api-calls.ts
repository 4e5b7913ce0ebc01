/**
 * What each pinned image asks of a Kubernetes API, with the flags that we give it. Each entry was read from the source
 * that it names. References are written out, so that moving a pin fails a test until its source has been read again.
 *
 * `management` and `tenant` hold the calls that it makes there as its pod's ServiceAccount. `adminKubeconfig` marks an
 * image that reaches the tenant with the admin kubeconfig, which no rule limits. An image with none of them calls no API.
 */

/**
 * @param resource As `group/version plural` or `group/version plural/subresource`.
 * @param more `namespace` is the pod's unless given, and null for a cluster-wide kind. `name` limits a call to one
 * object. `only` names the one substrate that makes it. `refusedOn` names the profiles that withhold the right on purpose.
 */
function calls(file, resource, verbs, more = {}) {
  const [apiVersion, path] = resource.split(" ");
  const [plural, subresource] = path.split("/");
  return verbs.split(" ").map((verb) => ({ file, verb, apiVersion, plural, subresource, ...more }));
}

const discovery = (file, ...paths) => paths.map((path) => ({ file, verb: "get", path }));
const clusterWide = { namespace: null };

/** It scales only MachineDeployments, as it skips the MachineSets that they own and we write no MachinePool. */
function autoscaler(source, scaleVerb) {
  const [controller, scalable] = ["controller", "unstructured"].map(
    (name) => `cluster-autoscaler/cloudprovider/clusterapi/clusterapi_${name}.go`,
  );
  const [core, infrastructure] = ["cluster.x-k8s.io/v1beta2", "infrastructure.cluster.x-k8s.io/v1alpha1"];
  const watched = ["machinedeployments", "machinesets", "machinepools", "machines"];
  return {
    source,
    adminKubeconfig: true,
    management: [
      ...discovery(controller, "/api", "/apis", `/apis/${core}`, `/apis/${infrastructure}`),
      ...watched.flatMap((plural) => calls(controller, `${core} ${plural}`, "list watch")),
      ...["kubevirt", "proxmox"].flatMap((only) =>
        calls(controller, `${infrastructure} ${only}machinetemplates`, "list watch", { only }),
      ),
      ...calls(scalable, `${core} machinedeployments/scale`, `get ${scaleVerb}`),
      ...calls(scalable, `${core} machines`, "get update"),
    ],
  };
}

function kubevirtCloudController() {
  const slices = "pkg/controller/kubevirteps/kubevirteps_controller.go";
  const options = "vendor/k8s.io/apiserver/pkg/server/options";
  // Only a caller of its metrics port causes these, and no Service leads there. Its health checks need neither.
  const unused = { ...clusterWide, refusedOn: ["cozystack", "generic"] };
  return {
    source: "kubevirt/cloud-provider-kubevirt a0acf33, with the two patches of cozystack/cozystack v1.6.0",
    adminKubeconfig: true,
    management: [
      ...discovery("pkg/provider/cloud.go", "/api", "/apis"),
      ...calls("pkg/provider/instances_getter.go", "kubevirt.io/v1 virtualmachineinstances", "get list"),
      ...calls("pkg/provider/instances_v2.go", "v1 nodes", "get", clusterWide),
      ...calls("pkg/provider/loadbalancer.go", "v1 services", "get create update delete"),
      ...calls(slices, "v1 services", "get list watch"),
      ...calls(slices, "discovery.k8s.io/v1 endpointslices", "list watch create update delete"),
      ...calls(slices, "kubevirt.io/v1 virtualmachineinstances", "get list"),
      ...calls(`${options}/authentication.go`, "v1 configmaps", "get list watch", {
        namespace: "kube-system",
        name: "extension-apiserver-authentication",
      }),
      ...calls(`${options}/authentication.go`, "authentication.k8s.io/v1 tokenreviews", "create", unused),
      ...calls(`${options}/authorization.go`, "authorization.k8s.io/v1 subjectaccessreviews", "create", unused),
    ],
  };
}

function kubevirtCsiDriver() {
  const wrapper = "packages/apps/kubernetes/images/kubevirt-csi-driver";
  const client = "pkg/kubevirt/client.go";
  const [hotplug, snapshots] = ["subresources.kubevirt.io/v1", "snapshot.storage.k8s.io/v1"];
  return {
    source: "cozystack/cozystack v1.6.0 (packages/), around kubevirt/csi-driver 27b52aa (pkg/)",
    management: [
      ...discovery("pkg/service/identity.go", "/version"),
      ...calls(client, "cdi.kubevirt.io/v1beta1 datavolumes", "get create delete"),
      ...calls(client, "kubevirt.io/v1 virtualmachines", "get"),
      ...calls(client, "kubevirt.io/v1 virtualmachineinstances", "get list"),
      ...calls(client, `${hotplug} virtualmachines/addvolume`, "update"),
      ...calls(client, `${hotplug} virtualmachines/removevolume`, "update"),
      ...calls(client, `${hotplug} virtualmachineinstances/removevolume`, "update"),
      ...calls(client, "v1 persistentvolumeclaims", "get patch"),
      ...calls(client, "v1 persistentvolumes", "get", clusterWide),
      ...calls(client, `${snapshots} volumesnapshots`, "get list create delete"),
      // Its client for the tenant has no kubeconfig, and so asks the management cluster.
      ...calls(client, `${snapshots} volumesnapshotclasses`, "list", clusterWide),
      // For shared filesystems, which the generic profile does not offer.
      ...calls(`${wrapper}/controller.go`, "cilium.io/v2 ciliumnetworkpolicies", "get create update delete", {
        refusedOn: ["generic"],
      }),
    ],
    tenant: [
      ...discovery("pkg/service/identity.go", "/version"),
      ...calls(`${wrapper}/main.go`, "v1 nodes", "get", clusterWide),
    ],
  };
}

const asAdmin = (source, file) => ({ source, file, adminKubeconfig: true });
const silent = (source, file) => ({ source, file });

const cozystack = "ghcr.io/cozystack/cozystack";
const storage = "registry.k8s.io/sig-storage";
const proxmox = "ghcr.io/sergelogvinov/proxmox";
/** The pinned release is in public use, but its own source has not been read. */
const proxmoxCsiSource = "sergelogvinov/proxmox-csi-plugin v0.19.1, the release before v0.20.0";

const sidecar = (name, repository, tag) => ({
  [`${storage}/${name}:${tag}`]: asAdmin(`kubernetes-csi/${repository} ${tag}`, `cmd/${name}`),
});

export const apiCalls = {
  [`${cozystack}/cluster-autoscaler:v1.6.0@sha256:d188f395a31e37ea09bfa91e45d7ce1606b7459192a437fa66bb760ffb5f17d2`]:
    autoscaler(
      "kubernetes/autoscaler cluster-autoscaler-1.32.0, with the patch of cozystack/cozystack v1.6.0",
      "update",
    ),
  "registry.k8s.io/autoscaling/cluster-autoscaler:v1.34.3": autoscaler(
    "kubernetes/autoscaler cluster-autoscaler-1.34.3",
    "patch",
  ),
  "registry.k8s.io/autoscaling/cluster-autoscaler:v1.35.2": autoscaler(
    "kubernetes/autoscaler cluster-autoscaler-1.35.2",
    "patch",
  ),
  [`${cozystack}/kubevirt-cloud-provider:v1.6.0@sha256:f005b99041d191eed9dde98f9f6691ba2d0cbfa1b3b0b2fe4b32cc0fdba74acf`]:
    kubevirtCloudController(),
  [`${cozystack}/kubevirt-csi-driver:v1.6.0@sha256:d6326e343c7932ce3d375c6742b9b9745090a4a26bf5bbc5ad19f5504ea93d65`]:
    kubevirtCsiDriver(),
  [`${proxmox}-csi-node:v0.20.0`]: {
    source: proxmoxCsiSource,
    tenant: ["cmd/node/main.go", "pkg/csi/node.go"].flatMap((file) => calls(file, "v1 nodes", "get", clusterWide)),
  },

  [`${proxmox}-csi-controller:v0.20.0`]: asAdmin(proxmoxCsiSource, "cmd/controller/main.go"),
  [`${proxmox}-cloud-controller-manager:v0.13.1`]: asAdmin(
    "sergelogvinov/proxmox-cloud-controller-manager v0.13.1",
    "pkg/proxmox/cloud.go",
  ),
  ...sidecar("csi-provisioner", "external-provisioner", "v5.3.0"),
  ...sidecar("csi-provisioner", "external-provisioner", "v6.3.0"),
  ...sidecar("csi-attacher", "external-attacher", "v4.9.0"),
  ...sidecar("csi-attacher", "external-attacher", "v4.12.0"),
  ...sidecar("csi-resizer", "external-resizer", "v1.13.1"),
  ...sidecar("csi-resizer", "external-resizer", "v2.2.1"),
  ...sidecar("csi-snapshotter", "external-snapshotter", "v8.3.0"),
  ...sidecar("snapshot-controller", "external-snapshotter", "v8.3.0"),

  [`${cozystack}/talos-csr-signer:v1.6.0@sha256:85b41e16e5e40398b1272fe0a69de72e205532c8034d0e6a9fc4a1d510f17818`]:
    silent("clastix/talos-csr-signer 3b43440", "go.mod"),
  [`${storage}/livenessprobe:v2.16.0`]: silent("kubernetes-csi/livenessprobe v2.16.0", "cmd/livenessprobe"),
  [`${storage}/csi-node-driver-registrar:v2.15.0`]: silent(
    "kubernetes-csi/node-driver-registrar v2.15.0",
    "cmd/csi-node-driver-registrar",
  ),
  "docker.io/library/busybox:1.37.0@sha256:1487d0af5f52b4ba31c7e465126ee2123fe3f2305d638e7827681e7cf6c83d5e": silent(
    "this repository, whose two scripts it runs",
    "components/model/controllers/controller.ts, components/model/substrate/proxmox/controllers.ts",
  ),
};

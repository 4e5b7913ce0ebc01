// A minimal tenant, written without the components, so that the sandbox is tested apart from them.
import { execFile } from "node:child_process";
import { dump } from "js-yaml";
import type { Sandbox } from "../../sandbox";
import { waitFor } from "../../sandbox/wait";

export const NAMESPACE = "lab";
export const BOOTSTRAP_TOKEN = "abcdef.0123456789abcdef";
const TALOS_TOKEN = "talos0.0123456789abcdef";
const INFRASTRUCTURE = "infrastructure.cluster.x-k8s.io/v1alpha1";

export function kubectl(sandbox: Sandbox, args: string, input?: object[]): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(
      "kubectl",
      [`--namespace=${NAMESPACE}`, ...args.split(" ")],
      { env: sandbox.env },
      (error, stdout) => (error ? reject(error) : resolve(stdout.trim())),
    );
    child.stdin?.end(input && JSON.stringify({ apiVersion: "v1", kind: "List", items: input }));
  });
}

export const apply = (sandbox: Sandbox, objects: object[]) => kubectl(sandbox, "apply --server-side -f -", objects);

/** Waits until a JSONPath over `kubectl get` prints something that matches, and returns it. */
export function until(sandbox: Sandbox, what: string, path: string, expected: RegExp): Promise<string> {
  const probe = async () => {
    const value = await kubectl(sandbox, `get ${what} --ignore-not-found -o jsonpath={${path}}`);
    if (expected.test(value)) return value;
    await new Promise((resolve) => setTimeout(resolve, 400));
    return undefined;
  };
  return waitFor(`${path} of ${what} to match ${expected}`, probe, 60);
}

export const object = (apiVersion: string, kind: string, name: string, rest: object = {}) => ({
  apiVersion,
  kind,
  ...rest,
  metadata: { name, ...(rest as { metadata?: object }).metadata },
});

const reference = ({ apiVersion, kind, metadata }: ReturnType<typeof object>) => ({
  apiVersion,
  kind,
  name: metadata.name,
});

export const disk = (source: object) => ({ source, storage: { resources: { requests: { storage: "6Gi" } } } });

export function controlPlane(name: string, version = "v1alpha1"): object[] {
  const metadata = { labels: { tenant: name } };
  const infrastructure = object(INFRASTRUCTURE, "KubevirtCluster", name);
  const signer = {
    name: "signer",
    env: [{ name: "TALOS_TOKEN", value: TALOS_TOKEN }],
    volumeMounts: [{ name: "talos-ca", mountPath: "/etc/talos-ca" }],
  };
  const plane = object(`controlplane.cluster.x-k8s.io/${version}`, "KamajiControlPlane", name, {
    spec: {
      version: "v1.34.9",
      dataStoreName: version === "v1alpha1" ? "tenant-root" : "default",
      network: { serviceType: "ClusterIP" },
      deployment: {
        extraContainers: [signer],
        extraVolumes: [{ name: "talos-ca", secret: { secretName: `${name}-talos-ca` } }],
      },
    },
  });
  const [id, secret] = BOOTSTRAP_TOKEN.split(".");
  const token = object("v1", "Secret", `bootstrap-token-${id}`, {
    metadata: { namespace: "kube-system" },
    type: "bootstrap.kubernetes.io/token",
    stringData: {
      "token-id": id,
      "token-secret": secret,
      "usage-bootstrap-authentication": "true",
      "auth-extra-groups": "system:bootstrappers:kubeadm:default-node-token",
    },
  });
  return [
    object("cert-manager.io/v1", "Issuer", name, { spec: { selfSigned: {} } }),
    object("cert-manager.io/v1", "Certificate", `${name}-talos-ca`, {
      spec: {
        secretName: `${name}-talos-ca`,
        commonName: "talos",
        isCA: true,
        privateKey: { algorithm: "Ed25519", rotationPolicy: "Never" },
        issuerRef: { name },
      },
    }),
    object("v1", "ConfigMap", name, { data: { "token.yaml": dump(token) } }),
    object("addons.cluster.x-k8s.io/v1beta1", "ClusterResourceSet", name, {
      spec: { clusterSelector: { matchLabels: metadata.labels }, resources: [{ kind: "ConfigMap", name }] },
    }),
    infrastructure,
    plane,
    object("cluster.x-k8s.io/v1beta1", "Cluster", name, {
      metadata,
      spec: { controlPlaneRef: reference(plane), infrastructureRef: reference(infrastructure) },
    }),
  ];
}

/** A pool of one worker. A new `revision` makes new templates, and so a roll. */
export async function pool(sandbox: Sandbox, cluster: string, name: string, token: string, revision = 1) {
  const crt = (secret: string) => until(sandbox, `secret/${cluster}-${secret}`, ".data.tls\\.crt", /./);
  const config = {
    machine: { token: TALOS_TOKEN, ca: { crt: await crt("talos-ca") }, kubelet: { image: "kubelet:v1.34.9" } },
    cluster: { token, ca: { crt: await crt("ca") } },
  };
  const bootstrap = object("bootstrap.cluster.x-k8s.io/v1alpha3", "TalosConfigTemplate", `${name}-${revision}`, {
    spec: { template: { spec: { generateType: "none", data: `kind: RegistryMirrorConfig\n---\n${dump(config)}` } } },
  });
  const vm = {
    dataVolumeTemplates: [
      { metadata: { name: "disk" }, spec: disk({ http: { url: "https://images.example.org/talos" } }) },
    ],
    template: {},
  };
  const machine = object(INFRASTRUCTURE, "KubevirtMachineTemplate", `${name}-${revision}`, {
    spec: { template: { spec: { virtualMachineTemplate: { spec: vm } } } },
  });
  const spec = {
    clusterName: cluster,
    version: "v1.34.9",
    bootstrap: { configRef: reference(bootstrap) },
    infrastructureRef: reference(machine),
  };
  const deployment = object("cluster.x-k8s.io/v1beta1", "MachineDeployment", name, {
    spec: { clusterName: cluster, selector: {}, template: { spec } },
  });
  return [bootstrap, machine, deployment];
}

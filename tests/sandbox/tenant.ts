// A minimal tenant, written without the components, so that the sandbox is tested apart from them.
import { execFile } from "node:child_process";
import { dump } from "js-yaml";
import { deepMerge } from "../../components/base/values/data";
import type { Sandbox } from "../../sandbox";
import { waitFor } from "../../sandbox/wait";
import { only, poolFleet, render } from "../support/fleets";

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
  return waitFor(`${path} of ${what} to match ${expected}`, probe);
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

export function controlPlane(name: string, version = "v1alpha1", kubernetes = "v1.34.9"): object[] {
  const metadata = { labels: { tenant: name } };
  const infrastructure = object(INFRASTRUCTURE, "KubevirtCluster", name);
  const signer = {
    name: "signer",
    image: "signer",
    env: [{ name: "TALOS_TOKEN", value: TALOS_TOKEN }],
    volumeMounts: ["talos-ca", "talos-server-crt"].map((name) => ({ name, mountPath: `/etc/${name}` })),
  };
  const plane = object(`controlplane.cluster.x-k8s.io/${version}`, "KamajiControlPlane", name, {
    spec: {
      version: kubernetes,
      dataStoreName: version === "v1alpha1" ? "tenant-root" : "default",
      network: {
        serviceType: "ClusterIP",
        additionalServicePorts: [{ name: "trustd", port: 50001, targetPort: 50001 }],
      },
      deployment: {
        extraContainers: [signer],
        extraVolumes: signer.volumeMounts.map((it) => ({
          name: it.name,
          secret: { secretName: `${name}-${it.name}` },
        })),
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
    object("cert-manager.io/v1", "Issuer", `${name}-ca`, { spec: { ca: { secretName: `${name}-talos-ca` } } }),
    object("cert-manager.io/v1", "Certificate", `${name}-signer`, {
      spec: {
        secretName: `${name}-talos-server-crt`,
        dnsNames: [name],
        privateKey: { algorithm: "Ed25519" },
        issuerRef: { name: `${name}-ca` },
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

/** A pool of one worker. A new `revision` makes new templates, and so a roll. `more` is merged into its machine config. */
export async function pool(
  sandbox: Sandbox,
  cluster: string,
  name: string,
  token: string,
  revision = 1,
  version = "v1.34.9",
  more = {},
) {
  const crt = (secret: string) => until(sandbox, `secret/${cluster}-${secret}`, ".data.tls\\.crt", /./);
  const ip = await until(sandbox, `service/${cluster}`, ".spec.clusterIP", /./);
  const mirror = {
    apiVersion: "v1alpha1",
    kind: "RegistryMirrorConfig",
    name: "docker.io",
    endpoints: [{ url: "https://mirror.example.test" }],
  };
  const config = {
    version: "v1alpha1",
    machine: {
      type: "worker",
      token: TALOS_TOKEN,
      ca: { crt: await crt("talos-ca") },
      kubelet: { image: `kubelet:${version}` },
      install: { image: "installer:v1.13.6" },
      network: { extraHostEntries: [{ ip, aliases: [cluster] }] },
    },
    cluster: { token, ca: { crt: await crt("ca") }, controlPlane: { endpoint: `https://${cluster}:6443` } },
  };
  const bootstrap = object("bootstrap.cluster.x-k8s.io/v1alpha3", "TalosConfigTemplate", `${name}-${revision}`, {
    spec: {
      template: { spec: { generateType: "none", data: `${dump(mirror)}---\n${dump(deepMerge(config, more))}` } },
    },
  });
  const vm = {
    dataVolumeTemplates: [
      { metadata: { name: "disk" }, spec: disk({ http: { url: "https://images.example.org/talos" } }) },
    ],
    instancetype: { name: "u1.medium" },
    template: { spec: { domain: { devices: {} }, volumes: [{ name: "disk", dataVolume: { name: "disk" } }] } },
  };
  const machine = object(INFRASTRUCTURE, "KubevirtMachineTemplate", `${name}-${revision}`, {
    spec: { template: { spec: { virtualMachineTemplate: { spec: vm } } } },
  });
  const spec = {
    clusterName: cluster,
    version,
    bootstrap: { configRef: reference(bootstrap) },
    infrastructureRef: reference(machine),
  };
  const deployment = object("cluster.x-k8s.io/v1beta1", "MachineDeployment", name, {
    spec: { clusterName: cluster, selector: {}, template: { spec } },
  });
  return [bootstrap, machine, deployment];
}

/** The VM that the components render for a pool. */
export const vmOf = (pool = {}, platform = {}) =>
  only(render(poolFleet(pool, { platform })), "KubevirtMachineTemplate").spec.template.spec.virtualMachineTemplate.spec;

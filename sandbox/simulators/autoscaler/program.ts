// What an autoscaler's Deployment would run: which release, and with which flags.
import type { KubeObject } from "../../kube/objects";

interface Container {
  image: string;
  args?: string[];
  volumeMounts?: { name: string; mountPath: string }[];
}

export interface Deployment extends KubeObject {
  spec: {
    replicas?: number;
    template: {
      spec: {
        serviceAccountName?: string;
        containers: Container[];
        volumes?: { name: string; secret?: { secretName: string } }[];
      };
    };
  };
}

/** How the releases of kubernetes/autoscaler differ, in cloudprovider/clusterapi and in config/flags. */
export interface Release {
  readonly scalesWith: "PATCH" | "PUT";
  /** Whose preferred version it takes for a reference that has none. The oldest ignore such a reference. */
  readonly versionOf?: "group" | "kind";
  /** Whether it waits for the tenant to serve resource.k8s.io/v1. */
  readonly needsResourceApi: boolean;
}

/** One --node-group-auto-discovery flag. */
export interface Discovery {
  readonly namespace?: string;
  readonly clusterName?: string;
  readonly labels: Record<string, string>;
}

export interface Program {
  /** Absent if the image does not tell. */
  readonly release?: Release;
  readonly account: string;
  /** Where the file behind --kubeconfig comes from. */
  readonly kubeconfig?: { readonly secretName: string; readonly key: string };
  /** Otherwise it looks for Cluster API in the tenant. */
  readonly usesOwnCluster: boolean;
  readonly discovery: readonly Discovery[];
}

export function releaseOf(image: string): Release | undefined {
  // Cozystack tags its build with its own version.
  const tag = /\/cozystack\/cluster-autoscaler[:@]/.test(image) ? ":v1.32.0" : image;
  const [, minor, patch] = /:v?1\.(\d\d)\.(\d+)/.exec(tag)?.map(Number) ?? [];
  if (minor === undefined || patch === undefined) return undefined;
  const from = (firstMinor: number, firstPatch = 0) =>
    minor > firstMinor || (minor === firstMinor && patch >= firstPatch);
  const readsGroup = from(33, 1) || (minor === 32 && patch >= 3);
  return {
    scalesWith: from(33) ? "PATCH" : "PUT",
    versionOf: from(35, 1) ? "kind" : readsGroup ? "group" : undefined,
    needsResourceApi: from(35),
  };
}

/** The `key=value` pairs of a list with commas. */
export const pairsIn = (list = ""): Record<string, string> =>
  Object.fromEntries([...list.matchAll(/([^,=]+)=([^,]*)/g)].map(([, key = "", value = ""]) => [key, value]));

/** The autoscaler that a Deployment runs, if it runs one. */
export function programOf({ spec }: Deployment): Program | undefined {
  const { containers, volumes = [], serviceAccountName = "default" } = spec.template.spec;
  const container = containers.find(({ args }) => args?.includes("--cloud-provider=clusterapi"));
  if (!container?.args || spec.replicas === 0) return undefined;
  const { args, image, volumeMounts = [] } = container;
  const valuesOf = (flag: string) => args.flatMap((arg) => (arg.startsWith(flag) ? [arg.slice(flag.length)] : []));

  const [path = ""] = valuesOf("--kubeconfig=");
  const mount = volumeMounts.find(({ mountPath }) => path.startsWith(`${mountPath}/`));
  const secret = volumes.find(({ name }) => name === mount?.name)?.secret;
  return {
    release: releaseOf(image),
    account: serviceAccountName,
    kubeconfig: mount && secret && { secretName: secret.secretName, key: path.slice(mount.mountPath.length + 1) },
    usesOwnCluster: args.some((arg) => /^--clusterapi-cloud-config-authoritative(=true)?$/.test(arg)),
    discovery: valuesOf("--node-group-auto-discovery=clusterapi:").map((list) => {
      const { namespace, clusterName, ...labels } = pairsIn(list);
      return { namespace, clusterName, labels };
    }),
  };
}

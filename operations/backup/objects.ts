/** The Secrets and ConfigMaps without which a tenant's data is of no use. */
import { posix } from "node:path";
import { kinds } from "../../components/base/kubernetes/kinds";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { secretNames } from "../../components/base/kubernetes/names";
import type { LiveCluster } from "../../components/live/cluster";
import type { Found } from "../../components/live/objects";
import type { ControlPlane } from "../../components/model/control-plane/resolve";
import type { SavedObject } from "./format";

export type ObjectName = Pick<SavedObject, "kind" | "name">;

export const secretNamed = (name: string): ObjectName => ({ kind: "Secret", name });

export const named =
  ({ kind, name }: ObjectName) =>
  (other: ObjectName): boolean =>
    other.kind === kind && other.name === name;

/** Kamaji makes every other certificate and kubeconfig from these, and keeps them if it finds them. */
export const kamajiKeys = (tenant: ClusterRef): ObjectName[] =>
  [secretNames(tenant).kubernetesCa, `${tenant.name}-front-proxy-ca-certificate`, `${tenant.name}-sa-certificate`].map(
    secretNamed,
  );

type Volume = ControlPlane["settings"]["controlPlane"]["apiServer"]["extraVolumes"][number];

const sourceOf = ({ secret, configMap }: Volume): ObjectName =>
  secret ? secretNamed(secret.secretName) : { kind: "ConfigMap", name: configMap!.name };

/** What the user has given the API server to mount. Its pods do not start without them. */
export function mounted({ settings: { controlPlane, oidc } }: ControlPlane): ObjectName[] {
  const issuer = oidc.mode === "CustomConfig" && oidc.customConfig.secretRef.name;
  return [...controlPlane.apiServer.extraVolumes.map(sourceOf), ...(issuer ? [secretNamed(issuer)] : [])];
}

/** The Secret with the key that `encryption` has made. */
export const ownKey = (tenant: ClusterRef): ObjectName => secretNamed(secretNames(tenant).atRest);

/** The mounted object that holds the keys with which the API server encrypts what it stores. */
export function encryptionConfig({ cluster, settings, encryption }: ControlPlane): ObjectName | undefined {
  if (encryption) return ownKey(cluster);
  const { extraArgs, extraVolumes, extraVolumeMounts } = settings.controlPlane.apiServer;
  const path = extraArgs.map((arg) => /^--encryption-provider-config=(.+)/.exec(arg)?.[1]).find(Boolean);
  const [mount] = extraVolumeMounts
    .filter(({ mountPath }) => path && !posix.relative(mountPath, path).startsWith(".."))
    .sort((a, b) => b.mountPath.length - a.mountPath.length);
  const volume = extraVolumes.find(({ name }) => name === mount?.name);
  return volume && sourceOf(volume);
}

export const readObject = (
  live: LiveCluster,
  { namespace }: ClusterRef,
  { kind, name }: ObjectName,
): Promise<Found<"Secret" | "ConfigMap"> | undefined> =>
  kind === "Secret" ? live.get(kinds.Secret, { namespace, name }) : live.get(kinds.ConfigMap, { namespace, name });

/** Other annotations name an owner that may be gone, and kubectl's holds a copy of the data. */
const isKept = ([key]: [string, string]) => /^(cert-manager\.io|kamaji\.clastix\.io)\//.test(key);

/** Those that exist. */
export async function saveObjects(live: LiveCluster, controlPlane: ControlPlane): Promise<SavedObject[]> {
  const { cluster } = controlPlane;
  const { talos, talosCa } = secretNames(cluster);
  const names = [
    ...kamajiKeys(cluster),
    secretNamed(talos),
    secretNamed(talosCa),
    ownKey(cluster),
    ...mounted(controlPlane),
  ];
  const save = async (name: ObjectName): Promise<SavedObject[]> => {
    const object = await readObject(live, cluster, name);
    if (!object) return [];
    const { labels, annotations = {} } = object.metadata;
    const rest = object.kind === "Secret" ? { type: object.type } : { binaryData: object.binaryData };
    const kept = Object.fromEntries(Object.entries(annotations).filter(isKept));
    return [{ ...name, labels, annotations: kept, data: object.data, ...rest }];
  };
  return (await Promise.all(names.map(save))).flat();
}

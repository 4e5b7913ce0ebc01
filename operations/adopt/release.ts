/** Reads a release from where Helm and Flux keep it. */
import { gunzipSync } from "node:zlib";
import { load } from "js-yaml";
import { kinds } from "../../components/base/kubernetes/kinds";
import type { Address, Live } from "../../components/base/kubernetes/live-object";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { type Data, deepMerge, isData } from "../../components/base/values/data";
import { type LiveCluster, secretValue } from "../../components/live/cluster";
import { Refused } from "../change/draft";

export interface Revision {
  readonly number: number;
  readonly status: string;
  /** With the defaults of the chart that made it. */
  readonly values: Data;
}

export interface Release extends ClusterRef {
  /** Absent if Helm was run by hand. */
  readonly helmRelease?: Live<typeof kinds.HelmRelease>;
  /** Helm's Secrets, from which `helm uninstall` would take the pre-delete hook. */
  readonly storage: readonly Address[];
  /** From the oldest that Helm has kept. */
  readonly history: readonly Revision[];
}

/** The part of Helm's record of a revision that is read. */
interface StoredRevision {
  readonly version: number;
  readonly info?: { readonly status?: string };
  readonly chart?: { readonly values?: unknown };
  readonly config?: unknown;
}

const asData = (value: unknown): Data => (isData(value) ? value : {});

function decode(secret: Live<typeof kinds.Secret>): Revision {
  try {
    const json = gunzipSync(Buffer.from(secretValue(secret, "release")!, "base64")).toString();
    const { version, info, chart, config } = JSON.parse(json) as StoredRevision;
    return {
      number: Number(version),
      status: info?.status ?? "",
      values: deepMerge(asData(chart?.values), asData(config)),
    };
  } catch {
    // The cause is dropped, because it would quote the release, which holds the tenant's secrets.
    const { namespace, name } = secret.metadata;
    throw new Refused([`Secret ${namespace}/${name} is not a Helm release that can be read. Restore it or delete it.`]);
  }
}

/** Undefined if neither Flux nor Helm knows it. */
export async function readRelease(live: LiveCluster, { name, namespace }: ClusterRef): Promise<Release | undefined> {
  const helmRelease = await live.get(kinds.HelmRelease, { name, namespace });
  const storedIn = helmRelease?.spec?.storageNamespace ?? namespace;
  const secrets = await live.list(kinds.Secret, storedIn, { owner: "helm", name });
  if (!helmRelease && secrets.length === 0) return undefined;
  return {
    name,
    namespace,
    helmRelease,
    storage: secrets.map(({ metadata }) => ({ name: metadata.name, namespace: storedIn })),
    history: secrets.map(decode).sort((a, b) => a.number - b.number),
  };
}

/** The values that Flux would install next. */
export async function wantedValues(live: LiveCluster, { helmRelease, namespace }: Release): Promise<Data> {
  let values: Data = {};
  for (const { kind, name, valuesKey: key = "values.yaml", targetPath } of helmRelease?.spec?.valuesFrom ?? []) {
    const found =
      kind === "Secret"
        ? secretValue(await live.get(kinds.Secret, { namespace, name }), key)
        : (await live.get(kinds.ConfigMap, { namespace, name }))?.data?.[key];
    const text = found ?? "";
    const target = targetPath?.split(".");
    try {
      const part = target
        ? target.reduceRight<unknown>((inner, step) => ({ [step]: inner }), text)
        : load(text.trim() || "{}");
      values = deepMerge(values, asData(part));
    } catch {
      // The cause is dropped, because it would quote the values, which may hold credentials.
      throw new Refused([
        `The key ${key} of ${namespace}/${name}, which the release reads, is not valid YAML. Mend it.`,
      ]);
    }
  }
  return deepMerge(values, asData(helmRelease?.spec?.values));
}

export const isSuspended = ({ spec }: Live<typeof kinds.HelmRelease>): boolean => spec?.suspend === true;

/** Cozystack's API and dashboard show, edit and delete only a HelmRelease that has these labels. */
export const applicationLabels = ["group", "kind", "name"].map((part) => `apps.cozystack.io/application.${part}`);

/** Cozystack's API copies an application's labels and annotations to its HelmRelease under a prefix. */
const gitOpsMark =
  /(kustomize\.toolkit\.fluxcd\.io\/name|argocd\.argoproj\.io\/(tracking-id|instance)|meta\.helm\.sh\/release-name)$/;

/** What would create the HelmRelease again once it is deleted. */
export function keeperOf({ helmRelease }: Release): string | undefined {
  const { labels, annotations, ownerReferences = [] } = helmRelease?.metadata ?? {};
  const [owner] = ownerReferences;
  if (owner) return `the owner reference to ${owner.kind} ${owner.name}`;
  const mark = Object.keys({ ...labels, ...annotations }).find((key) => gitOpsMark.test(key));
  return mark && `the ${labels && mark in labels ? "label" : "annotation"} ${mark}`;
}

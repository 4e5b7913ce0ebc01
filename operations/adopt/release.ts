/** Reads a release from where Helm and Flux keep it. */
import { gunzipSync } from "node:zlib";
import { load } from "js-yaml";
import { type Address, type LiveCluster, type LiveObject, secretValue } from "../../components/live/cluster";
import { type Data, deepMerge, dig, digList, digText, isData } from "../../components/base/values/data";
import { kinds } from "../../components/values/kinds";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { Refused } from "../change/draft";

export interface Revision {
  readonly number: number;
  readonly status: string;
  /** With the defaults of the chart that made it. */
  readonly values: Data;
}

export interface Release extends ClusterRef {
  /** Absent if Helm was run by hand. */
  readonly helmRelease?: LiveObject;
  /** Helm's Secrets, from which `helm uninstall` would take the pre-delete hook. */
  readonly storage: readonly Address[];
  /** From the oldest that Helm has kept. */
  readonly history: readonly Revision[];
}

const asData = (value: unknown): Data => (isData(value) ? value : {});

function decode(secret: LiveObject): Revision {
  try {
    const stored: unknown = JSON.parse(gunzipSync(Buffer.from(secretValue(secret, "release")!, "base64")).toString());
    return {
      number: Number(dig(stored, "version")),
      status: digText(stored, "info", "status") ?? "",
      values: deepMerge(asData(dig(stored, "chart", "values")), asData(dig(stored, "config"))),
    };
  } catch {
    // The parser's own message would quote the release, which holds the tenant's secrets.
    const { namespace, name } = secret.metadata;
    throw new Refused([`Secret ${namespace}/${name} is not a Helm release that can be read. Restore it or delete it.`]);
  }
}

/** Undefined if neither Flux nor Helm knows it. */
export async function readRelease(live: LiveCluster, { name, namespace }: ClusterRef): Promise<Release | undefined> {
  const helmRelease = await live.get(kinds.HelmRelease, { name, namespace });
  const storedIn = digText(helmRelease, "spec", "storageNamespace") ?? namespace;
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
  for (const source of digList(helmRelease, "spec", "valuesFrom")) {
    const [name, key] = [digText(source, "name") ?? "", digText(source, "valuesKey") ?? "values.yaml"];
    const isSecret = digText(source, "kind") === "Secret";
    const found = await live.get(isSecret ? kinds.Secret : kinds.ConfigMap, { namespace, name });
    const text = (isSecret ? secretValue(found, key) : digText(found, "data", key)) ?? "";
    const target = digText(source, "targetPath")?.split(".");
    try {
      const part = target
        ? target.reduceRight<unknown>((inner, step) => ({ [step]: inner }), text)
        : load(text.trim() || "{}");
      values = deepMerge(values, asData(part));
    } catch {
      throw new Refused([
        `The key ${key} of ${namespace}/${name}, which the release reads, is not valid YAML. Mend it.`,
      ]);
    }
  }
  return deepMerge(values, asData(dig(helmRelease, "spec", "values")));
}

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

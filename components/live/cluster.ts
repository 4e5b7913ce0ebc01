/** The one module that talks to the management cluster without going through Pulumi's provider. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Status } from "kubernetes-types/meta/v1";
import type { Labels } from "../base/kubernetes/common";
import type { Kind, TypeMeta } from "../base/kubernetes/kind";
import type { Address, ListOptions, Live, LiveObject, MergePatch, Reader } from "../base/kubernetes/live-object";
import type { Manifest } from "../base/kubernetes/manifest";
import type { Connection } from "./credentials";
import { ClusterError } from "./errors";
import { requireLeases } from "./held-leases";
import { type ApiRequest, json, KubeconfigTransport, type Transport } from "./transport";

export interface ClientOptions {
  /** How messages name the cluster. @default "The management cluster" */
  readonly title?: string;
  /** How long one attempt at a request may take. @default 20 */
  readonly timeoutSeconds?: number;
}

const attempts = 3;
const pageSize = 500;

interface Page {
  readonly items?: readonly object[] | null;
  readonly metadata?: { readonly continue?: string };
}

export const pluralOf = ({ kind }: TypeMeta): string =>
  kind === "NetworkAttachmentDefinition"
    ? "network-attachment-definitions"
    : `${kind.toLowerCase().replace(/s$/, "se").replace(/y$/, "ie")}s`;

function pathOf(kind: TypeMeta, namespace?: string, name?: string): string {
  const { apiVersion } = kind;
  const steps = [...(namespace ? ["namespaces", namespace] : []), pluralOf(kind), ...(name ? [name] : [])];
  return `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}/${steps.map(encodeURIComponent).join("/")}`;
}

export class LiveCluster implements Reader {
  private readonly transport: Transport;

  /** @param source A transport, or a function that says which kubeconfig and context to dial at the first request. */
  constructor(
    source: Transport | (() => Connection | Promise<Connection>),
    private readonly options: ClientOptions = {},
  ) {
    this.transport = typeof source === "function" ? new KubeconfigTransport(source, options.timeoutSeconds) : source;
  }

  private get title(): string {
    return this.options.title ?? "The management cluster";
  }

  /** Undefined if there is no such object, or no such kind. */
  async get<K extends Kind>(kind: K, { namespace, name }: Address): Promise<Live<K> | undefined> {
    return (await this.request("GET", pathOf(kind, namespace, name))) as Live<K> | undefined;
  }

  /** Without a namespace, from all. Empty if there is no such kind. */
  async list<K extends Kind>(kind: K, namespace?: string, labels: Labels = {}): Promise<Live<K>[]> {
    const labelSelector = Object.entries(labels)
      .map((label) => label.join("="))
      .join(",");
    return (await this.listIfServed(kind, { namespace, labelSelector })) ?? [];
  }

  /** Undefined if there is no such kind. */
  async listIfServed<K extends Kind>(kind: K, options: ListOptions = {}): Promise<Live<K>[] | undefined> {
    const { namespace, labelSelector = "", metadataOnly } = options;
    const accept = metadataOnly ? `${json};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1` : json;
    const { apiVersion, kind: name } = kind;
    const items: Live<K>[] = [];
    let next = "";
    do {
      const query = new URLSearchParams({ labelSelector, limit: String(pageSize), continue: next }).toString();
      const path = `${pathOf(kind, namespace)}?${query}`;
      const page = (await this.request("GET", path, undefined, accept)) as Page | undefined;
      if (page === undefined && !next) return undefined;
      if (page?.items === undefined) throw new ClusterError(`The list of ${pluralOf(kind)} is incomplete.`);
      for (const item of page.items ?? []) items.push({ ...(item as Live<K>), apiVersion, kind: name });
      next = page.metadata?.continue ?? "";
    } while (next);
    return items;
  }

  /** @throws ClusterError with status 409 if the object exists. */
  async create(object: Manifest): Promise<LiveObject> {
    const { namespace } = object.metadata;
    const created = await this.request("POST", pathOf(object, namespace), object);
    if (created) return created as LiveObject;
    throw new ClusterError(`${this.title} has no namespace ${namespace}, or no kind ${object.kind}.`, 404);
  }

  /** A merge patch. An object that is gone is left so. */
  async patch<Target extends TypeMeta, Given>(
    kind: Target,
    { namespace, name }: Address,
    patch: MergePatch<Given, Target>,
    subresource?: string,
  ): Promise<void> {
    await this.request("PATCH", `${pathOf(kind, namespace, name)}${subresource ? `/${subresource}` : ""}`, patch);
  }

  /** Starts the deletion, and does not wait for finalizers. */
  async delete(kind: TypeMeta, { namespace, name }: Address): Promise<void> {
    await this.request("DELETE", pathOf(kind, namespace, name), { propagationPolicy: "Background" });
  }

  /** Starts the deletion, unless the object has changed since it was read. True if it is going or gone. */
  async deleteIfUnchanged(object: LiveObject): Promise<boolean> {
    const { namespace, name, uid, resourceVersion } = object.metadata;
    const options = { propagationPolicy: "Background", preconditions: { uid, resourceVersion } };
    try {
      await this.request("DELETE", pathOf(object, namespace, name), options);
      return true;
    } catch (error) {
      if (error instanceof ClusterError && error.status === 409) return false;
      throw error;
    }
  }

  /** The same cluster over the same connections. Once the signal is aborted, its requests throw `ClusterError`. */
  until(signal: AbortSignal): LiveCluster {
    const bounded = new LiveCluster(this.transport, this.options);
    bounded.request = (method, path, body, accept, inner) =>
      this.request(method, path, body, accept, inner ? AbortSignal.any([signal, inner]) : signal);
    return bounded;
  }

  /** The parsed answer, or undefined for 404. */
  async request(
    method: ApiRequest["method"],
    path: string,
    body?: object,
    accept = json,
    signal?: AbortSignal,
  ): Promise<unknown> {
    await this.transport.open?.();
    for (let attempt = 1; ; attempt++) {
      requireLeases();
      const sent = { method, path, accept, body, ...(signal && { signal }) };
      const answer = await this.transport.send(sent).catch((error: Error) => error);
      if (answer instanceof Error && signal?.aborted) throw new ClusterError(`${this.title} did not answer in time.`);
      const passing = answer instanceof Error || answer.status === 429 || answer.status >= 500;
      if (passing && attempt < attempts) await sleep(300 * attempt);
      else if (answer instanceof Error) {
        throw new ClusterError(`${this.title} did not answer: ${answer.message}.`, undefined, { cause: answer });
      } else if (answer.status === 404) return undefined;
      else if (answer.status < 300 && answer.body !== undefined) return answer.body;
      else {
        const failure = answer.body as Status | null | undefined;
        const why = failure?.message ?? `status ${answer.status}, and no answer in JSON`;
        throw new ClusterError(`${this.title} refused ${method} ${path.split("?")[0]}: ${why}.`, answer.status);
      }
    }
  }
}

/** One key of a live Secret, decoded. */
export function secretValue(
  secret: { readonly metadata: object; readonly data?: Labels } | undefined,
  key: string,
): string | undefined {
  const encoded = secret?.data?.[key];
  return typeof encoded === "string" ? Buffer.from(encoded, "base64").toString() : undefined;
}

/** Calls `look` until it returns something, and returns undefined once the time is up. */
export async function poll<T>(seconds: number, look: () => Promise<T | undefined>): Promise<T | undefined> {
  const start = Date.now();
  for (;;) {
    const found = await look();
    const elapsed = Date.now() - start;
    if (found !== undefined || elapsed >= seconds * 1000) return found;
    await sleep(Math.min(5000, 250 + elapsed / 10));
  }
}

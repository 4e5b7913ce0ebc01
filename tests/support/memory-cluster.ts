import { groupOf } from "../../components/base/kubernetes/kind";
import { knownKinds } from "../../components/base/kubernetes/kinds";
import { deepMerge } from "../../components/base/values/data";
import { LiveCluster, pluralOf } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import { clusterApis, kamajiApis } from "../../components/model/platform/cluster-api";

export const owner = "talos-fleet/main";
export const now = Date.parse("2045-01-01T12:00:00Z");
export const minutesAgo = (minutes) => new Date(now - minutes * 60_000).toISOString();

const cozystackKinds = { ...knownKinds, ...clusterApis.v1beta1.kinds, KamajiControlPlane: kamajiApis.v1alpha1.kind };

/** An object as Pulumi leaves it in the cluster. */
export function applied({ stringData, ...manifest }, { stack = owner, time = minutesAgo(60) } = {}) {
  const data = Object.entries(stringData ?? {}).map(([key, value]) => [key, Buffer.from(value).toString("base64")]);
  const managedFields = [{ manager: "talos-fleet", operation: "Apply", time }];
  const metadata = { annotations: { "talos-fleet/owner": stack }, creationTimestamp: time, managedFields };
  return deepMerge(JSON.parse(JSON.stringify(manifest)), {
    metadata,
    ...(stringData && { data: Object.fromEntries(data) }),
  });
}

/** Answers reads and deletions from a list of objects, at the API versions that Cozystack serves. Nothing is dialled. */
export class MemoryCluster extends LiveCluster {
  objects = [];
  kinds = { ...cozystackKinds };
  /** The kinds that the caller may not read. */
  forbidden = [];
  mayClone = true;
  requests = [];
  /** Called before each request is answered. */
  onRequest = () => undefined;

  constructor(objects = []) {
    super(() => ({}));
    this.objects = [...objects];
  }

  /** @param id `namespace/name`, or the name of a cluster-wide object. */
  add(kind, id, rest = {}) {
    const [name, namespace] = id.split("/").reverse();
    const metadata = { name, namespace, creationTimestamp: minutesAgo(60) };
    this.objects.push(deepMerge({ ...this.kinds[kind], kind, metadata }, rest));
    return this.objects.at(-1);
  }

  /** The first of its kind whose name holds this text. */
  find(kind, name = "") {
    const found = this.objects.find((object) => object.kind === kind && object.metadata.name.includes(name));
    if (!found) throw new Error(`There is no ${kind} ${name}.`);
    return found;
  }

  merge(kind, name, patch) {
    const object = this.find(kind, name);
    Object.assign(object, deepMerge(object, patch));
  }

  drop(kind, name = "") {
    const object = this.find(kind, name);
    this.objects = this.objects.filter((other) => other !== object);
  }

  private discovery(path) {
    const all = Object.values(this.kinds).filter(groupOf);
    if (path !== "/apis") return { resources: all.filter(({ apiVersion }) => path === `/apis/${apiVersion}`) };
    const versionsIn = (name) => [...new Set(all.filter((it) => groupOf(it) === name).map((it) => it.apiVersion))];
    const groups = [...new Set(all.map(groupOf))];
    return {
      groups: groups.map((name) => ({ name, versions: versionsIn(name).map((groupVersion) => ({ groupVersion })) })),
    };
  }

  override async request(method, url, body?) {
    this.requests.push(`${method} ${url}`);
    this.onRequest(method, url);
    const [path, query] = url.split("?");
    if (method === "POST") return { status: { allowed: this.mayClone } };
    if (/^\/apis(\/[^/]+\/[^/]+)?$/.test(path)) return this.discovery(path);

    const [, namespace, plural, name] =
      /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/(.+))?$/.exec(path);
    if (this.forbidden.some((kind) => pluralOf({ kind }) === plural))
      throw new ClusterError(`${plural} is forbidden.`, 403);
    const label = new URLSearchParams(query).get("labelSelector");
    const found = this.objects.filter(
      (object) =>
        pluralOf(object) === plural &&
        (!namespace || object.metadata.namespace === namespace) &&
        (!name || object.metadata.name === name) &&
        (!label || object.metadata.labels?.[label]),
    );
    if (method === "GET") return structuredClone(name ? found[0] : { items: found });
    if (found[0]?.metadata.resourceVersion !== body.preconditions.resourceVersion)
      throw new ClusterError("Conflict.", 409);
    this.objects = this.objects.filter((object) => object !== found[0]);
    return {};
  }
}

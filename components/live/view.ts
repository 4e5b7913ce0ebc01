/**
 * The one view of a running fleet. It finds the API version of each kind, reads only what is asked for, and makes each
 * read once. It does not change afterwards: make a new one to read again.
 *
 * `list` and `get` read one kind or one object. For a report on many tenants, `load` the kinds that it needs, and then
 * walk `tenant` and `pools` or look objects up with `find`, `of` and `all`, none of which makes a request.
 */
import type { APIGroupList, APIResourceList } from "kubernetes-types/meta/v1";
import { groupOf, type Kind, type TypeMeta } from "../base/kubernetes/kind";
import { type KindName, knownKinds, type Named } from "../base/kubernetes/kinds";
import type { Address, ListOptions, LiveObject } from "../base/kubernetes/live-object";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { keys } from "../base/kubernetes/names";
import type { LiveCluster } from "./cluster";
import { ClusterError } from "./errors";
import { LoadedObjects } from "./loaded";
import type { Found } from "./objects";
import { LivePool, LiveTenant } from "./tenant";

/** Kinds to list, each with the options of its list. */
export type Reads = Partial<Record<KindName, Omit<ListOptions, "namespace">>>;

/** Lists only the objects that talos-fleet has made for a tenant. */
export const ours = { labelSelector: keys.tenant };

/** The same options for each of these kinds, such as one from every substrate. */
export const eachOf = (ofKinds: readonly { readonly kind: KindName }[], options: Reads[KindName] = {}): Reads =>
  Object.fromEntries(ofKinds.map(({ kind }) => [kind, options]));

export interface ViewOptions {
  /** Kinds whose API version is known, which spares the requests that find it. One that is not served has no objects. */
  readonly kinds?: readonly TypeMeta[];
  /** The only namespace that `load` reads. */
  readonly namespace?: string;
}

/** A read that fails throws `ClusterError`, unless it was optional. */
export class LiveView extends LoadedObjects {
  private answers = new Map<string, Promise<unknown>>();

  constructor(
    readonly live: LiveCluster,
    private readonly options: ViewOptions = {},
  ) {
    super();
  }

  /** A view with nothing loaded, whose `load` reads one namespace. It repeats no request that this one has made. */
  in(namespace: string | undefined): LiveView {
    const view = new LiveView(this.live, { ...this.options, namespace });
    view.answers = this.answers;
    return view;
  }

  /** Makes a read once, however often it is asked for. */
  once<T>(key: readonly unknown[], read: () => Promise<T>): Promise<T> {
    const id = JSON.stringify(key);
    if (!this.answers.has(id)) this.answers.set(id, read());
    return this.answers.get(id) as Promise<T>;
  }

  private discover<Answer>(path: string): Promise<Partial<Answer>> {
    return this.once([path], async () => {
      const found = await this.live.request("GET", path);
      if (found === undefined) throw new ClusterError(`The management cluster has no ${path}.`, 404);
      return found as Partial<Answer>;
    });
  }

  /** The API versions under which a kind is served, the server's favourite first. */
  async versionsOf(kind: TypeMeta): Promise<string[]> {
    const group = groupOf(kind);
    if (!group) return [kind.apiVersion];
    const entry = (await this.discover<APIGroupList>("/apis")).groups?.find(({ name }) => name === group);
    // Providers share groups, so a group's version need not hold the kind.
    const offers = (entry?.versions ?? []).map(async ({ groupVersion }) => {
      const { resources } = await this.discover<APIResourceList>(`/apis/${groupVersion}`);
      return resources?.some((resource) => resource.kind === kind.kind) ? [groupVersion] : [];
    });
    return (await Promise.all(offers)).flat();
  }

  private given = (name: KindName) => this.options.kinds?.find(({ kind }) => kind === name);

  /** The kind at the API version to use. Undefined if it is not installed. */
  async served<Name extends KindName>(name: Name): Promise<Kind<Named<Name>> | undefined> {
    const known = knownKinds[name];
    const given = this.given(name);
    const versions = given ? [given.apiVersion] : await this.versionsOf(known);
    const apiVersion = versions.includes(known.apiVersion) ? known.apiVersion : versions[0];
    return apiVersion ? ({ apiVersion, kind: known.kind } as unknown as Kind<Named<Name>>) : undefined;
  }

  /** Empty only if the kind is not installed or the cluster says that there are none. */
  list<Name extends KindName>(name: Name, options: ListOptions = {}): Promise<LiveObject<Named<Name>>[]> {
    return this.once([name, options], async () => {
      const kind = (await this.served(name)) as Kind | undefined;
      const found = kind ? await this.live.listIfServed(kind, options) : [];
      if (found || this.given(name)) return (found ?? []) as LiveObject<Named<Name>>[];
      throw new ClusterError(`The management cluster announces ${name} but does not serve it.`, 404);
    });
  }

  get<Name extends KindName>(
    name: Name,
    namespace: string | undefined,
    objectName: string,
  ): Promise<LiveObject<Named<Name>> | undefined> {
    return this.once([name, namespace, objectName], async () => {
      const kind = (await this.served(name)) as Kind | undefined;
      return (kind && (await this.live.get(kind, { namespace, name: objectName }))) as
        LiveObject<Named<Name>> | undefined;
    });
  }

  /** One of a cluster-wide kind, from its list. */
  async named<Name extends KindName>(name: Name, objectName: string): Promise<LiveObject<Named<Name>> | undefined> {
    return (await this.list(name)).find(({ metadata }) => metadata.name === objectName);
  }

  /** A read that the caller can do without. If it fails, the result is undefined and `unread` has the reason. */
  async attempt<T>(what: string, read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      this.unread.set(what, error.message);
      return undefined;
    }
  }

  /** An optional `get`. */
  attemptGet<Name extends KindName>(kind: Name, { namespace, name }: Address): Promise<Found<Name> | undefined> {
    return this.attempt(`a ${kind}`, () => this.get(kind, namespace, name)) as Promise<Found<Name> | undefined>;
  }

  /** Lists these kinds side by side. An optional kind that cannot be read has no objects, and is noted in `unread`. */
  async load(required: Reads, optional: Reads = {}): Promise<this> {
    const reads = { ...required, ...optional };
    const lists = (Object.keys(reads) as KindName[]).map(async (kind) => {
      const read = (): Promise<LiveObject[]> => this.list(kind, { ...reads[kind], namespace: this.options.namespace });
      return [kind, kind in required ? await read() : ((await this.attempt(kind, read)) ?? [])] as const;
    });
    for (const [kind, objects] of await Promise.all(lists)) this.keep(kind, objects);
    return this;
  }

  /** Whatever has been loaded of a tenant. It need not have a Cluster. */
  tenant(tenant: ClusterRef): LiveTenant {
    return new LiveTenant(this, tenant);
  }

  /** A pool for each loaded MachineDeployment, whoever made it. */
  get pools(): LivePool[] {
    return this.all("MachineDeployment").map((deployment) => new LivePool(this, deployment));
  }
}

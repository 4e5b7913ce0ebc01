import { KubeConfig, makeInformer, type KubernetesListObject, type KubernetesObject } from "@kubernetes/client-node";
import { collectionPath, type Client } from "./client";
import { kubeconfigText } from "./kubeconfig";
import { alreadyHas, type KubeObject } from "./objects";

const keyOf = (namespace: string | undefined, name: string) => `${namespace ?? ""}/${name}`;

/**
 * The watched objects of a cluster. Writes go through it too: one that would change nothing is skipped, and the
 * result of any other is visible at once, so a simulator never acts twice on what it has just changed.
 */
export class Store {
  private readonly kinds = new Map<string, Map<string, KubeObject>>();
  /** A write can be answered after the watch has reported the object's end, and must not bring it back. */
  private readonly deleted = new Set<string | undefined>();
  private readonly config = new KubeConfig();

  constructor(
    readonly client: Client,
    private readonly onChange: () => void,
  ) {
    this.config.loadFromString(kubeconfigText("store", client.connection));
  }

  async watch(apiVersion: string, kind: string): Promise<void> {
    this.kinds.set(kind, new Map());
    const path = collectionPath(apiVersion, kind);
    const list = () => this.client.call<KubernetesListObject<KubernetesObject>>("GET", path);
    const informer = makeInformer(this.config, path, list);
    const complete = (object: KubernetesObject) => ({ ...object, apiVersion, kind }) as KubeObject;
    informer.on("add", (object) => this.remember(complete(object)));
    informer.on("update", (object) => this.remember(complete(object)));
    informer.on("delete", (object) => this.forget(complete(object)));
    informer.on("error", () => setTimeout(() => void informer.start(), 500));
    await informer.start();
  }

  list<T extends KubeObject>(kind: string): T[] {
    return [...this.objectsOf(kind).values()] as T[];
  }

  get<T extends KubeObject>(kind: string, namespace: string | undefined, name: string): T | undefined {
    return this.objectsOf(kind).get(keyOf(namespace, name)) as T | undefined;
  }

  /** Creates the object, or merges it into the one that exists. */
  async ensure<T extends KubeObject>(object: T): Promise<T> {
    const live = this.get<T>(object.kind, object.metadata.namespace, object.metadata.name);
    return live ? this.patch(live, object) : this.create(object);
  }

  async create<T extends KubeObject>(object: T): Promise<T> {
    return this.remember(await this.client.create(object));
  }

  async replace<T extends KubeObject>(object: T): Promise<T> {
    return this.remember(await this.client.replace(object));
  }

  async patch<T extends KubeObject>(object: T, patch: object): Promise<T> {
    return alreadyHas(object, patch) ? object : this.remember(await this.client.patch(object, patch));
  }

  async setStatus<T extends KubeObject>(object: T, status: object): Promise<T> {
    if (alreadyHas(object.status, status)) return object;
    // With the UID, a late write cannot land on a successor of the same name.
    const patch = { metadata: { uid: object.metadata.uid }, status };
    return this.remember(await this.client.patch(object, patch, "/status"));
  }

  async setFinalizer<T extends KubeObject>(object: T, finalizer: string, present: boolean): Promise<T> {
    const { finalizers: current = [], resourceVersion } = object.metadata;
    if (current.includes(finalizer) === present) return object;
    const finalizers = present ? [...current, finalizer] : current.filter((other) => other !== finalizer);
    return this.patch(object, { metadata: { finalizers, resourceVersion } });
  }

  private objectsOf(kind: string): Map<string, KubeObject> {
    const objects = this.kinds.get(kind);
    if (!objects) throw new Error(`${kind} is not watched.`);
    return objects;
  }

  private remember<T extends KubeObject>(object: T): T {
    const { namespace, name, uid, resourceVersion } = object.metadata;
    const known = this.get(object.kind, namespace, name)?.metadata.resourceVersion ?? 0;
    // With a single etcd behind the server, resource versions are its revisions and can be ordered.
    if (!this.deleted.has(uid) && Number(resourceVersion) > Number(known)) {
      this.objectsOf(object.kind).set(keyOf(namespace, name), object);
      this.onChange();
    }
    return object;
  }

  private forget({ kind, metadata: { namespace, name, uid } }: KubeObject): void {
    this.deleted.add(uid);
    if (this.get(kind, namespace, name)?.metadata.uid === uid) this.objectsOf(kind).delete(keyOf(namespace, name));
    this.onChange();
  }
}

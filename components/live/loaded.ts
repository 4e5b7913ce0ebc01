/** The lookups of a `LiveView` among the objects that it has loaded. None makes a request. */
import type { KindName } from "../base/kubernetes/kinds";
import type { Address, LiveObject } from "../base/kubernetes/live-object";
import { keys } from "../base/kubernetes/names";
import { groupBy } from "../base/values/groups";
import { addressText, type Found, idOf, type Reference, tenantOf } from "./objects";

/** The ways to look an object up, each giving its key. */
const indexes = {
  address: idOf,
  tenant: tenantOf,
  pool: ({ metadata: { namespace, labels } }: LiveObject) =>
    addressText({ namespace, name: labels?.[keys.deploymentName] ?? "" }),
};

interface Listed {
  readonly objects: readonly LiveObject[];
  /** Each is built when it is first used. */
  readonly by: Partial<Record<keyof typeof indexes, Map<string | undefined, LiveObject[]>>>;
}

export class LoadedObjects {
  private readonly lists = new Map<string, Listed>();
  /** Why each optional read failed, by the kind's name or by the words that its caller gave. */
  readonly unread = new Map<string, string>();

  protected keep(kind: KindName, objects: readonly LiveObject[]): void {
    this.lists.set(kind, { objects, by: {} });
  }

  /** An empty answer for a kind that nobody read would pass for "there are none". */
  private listed(kind: string): Listed {
    const listed = this.lists.get(kind);
    if (!listed) throw new Error(`The view has not loaded ${kind}. Add it to the call of load().`);
    return listed;
  }

  private lookUp(kind: string, index: keyof typeof indexes, key: Address): readonly LiveObject[] {
    const { objects, by } = this.listed(kind);
    return (by[index] ??= groupBy(objects, indexes[index])).get(addressText(key)) ?? [];
  }

  /** The loaded objects of these kinds, in the order of the kinds. */
  all<Name extends KindName>(...ofKinds: Name[]): Found<Name>[] {
    return ofKinds.flatMap((kind) => this.listed(kind).objects) as Found<Name>[];
  }

  /** The objects of every loaded kind, or only one tenant's. */
  everything(tenant?: Address): LiveObject[] {
    return [...this.lists].flatMap(([kind, { objects }]) => (tenant ? this.lookUp(kind, "tenant", tenant) : objects));
  }

  of<Name extends KindName>(tenant: Address, ...ofKinds: Name[]): Found<Name>[] {
    return ofKinds.flatMap((kind) => this.lookUp(kind, "tenant", tenant)) as Found<Name>[];
  }

  /** What Cluster API has labelled as made for this MachineDeployment. */
  madeFor<Name extends "MachineSet" | "Machine">(deployment: Address, kind: Name): readonly Found<Name>[] {
    return this.lookUp(kind, "pool", deployment) as readonly Found<Name>[];
  }

  find<Name extends KindName>(kind: Name, address: Address): Found<Name> | undefined {
    return this.lookUp(kind, "address", address)[0] as Found<Name> | undefined;
  }

  /** A reference can name any kind, so one that was not loaded gives undefined. */
  follow(reference: Reference | undefined): LiveObject | undefined {
    return reference && this.lists.has(reference.kind)
      ? this.lookUp(reference.kind, "address", reference)[0]
      : undefined;
  }

  /** True only if the kind's list was read and does not have it: what could not be read is not absent. */
  lacks(kind: string, address: Address): boolean {
    return this.lists.has(kind) && !this.unread.has(kind) && this.lookUp(kind, "address", address).length === 0;
  }
}

import { kinds } from "../../components/base/kubernetes/kinds";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { withDataStore } from "../../components/live/datastore";
import { idOf } from "../../components/model/fleet/part";
import { Draft } from "../change/draft";
import { requireLayout } from "../change/stack";
import { CannotRun } from "../common/outcome";
import type { Reporting } from "../common/progress";
import type { SavedResource } from "../pulumi/state";
import type { StackTarget } from "../pulumi/target";
import type { Layout, Member } from "../shards/layout";
import { checkRecipients } from "./age";
import { confirmReading, refuseDuringRestore } from "./confirm";
import { describeTenant, readResources, savedOf, sharedParts, type Subject } from "./describe";
import type { Totals } from "./format";
import { kamajiKeys, named } from "./objects";
import { checkStorage, type Plane, settledStorage } from "./storage";
import { archiveKeys } from "./write";

export interface TenantBackupOptions extends Reporting {
  /** The archive's path. */
  readonly to: string;
  /** The age public keys that may read it. */
  readonly recipient: readonly string[];
}

export interface TenantBackup extends Totals {
  /** `namespace/name`. */
  readonly tenant: string;
  readonly file: string;
  /** The etcd revision that the keys were read at. */
  readonly revision: number;
  readonly warnings: readonly string[];
}

/** Backs up tenants of one fleet, and reads what they share only once. */
export class FleetBackup {
  /** Only the last stack's state is kept, since a fleet may have hundreds. */
  private state?: { readonly member: Member; readonly resources: Promise<readonly SavedResource[]> };

  private constructor(
    readonly layout: Layout,
    private readonly shared: Subject["shared"],
    private readonly planes: readonly Plane[],
  ) {}

  static async open(target: StackTarget): Promise<FleetBackup> {
    const layout = await requireLayout(target);
    const planes = await target.live.list(kinds.TenantControlPlane);
    return new FleetBackup(layout, sharedParts(new Draft(target.fleetPath)), planes);
  }

  private find(id: string) {
    for (const member of this.layout.members) {
      const entry = member.part.tenants.find((each) => idOf(each) === id);
      if (entry) return { member, entry };
    }
    throw new CannotRun(`The fleet has no tenant ${id}. Check the name, or run: talos-fleet adopt ${id}`);
  }

  async backUp(tenant: ClusterRef, { to, recipient, onProgress }: TenantBackupOptions): Promise<TenantBackup> {
    const { target } = this.layout;
    const { live } = target;
    const id = tenantId(tenant);
    const { member, entry } = this.find(id);
    await refuseDuringRestore(live, tenant);
    const plane = await live.get(kinds.TenantControlPlane, tenant);
    const storage = settledStorage(tenant, plane);
    await checkStorage(live, tenant, storage, this.planes);

    if (this.state?.member !== member) this.state = { member, resources: readResources(this.layout, member) };
    const saved = savedOf(await this.state.resources, tenant);
    const description = await describeTenant(live, { entry, shared: this.shared, saved, plane });
    const needed = [...kamajiKeys(tenant), description.running.encryption ?? []].flat();
    const missing = needed.find((name) => !description.objects.some(named(name)));
    if (missing) {
      const what = `${missing.kind} ${tenant.namespace}/${missing.name}`;
      throw new CannotRun(
        `${what} is missing, and the tenant could not be restored without it. See: talos-fleet status ${id}`,
      );
    }

    const confirm = ({ keys }: Totals) => confirmReading(live, tenant, storage, keys);
    const written = await withDataStore(live, target, storage.dataStore, (etcd) =>
      archiveKeys(etcd, storage, description, { file: to, recipients: recipient, confirm }, onProgress),
    );
    const unknown = `Stack ${member.stack} has saved nothing of ${id}, so the archive lacks its pools' stamps.`;
    return { tenant: id, file: to, ...written, warnings: saved.facts ? [] : [unknown] };
  }
}

/**
 * Writes one tenant's archive. It only reads from the cluster, and takes no lock.
 * @throws CannotRun or ClusterError, and then an earlier archive at that path is as it was.
 */
export async function backUpTenant(
  target: StackTarget,
  tenant: ClusterRef,
  options: TenantBackupOptions,
): Promise<TenantBackup> {
  await checkRecipients(options.recipient);
  return (await FleetBackup.open(target)).backUp(tenant, options);
}

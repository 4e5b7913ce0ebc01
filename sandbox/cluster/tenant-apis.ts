import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Identity } from "../certificates";
import type { Client, Connection } from "../kube/client";
import { kubeconfigText } from "../kube/kubeconfig";
import type { KubeObject, Metadata } from "../kube/objects";
import type { Settings } from "../settings";
import { adminConnection, startApiServer, type ApiServer } from "./api-server";
import { Front } from "./front";

export interface TenantApi {
  /** The TenantControlPlane that it belongs to. */
  readonly owner: Metadata;
  readonly ca: Identity;
  readonly front: Front;
  /** An administrator's connection through the front. */
  readonly connection: Connection;
  hasSlot: boolean;
  /** Present once it runs. `kubeconfig` is the path of a file that holds `connection`. */
  server?: ApiServer & { readonly kubeconfig: string };
}

/** One real API server for each tenant, up to the sandbox's limit. Other tenants get an address that answers nothing. */
export class TenantApis {
  private readonly tenants = new Map<string, TenantApi>();

  constructor(
    private readonly settings: Settings,
    private readonly etcd: string,
  ) {}

  list(): TenantApi[] {
    return [...this.tenants.values()];
  }

  find(namespace: string | undefined, name: string): TenantApi | undefined {
    return this.tenants.get(`${namespace}/${name}`);
  }

  /** The tenant's address. A new CA gives it a new server over the same data. */
  async open(owner: Metadata, ca: Identity): Promise<TenantApi> {
    const known = this.find(owner.namespace, owner.name);
    if (known && known.owner.uid === owner.uid && known.ca.cert === ca.cert) return known;
    if (known) await this.close(known);
    const front = new Front();
    const tenant = { owner, ca, front, connection: await adminConnection(ca, await front.open()), hasSlot: false };
    this.tenants.set(`${owner.namespace}/${owner.name}`, tenant);
    return tenant;
  }

  /** Starts the tenant's server, unless it has one or the limit is reached. */
  async serve(tenant: TenantApi, serviceRange: string): Promise<void> {
    if (tenant.hasSlot || this.list().filter((other) => other.hasSlot).length >= this.settings.tenantApis) return;
    tenant.hasSlot = true;
    const { namespace, name, uid = "" } = tenant.owner;
    let server: ApiServer | undefined;
    try {
      server = await startApiServer(this.settings, {
        name: `${namespace}_${name}_${uid.slice(0, 8)}`,
        etcd: this.etcd,
        ca: tenant.ca,
        serviceRange,
        flags: { "enable-bootstrap-token-auth": true, "watch-cache": false },
      });
      await aggregateRoles(server.admin);
      const kubeconfig = join(server.folder, "kubeconfig");
      writeFileSync(kubeconfig, kubeconfigText(name, tenant.connection), { mode: 0o600 });
      if (this.find(namespace, name) === tenant) tenant.server = { ...server, kubeconfig };
    } finally {
      if (!tenant.server) {
        tenant.hasSlot = false;
        await server?.daemon.stop();
      }
    }
  }

  async close(tenant: TenantApi): Promise<void> {
    this.tenants.delete(`${tenant.owner.namespace}/${tenant.owner.name}`);
    tenant.front.close();
    tenant.server?.admin.close();
    await tenant.server?.daemon.stop();
  }
}

interface ClusterRole extends KubeObject {
  rules?: object[] | null;
}

/** Fills the built-in roles, which stay empty without a controller manager. Each takes in the one before it. */
async function aggregateRoles(admin: Client): Promise<void> {
  const roles = await admin.list<ClusterRole>("rbac.authorization.k8s.io/v1", "ClusterRole");
  for (const name of ["view", "edit", "admin"]) {
    const target = roles.find((role) => role.metadata.name === name);
    if (!target) throw new Error(`The tenant's API server has no ClusterRole ${name}.`);
    target.rules = roles
      .filter((role) => role.metadata.labels?.[`rbac.authorization.k8s.io/aggregate-to-${name}`] === "true")
      .flatMap((role) => role.rules ?? []);
    await admin.replace(target);
  }
}

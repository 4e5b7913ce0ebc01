import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Identity } from "../certificates";
import type { Client, Connection } from "../kube/client";
import { kubeconfigText } from "../kube/kubeconfig";
import type { KubeObject, Metadata } from "../kube/objects";
import type { Settings } from "../settings";
import { Pods } from "../simulators/kamaji-pods";
import { adminConnection, startApiServer, type ApiServer, type ApiServerSpec } from "./api-server";
import { Front } from "./front";

/** What a tenant's API server takes from its pod. */
export type ServerInputs = Omit<ApiServerSpec, "name">;

export interface TenantApi {
  /** The TenantControlPlane that it belongs to. */
  readonly owner: Metadata;
  readonly front: Front;
  readonly pods: Pods;
  /** An administrator's connection through the front. */
  connection: Connection;
  hasSlot: boolean;
  /** The last server that did not start, as a pod that is in its back-off. */
  crash?: { readonly inputs: string; readonly error: unknown; readonly until: number };
  /** Present while it runs. `kubeconfig` is the path of a file that holds `connection`. */
  server?: ApiServer & { readonly kubeconfig: string; readonly inputs: string };
}

const BACK_OFF_MILLISECONDS = 5000;

/** One real API server for each tenant, up to the sandbox's limit. Other tenants get an address that answers nothing. */
export class TenantApis {
  private readonly tenants = new Map<string, TenantApi>();
  /** A tenant's address outlives it, as a host name does, so that its kubeconfigs still work if it is restored. */
  private readonly addresses = new Map<string, { front: Front; port: number }>();
  private starts = 0;

  constructor(readonly settings: Settings) {}

  list(): TenantApi[] {
    return [...this.tenants.values()];
  }

  find(namespace: string | undefined, name: string): TenantApi | undefined {
    return this.tenants.get(`${namespace}/${name}`);
  }

  /** The tenant's address, with an administrator of the given CA. */
  async open(owner: Metadata, ca: Identity): Promise<TenantApi> {
    const id = `${owner.namespace}/${owner.name}`;
    const found = this.tenants.get(id);
    const known = found?.owner.uid === owner.uid ? found : undefined;
    if (known?.connection.ca === ca.cert) return known;
    if (found && !known) await this.close(found);
    const front = this.addresses.get(id)?.front ?? new Front();
    const port = this.addresses.get(id)?.port ?? (await front.open());
    this.addresses.set(id, { front, port });
    const connection = await adminConnection(ca, port);
    const tenant = Object.assign(known ?? { owner, front, pods: new Pods(), hasSlot: false }, { connection });
    this.tenants.set(id, tenant);
    return tenant;
  }

  /**
   * Runs a server with these inputs, unless the limit is reached, or none without them. A server with other inputs
   * goes on until its successor is ready. Stopping for a while does not cost a tenant its place.
   */
  async serve(tenant: TenantApi, wanted: ServerInputs | undefined): Promise<void> {
    const before = tenant.server;
    if (before?.inputs === JSON.stringify(wanted)) return;
    const full = this.list().filter((other) => other.hasSlot).length >= this.settings.tenantApis;
    if (wanted && !tenant.hasSlot && full) return;
    tenant.hasSlot ||= wanted !== undefined;
    tenant.server = wanted && (await this.start(tenant, wanted));
    tenant.front.routeTo(tenant.server?.port);
    await stop(before);
  }

  async close(tenant: TenantApi): Promise<void> {
    this.tenants.delete(`${tenant.owner.namespace}/${tenant.owner.name}`);
    tenant.front.routeTo(undefined);
    await stop(tenant.server);
  }

  private async start(tenant: TenantApi, inputs: ServerInputs): Promise<TenantApi["server"]> {
    const { namespace, name } = tenant.owner;
    if (tenant.crash?.inputs === JSON.stringify(inputs) && Date.now() < tenant.crash.until) throw tenant.crash.error;
    let server: ApiServer | undefined;
    try {
      server = await startApiServer(this.settings, {
        ...inputs,
        name: `${namespace}_${name}_${++this.starts}`,
        flags: { ...inputs.flags, "enable-bootstrap-token-auth": true, "watch-cache": false },
      });
      await aggregateRoles(server.admin);
      if (this.find(namespace, name) !== tenant) throw new Error("It was deleted while its API server started.");
      const kubeconfig = join(server.folder, "kubeconfig");
      writeFileSync(kubeconfig, kubeconfigText(name, tenant.connection), { mode: 0o600 });
      return { ...server, kubeconfig, inputs: JSON.stringify(inputs) };
    } catch (error) {
      await stop(server);
      tenant.crash = { inputs: JSON.stringify(inputs), error, until: Date.now() + BACK_OFF_MILLISECONDS };
      throw error;
    }
  }
}

async function stop(server: ApiServer | undefined): Promise<void> {
  server?.admin.close();
  await server?.daemon.stop();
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
    // Data that was migrated or restored has them already, and may be frozen.
    if (target.rules?.length) continue;
    target.rules = roles
      .filter((role) => role.metadata.labels?.[`rbac.authorization.k8s.io/aggregate-to-${name}`] === "true")
      .flatMap((role) => role.rules ?? []);
    await admin.replace(target);
  }
}

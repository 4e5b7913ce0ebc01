/** A config for talosctl that reaches a tenant's workers. */
import { show } from "../../components/base/checks/problems";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { isAddress } from "../../components/base/values/network";
import { type LiveMachine, LiveTenant } from "../../components/live/tenant";
import { LiveView } from "../../components/live/view";
import { some } from "../common/lists";
import { checkOptions, someOf } from "../common/options";
import { CannotRun } from "../common/outcome";
import type { OnProgress } from "../common/progress";
import { issueCertificate, ttlProblem, usualTtl } from "../kubeconfig/certificate";
import { findTenant } from "../kubeconfig/read";
import { type ClusterOptions, openCluster } from "../pulumi/target";

export const talosRoles = ["reader", "operator", "admin"] as const;

export interface TalosconfigRequest {
  /** `namespace/name`, or the name alone if no other tenant has it. */
  readonly tenant: string;
  /** Talos's role, with or without its `os:`. @default "reader" */
  readonly role?: string;
  /** How long the credential lasts. @default "8h" */
  readonly ttl?: string;
  /** Only the workers of this pool. */
  readonly pool?: string;
  /** Called with the credential's end, and with the workers that have no address. */
  readonly onProgress?: OnProgress;
}

export interface TalosconfigOptions extends ClusterOptions, TalosconfigRequest {}

/** Each worker has a context, named `namespace/worker`, because a worker forwards no request to another. */
export interface Talosconfig {
  readonly context: string;
  readonly contexts: Readonly<
    Record<
      string,
      {
        readonly endpoints: readonly string[];
        readonly nodes: readonly string[];
        readonly ca: string;
        readonly crt: string;
        readonly key: string;
      }
    >
  >;
}

/** Whoever may edit a Machine chooses this text, so nothing but an address is taken. */
function addressOf({ object }: LiveMachine): string | undefined {
  const usable = (object.status?.addresses ?? []).filter(({ address }) => isAddress(address));
  return (usable.find(({ type }) => type === "InternalIP") ?? usable[0])?.address;
}

/** Those that are being deleted come last, and are kept because a stuck one is what people need to look at. */
async function workersOf(cluster: LiveView, tenant: ClusterRef, pool?: string): Promise<LiveMachine[]> {
  const view = await cluster
    .in(tenant.namespace)
    .load({ Machine: {}, ...(pool !== undefined && { MachineDeployment: {} }) });
  const live = new LiveTenant(view, tenant);
  const machines = pool === undefined ? live.machines : live.pools.find(({ name }) => name === pool)?.machines;
  if (machines) return machines.sort((a, b) => Number(a.leaving) - Number(b.leaving) || (a.name < b.name ? -1 : 1));
  const names = live.pools.map(({ name }) => name).join(", ");
  throw new CannotRun(
    `--pool: ${tenantId(tenant)} has no pool ${show(pool)}. ${names ? `Give one of ${names}` : "Leave it out"}.`,
  );
}

export async function makeTalosconfig(cluster: LiveView, request: TalosconfigRequest): Promise<Talosconfig> {
  const { ttl = usualTtl, pool, onProgress } = request;
  const role = request.role?.replace(/^os:/, "") ?? "reader";
  checkOptions({ role, ttl }, { role: (name) => someOf(talosRoles)([name]), ttl: ttlProblem });
  const tenant = await findTenant(cluster, request.tenant);
  const { Name } = await import("@peculiar/x509");
  const subject = new Name([{ O: [`os:${role}`] }]);
  const { expires, ...credential } = await issueCertificate(cluster, tenant, { ca: "talosCa", subject, ttl });

  const workers = (await workersOf(cluster, tenant, pool)).map((machine) => ({
    name: machine.name,
    address: addressOf(machine),
  }));
  const contexts = workers.flatMap(({ name, address }) =>
    address
      ? [[`${tenant.namespace}/${name}`, { endpoints: [address], nodes: [address], ...credential }] as const]
      : [],
  );
  const lacking = workers.filter(({ address }) => !address).map(({ name }) => name);
  if (lacking.length > 0) onProgress?.(`These workers have no address yet, and so no context: ${some(lacking, 8)}.`);
  if (contexts.length === 0)
    onProgress?.("There is no worker to dial, so give talosctl an address with --endpoints and --nodes.");
  onProgress?.(`This credential has the role os:${role}, and expires at ${expires}.`);
  const all =
    contexts.length > 0 ? contexts : [[tenantId(tenant), { endpoints: [], nodes: [], ...credential }] as const];
  return { context: all[0]![0], contexts: Object.fromEntries<Talosconfig["contexts"][string]>(all) };
}

/** `talos-fleet talosconfig`. The result holds a private key, so keep it out of logs. */
export const tenantTalosconfig = (options: TalosconfigOptions): Promise<Talosconfig> =>
  makeTalosconfig(new LiveView(openCluster(options)), options);

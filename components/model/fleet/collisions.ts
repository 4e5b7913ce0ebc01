/** Names that two tenants would both claim, and keys that one would take from another. */
import { type Remark, type Path, show } from "../../base/checks/problems";
import type { KindName } from "../../base/kubernetes/kinds";
import { keys, keySecrets, tenantId } from "../../base/kubernetes/names";
import { isProxied } from "../addons/proxied-ingress";
import { routedNames } from "../control-plane/exposure";
import { chosenSecrets, neighbourKeyProblem, possibleKeyOwners } from "../control-plane/neighbour-keys";
import { clientId } from "../control-plane/oidc/keycloak";
import { neighbourFindings } from "../substrate";
import { tenantManifests } from "../tenant/manifests";
import type { Tenant } from "../tenant/resolve";

interface Claim {
  readonly what: string;
  readonly path: Path;
  readonly remedy: string;
}

/** Names that are shared beyond a namespace. */
function publicClaims({ controlPlane: { cluster, host, exposure, settings }, addons }: Tenant): Claim[] {
  const hostClaim = (name: string, path: Path, remedy: string) => ({
    what: `The host ${show(name)}`,
    path,
    remedy,
  });
  const proxied = isProxied(addons) ? [...new Set(addons.addons.ingressNginx.hosts)] : [];
  const client = { what: `The OIDC client ${clientId(cluster)}`, path: ["name"], remedy: "Rename one of the tenants." };
  return [
    ...(host ? [hostClaim(host, ["host"], "Give one of them its own host or platform.host.")] : []),
    ...routedNames(exposure, host).map((name) =>
      hostClaim(name, ["controlPlane", "exposure", "extraNames"], "Remove it from one."),
    ),
    ...proxied.map((name) => hostClaim(name, ["addons", "ingressNginx", "hosts"], "Remove it from one.")),
    ...(settings.oidc.mode === "System" ? [client] : []),
  ];
}

function objectClaims(tenant: Tenant): Claim[] {
  const { cluster } = tenant.controlPlane;
  const claim = (kind: KindName, name: string, pool?: string) => ({
    what: `${kind} ${cluster.namespace}/${name}`,
    path: pool ? ["nodeGroups", pool] : ["name"],
    remedy: `Rename ${pool ? "the pool" : "the tenant"}, or move it to another namespace.`,
  });
  return [
    ...tenantManifests(tenant).map(({ kind, metadata }) => claim(kind, metadata.name, metadata.labels?.[keys.pool])),
    // Kamaji makes these, under the cluster's own name or one derived from it.
    ...(["Service", "Deployment", "Ingress"] as const).map((kind) => claim(kind, cluster.name)),
    ...keySecrets(cluster).map((name) => claim("Secret", name)),
  ];
}

/**
 * A tenant's objects are named after its cluster, so two tenants can collide only if one's name starts with the
 * other's.
 */
function mayCollide(all: ReadonlySet<string>): Set<string> {
  const prefixes = (id: string) =>
    [...id.matchAll(/-/g)].map(({ index }) => id.slice(0, index)).filter((p) => all.has(p));
  return new Set([...all].flatMap((id) => (prefixes(id).length > 0 ? [id, ...prefixes(id)] : [])));
}

/** These only warn, since files cannot tell a new mount from one that runs. A preview refuses a new one. */
function mountedKeys({ controlPlane: { cluster, settings } }: Tenant, ids: ReadonlySet<string>): Remark[] {
  return chosenSecrets(settings).flatMap(({ name: secret, path }): Remark[] => {
    const owner = possibleKeyOwners(secret, cluster.name)
      .map((name) => tenantId({ namespace: cluster.namespace, name }))
      .find((id) => ids.has(id));
    if (!owner) return [];
    const message = `${neighbourKeyProblem(secret, owner)} A preview refuses this unless it is deployed already.`;
    return [{ severity: "warning", rule: "key-secret", path, message }];
  });
}

/** The findings for each tenant, in the order given. Each blames the later of two tenants. */
export function collisions(tenants: readonly Tenant[], place: (index: number) => string): Remark[][] {
  const ids = tenants.map(({ controlPlane }) => tenantId(controlPlane.cluster));
  const all = new Set(ids);
  const close = mayCollide(all);
  const firstWithId = new Map<string, number>();
  const holders = new Map<string, number>();
  const shared = neighbourFindings(tenants.map(({ controlPlane: { cluster }, pools }) => ({ cluster, pools })));
  return tenants.map((tenant, index): Remark[] => {
    const id = ids[index]!;
    const twin = firstWithId.get(id);
    if (twin !== undefined) {
      const message = `Tenant ${id} is already declared at ${place(twin)}. Remove or rename one.`;
      return [{ severity: "error", rule: "duplicate", path: ["name"], message }];
    }
    firstWithId.set(id, index);

    const found = new Map<string, Remark>();
    for (const { what, path, remedy } of [...publicClaims(tenant), ...(close.has(id) ? objectClaims(tenant) : [])]) {
      const holder = holders.get(what) ?? index;
      holders.set(what, holder);
      if (holder === index || (found.has(path.join()) && path[0] !== "addons")) continue;
      const message = `${what} also belongs to tenant ${ids[holder]} at ${place(holder)}. ${remedy}`;
      found.set(path[0] === "addons" ? what : path.join(), {
        severity: "error",
        rule: "name-collision",
        path,
        message,
      });
    }
    return [...found.values(), ...shared[index]!, ...mountedKeys(tenant, all)];
  });
}

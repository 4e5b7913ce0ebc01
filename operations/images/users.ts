/** Who needs a golden or a template. It judges by references alone, whoever made the objects. */
import type { Address, LiveObject } from "../../components/live/cluster";
import type { Inventory } from "../../components/live/inventory";
import {
  addressText,
  diskOf,
  disksOf,
  goldenOf,
  idOf,
  type Reference,
  stackOf,
  templatesOf,
} from "../../components/live/objects";
import { dig, digText } from "../../components/base/values/data";
import { keys } from "../../components/base/kubernetes/names";
import { groupBy } from "../common/lists";
import { counted } from "../../cli/outcome";

/** Everything on the cluster that bears on goldens and templates. */
export interface Holdings {
  readonly volumes: readonly LiveObject[];
  /** The Roles and RoleBindings that let tenants clone our goldens. */
  readonly grants: readonly LiveObject[];
  readonly templates: readonly LiveObject[];
  readonly deployments: readonly LiveObject[];
  readonly sets: readonly LiveObject[];
  /** KubevirtMachines and VirtualMachines. */
  readonly vms: readonly LiveObject[];
  readonly dataSources: readonly LiveObject[];
}

/** Reads each kind before those that come to refer to it, so that a use which begins meanwhile is seen. */
export async function readHoldings(cluster: Inventory): Promise<Holdings> {
  const flat = async (...reads: Promise<LiveObject[]>[]) => (await Promise.all(reads)).flat();
  const ofGoldens = { labelSelector: keys.golden, metadataOnly: true };
  const [volumes, grants] = await Promise.all([
    cluster.list("DataVolume"),
    flat(cluster.list("RoleBinding", ofGoldens), cluster.list("Role", ofGoldens)),
  ]);
  const templates = await flat(
    cluster.list("KubevirtMachineTemplate"),
    cluster.list("ProxmoxMachineTemplate", { metadataOnly: true }),
    cluster.list("TalosConfigTemplate", { metadataOnly: true }),
  );
  const deployments = await cluster.list("MachineDeployment");
  const [sets, vms, dataSources] = await Promise.all([
    cluster.list("MachineSet"),
    flat(cluster.list("KubevirtMachine"), cluster.list("VirtualMachine")),
    cluster.list("DataSource"),
  ]);
  return { volumes, grants, templates, deployments, sets, vms, dataSources };
}

export interface User {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  /** The stack or the Helm release that it belongs to. */
  readonly owner?: string;
  /** How it uses the object, such as `a pool at zero`. */
  readonly use: string;
}

export function ownerOf(object: LiveObject | undefined): string | undefined {
  const stack = stackOf(object);
  const release = object?.metadata.annotations?.["meta.helm.sh/release-name"];
  return stack ? `stack ${stack}` : release && `Helm release ${release}`;
}

export const userText = (user: User): string =>
  `${user.kind} ${addressText(user)} (${user.use}${user.owner ? `, ${user.owner}` : ""})`;

function asUser(object: LiveObject, use: string, owner = ownerOf(object)): User {
  return { kind: object.kind, namespace: object.metadata.namespace, name: object.metadata.name, owner, use };
}

const keyOf = (reference: Reference) => `${reference.kind} ${addressText(reference)}`;
const referenceTo = ({ kind, metadata }: LiveObject): Reference => ({ kind, ...metadata });
const workers = (set: LiveObject) => Number(dig(set, "spec", "replicas") ?? 0);

const poolUser = (deployment: LiveObject) =>
  asUser(
    deployment,
    workers(deployment) === 0 ? "a pool at zero" : `a pool of ${counted(workers(deployment), "worker")}`,
  );

/** The pools, and the MachineSets that they have left behind, by the templates that they name. */
function templateUses({ deployments, sets }: Holdings): [Reference, User][] {
  const pools = new Map(deployments.map((deployment) => [idOf(deployment), deployment]));
  const named = (set: LiveObject) => Object.values(templatesOf(set)).filter((reference) => reference !== undefined);
  const uses = (set: LiveObject, user: User) => named(set).map((reference): [Reference, User] => [reference, user]);
  return [
    ...deployments.flatMap((deployment) => uses(deployment, poolUser(deployment))),
    ...sets.flatMap((set) => {
      const { namespace, labels } = set.metadata;
      const pool = pools.get(addressText({ namespace, name: labels?.[keys.deploymentName] ?? "" }));
      if (pool && named(pool).map(keyOf).join() === named(set).map(keyOf).join()) return [];
      const count = Math.max(workers(set), Number(dig(set, "status", "replicas") ?? 0));
      return uses(set, asUser(set, `an old MachineSet with ${counted(count, "worker")}`, ownerOf(pool ?? set)));
    }),
  ];
}

export class Users {
  private readonly byTemplate: Map<string, [Reference, User][]>;
  private readonly byGolden: Map<string, [Address, User][]>;

  constructor(private readonly holdings: Holdings) {
    this.byTemplate = groupBy(templateUses(holdings), ([reference]) => keyOf(reference));
    this.byGolden = groupBy([...this.throughTemplates(), ...this.direct()], ([source]) => addressText(source));
  }

  ofTemplate(template: LiveObject): User[] {
    return this.byTemplate.get(keyOf(referenceTo(template)))?.map(([, user]) => user) ?? [];
  }

  ofGolden(golden: Address): User[] {
    const all = this.byGolden.get(addressText(golden))?.map(([, user]) => user) ?? [];
    return [...groupBy(all, keyOf).values()].map(([first]) => first);
  }

  /** What pools and templates clone, whether or not it exists. */
  sources(): Address[] {
    return this.throughTemplates().map(([source]) => source);
  }

  private throughTemplates(): [Address, User][] {
    const { templates, deployments } = this.holdings;
    return [
      ...templates.flatMap((template) => {
        const users = this.ofTemplate(template);
        return clones(template, users.length > 0 ? users : [asUser(template, "a template that no pool names")]);
      }),
      // A pool whose template was deleted by hand gets it back with a refresh.
      ...deployments.flatMap((deployment): [Address, User][] => {
        const golden = goldenOf(deployment);
        return golden ? [[golden, poolUser(deployment)]] : [];
      }),
    ];
  }

  private direct(): [Address, User][] {
    const { volumes, templates, vms, dataSources } = this.holdings;
    const present = new Set(templates.map(idOf));
    const hasTemplate = ({ metadata: { namespace, annotations } }: LiveObject) =>
      present.has(addressText({ namespace, name: annotations?.["cluster.x-k8s.io/cloned-from-name"] ?? "" }));
    const covered = new Set(vms.filter(hasTemplate).map(idOf));
    const from = (object: LiveObject, use: string): [Address, User][] => {
      const { source } = diskOf(object, object.metadata.namespace);
      return source ? [[source, asUser(object, use)]] : [];
    };
    return [
      // KubeVirt clones a VM's disk again if it is lost.
      ...vms.filter((vm) => !covered.has(idOf(vm))).flatMap((vm) => clones(vm, [asUser(vm, "a VM cloned from it")])),
      ...volumes
        .filter((volume) => digText(volume, "status", "phase") !== "Succeeded")
        .flatMap((volume) => from(volume, "a clone in flight")),
      ...dataSources.flatMap((source) => from(source, "a DataSource that points to it")),
    ];
  }
}

const clones = (object: LiveObject, users: User[]): [Address, User][] =>
  disksOf(object).flatMap(({ source }) => (source ? users.map((user): [Address, User] => [source, user]) : []));

/** Who needs a golden or a template. It judges by references alone, whoever made the objects. */
import type { Address, LiveObject } from "../../components/base/kubernetes/live-object";
import {
  addressText,
  type Found,
  idOf,
  recordedGolden,
  type Reference,
  stackOf,
  templatesOf,
} from "../../components/live/objects";
import type { LiveView } from "../../components/live/view";
import { diskOf } from "../../components/model/catalog/disk";
import { disksOf } from "../../components/model/substrate";
import { groupBy } from "../common/lists";
import { counted } from "../common/outcome";
import { templatesIn, vmsIn } from "./reads";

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

/** What makes Machines from templates. */
type Maker = Found<"MachineDeployment" | "MachineSet">;

const keyOf = (reference: Reference) => `${reference.kind} ${addressText(reference)}`;
const referenceTo = ({ kind, metadata }: LiveObject): Reference => ({ kind, ...metadata });
const workers = (set: Maker) => set.spec?.replicas ?? 0;

const poolUser = (deployment: Maker) =>
  asUser(
    deployment,
    workers(deployment) === 0 ? "a pool at zero" : `a pool of ${counted(workers(deployment), "worker")}`,
  );

/** The pools, and the MachineSets that they have left behind, by the templates that they name. */
function templateUses(view: LiveView): [Reference, User][] {
  const poolOf = new Map(view.pools.flatMap(({ deployment, sets }) => sets.map((set) => [set, deployment] as const)));
  const named = (set: Maker) => Object.values(templatesOf(set)).filter((reference) => reference !== undefined);
  const uses = (set: Maker, user: User) => named(set).map((reference): [Reference, User] => [reference, user]);
  return [
    ...view.all("MachineDeployment").flatMap((deployment) => uses(deployment, poolUser(deployment))),
    ...view.all("MachineSet").flatMap((set) => {
      const pool = poolOf.get(set);
      if (pool && named(pool).map(keyOf).join() === named(set).map(keyOf).join()) return [];
      const count = Math.max(workers(set), set.status?.replicas ?? 0);
      return uses(set, asUser(set, `an old MachineSet with ${counted(count, "worker")}`, ownerOf(pool ?? set)));
    }),
  ];
}

export class Users {
  private readonly byTemplate: Map<string, [Reference, User][]>;
  private readonly byGolden: Map<string, [Address, User][]>;
  private readonly templates: LiveObject[];

  /** @param gone Templates to take as removed, for a dry run. */
  constructor(
    private readonly view: LiveView,
    gone: ReadonlySet<LiveObject> = new Set(),
  ) {
    this.templates = templatesIn(view).filter((template) => !gone.has(template));
    this.byTemplate = groupBy(templateUses(view), ([reference]) => keyOf(reference));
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
    return [
      ...this.templates.flatMap((template) => {
        const users = this.ofTemplate(template);
        return clones(template, users.length > 0 ? users : [asUser(template, "a template that no pool names")]);
      }),
      // A pool whose template was deleted by hand gets it back with a refresh.
      ...this.view.all("MachineDeployment").flatMap((deployment): [Address, User][] => {
        const golden = recordedGolden(deployment);
        return golden ? [[golden, poolUser(deployment)]] : [];
      }),
    ];
  }

  private direct(): [Address, User][] {
    const { view, templates } = this;
    const vms = vmsIn(view);
    const present = new Set(templates.map(idOf));
    const hasTemplate = ({ metadata: { namespace, annotations } }: LiveObject) =>
      present.has(addressText({ namespace, name: annotations?.["cluster.x-k8s.io/cloned-from-name"] ?? "" }));
    const covered = new Set(vms.filter(hasTemplate).map(idOf));
    const from = (object: Found<"DataVolume" | "DataSource">, use: string): [Address, User][] => {
      const { source } = diskOf(object, object.metadata.namespace);
      return source ? [[source, asUser(object, use)]] : [];
    };
    return [
      // KubeVirt clones a VM's disk again if it is lost.
      ...vms.filter((vm) => !covered.has(idOf(vm))).flatMap((vm) => clones(vm, [asUser(vm, "a VM cloned from it")])),
      ...view
        .all("DataVolume")
        .filter((volume) => volume.status?.phase !== "Succeeded")
        .flatMap((volume) => from(volume, "a clone in flight")),
      ...view.all("DataSource").flatMap((source) => from(source, "a DataSource that points to it")),
    ];
  }
}

const clones = (object: LiveObject, users: User[]): [Address, User][] =>
  disksOf(object).flatMap(({ source }) => (source ? users.map((user): [Address, User] => [source, user]) : []));

/** The hazards that a preview would refuse. The old fleet's objects stand for those in state. */
import { isIgnored } from "../../components/base/checks/hazards";
import type { Problem } from "../../components/base/checks/problems";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import type { Fleet } from "../../components/model/fleet/load";
import type { Section } from "../../components/model/fleet/section";
import { machineDeployment } from "../../components/model/pool/deployment";
import { templateNames } from "../../components/model/pool/templates";
import { controlPlaneManifests, serviceManifests } from "../../components/model/tenant/manifests";
import type { Tenant } from "../../components/model/tenant/resolve";
import {
  bearsOnPool,
  broughtBy,
  goldenRefusal,
  located,
  type LocatedHazard,
  ofGolden,
  tenantRefusal,
} from "../../components/resources/hazard-verdict";
import { groupBy } from "../common/lists";
import type { Changes, PlanFinding, TenantChange } from "../plan/model";
import type { TenantPair } from "./pairs";
import { finding } from "./refusals";

/** An object that a change creates or updates, with the hazards that it is judged by. */
interface Judged {
  readonly subject: string;
  readonly hazards: readonly LocatedHazard[];
  readonly before?: Manifest;
  readonly after: Manifest;
}

const ownObjects = (tenant: Tenant) => [...controlPlaneManifests(tenant.controlPlane), ...serviceManifests(tenant)];

function judgedOwn(
  old: Tenant,
  next: Tenant,
  { tenant, objects }: TenantChange,
  all: readonly LocatedHazard[],
): Judged[] {
  const hazards = all.filter(({ pool }) => !pool);
  if (hazards.length === 0 || objects.length === 0) return [];
  const is = (kind: string, name: string) => (object: Manifest) =>
    object.kind === kind && object.metadata.name === name;
  const [was, now] = [ownObjects(old), ownObjects(next)];
  return objects.flatMap(({ kind, name }) => {
    const after = now.find(is(kind, name));
    return after ? [{ subject: `Tenant ${tenant}`, hazards, before: was.find(is(kind, name)), after }] : [];
  });
}

const judgedPools = ({ id, pools }: TenantPair, change: TenantChange, all: readonly LocatedHazard[]): Judged[] =>
  pools.flatMap(({ name, old, next }) => {
    const hazards = all.filter((hazard) => bearsOnPool(hazard, name));
    if (!next || hazards.length === 0 || !change.pools.some(({ pool }) => pool === name)) return [];
    // A pool that names its templates has run before.
    if (!old && next.settings.templateNames) return [];
    const [before, after] = [old, next].map((pool) => pool && machineDeployment(pool, templateNames(pool)));
    return [{ subject: `Pool ${name} of ${id}`, hazards, before, after: after! }];
  });

interface Refused {
  readonly subject: string;
  /** What the heading says of the subject. */
  readonly fate: string;
  readonly hazards: readonly LocatedHazard[];
}

function refusedIn(pair: TenantPair, change: TenantChange, hazards: readonly LocatedHazard[]): Refused[] {
  const { id, old, next } = pair;
  if (!next || hazards.length === 0 || change.action === "adopted") return [];
  if (!old) return [{ subject: `Tenant ${id}`, fate: "is new, and would not work", hazards }];
  const told = new Set<LocatedHazard>();
  const judged = [...judgedOwn(old.tenant, next.tenant, change, hazards), ...judgedPools(pair, change, hazards)];
  return judged.flatMap(({ subject, hazards: own, before, after }) => {
    const brought = broughtBy(own, before, after).filter((hazard) => !told.has(hazard));
    for (const hazard of brought) told.add(hazard);
    const fate = `would not work ${before ? "after this change" : "with what is new in it"}`;
    return brought.length > 0 ? [{ subject, fate, hazards: brought }] : [];
  });
}

/** One mistake in a class or in the platform is one error, however many tenants or pools it reaches. */
const joined = (refused: readonly Refused[]): string[] =>
  [...groupBy(refused, ({ fate, hazards }) => tenantRefusal(fate, hazards)).values()].map(([first, ...others]) => {
    const more = others.length > 0 ? `, nor would ${others.length} more` : "";
    return tenantRefusal(`${first.subject} ${first.fate}${more}`, first.hazards);
  });

/** @param named Makes a problem name its file as the user knows it. */
export function hazardRefusals(
  { platform, catalog, shared }: Fleet,
  pairs: readonly TenantPair[],
  changes: Changes,
  named: (problem: Problem) => Problem,
): PlanFinding[] {
  const within = (section: Section | undefined, hazards: Tenant["hazards"] = []) =>
    section ? located(hazards, (hazard) => named(section.locate(hazard))) : [];
  // The platform's section comes first, and the catalog's last.
  const ofPlatform = within(shared[0], platform.hazards);
  const ofCatalog = within(shared.at(-1), catalog?.hazards);

  const created = new Set(changes.goldens.flatMap(({ golden, action }) => (action === "created" ? [golden] : [])));
  const ofGoldens = (catalog?.goldens ?? []).flatMap(({ name, namespace }, index) => {
    const own = created.has(`${namespace}/${name}`) ? ofGolden(ofCatalog, index) : [];
    return own.length > 0 ? [goldenRefusal(name, own)] : [];
  });
  const changed = new Map(changes.tenants.map((change) => [change.tenant, change]));
  const ofTenants = pairs.flatMap((pair) => {
    const change = changed.get(pair.id);
    if (!change || !pair.next) return [];
    const { tenant, section } = pair.next;
    const inherited = ofPlatform.filter((hazard) => !isIgnored(tenant.controlPlane.cluster.ignoreRules, hazard));
    return refusedIn(pair, change, [...inherited, ...within(section, tenant.hazards)]);
  });
  return [...ofGoldens, ...joined(ofTenants)].map((message) => finding("error", "hazard", message));
}

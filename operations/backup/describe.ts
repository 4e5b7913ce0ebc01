/** Gathers what an archive holds besides the tenant's keys. */
import type * as z from "zod";
import { type Path, Report } from "../../components/base/checks/problems";
import { checkShape } from "../../components/base/checks/shape";
import { Spelt } from "../../components/base/checks/spelt";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { type Data, dig, isData, withoutUndefined } from "../../components/base/values/data";
import type { LiveCluster } from "../../components/live/cluster";
import { catalogSchema } from "../../components/model/catalog/schema";
import type { FleetTenant } from "../../components/model/fleet/load";
import { fleetTenantSchema } from "../../components/model/fleet/schema";
import type { Section } from "../../components/model/fleet/section";
import { platformSchema } from "../../components/model/platform/schema";
import { type TenantFacts, tenantFacts } from "../../components/model/tenant/change-rules";
import type { Draft } from "../change/draft";
import { stashesIn } from "../change/stack";
import { exportState, type SavedResource } from "../pulumi/state";
import { qualified } from "../shards/backend";
import type { Layout, Member } from "../shards/layout";
import { encryptionConfig, ownKey, saveObjects } from "./objects";
import type { Plane } from "./storage";
import type { Description } from "./write";

/** A stack's resources, decrypted, so that an archive needs no secrets provider. They stay in memory. */
export async function readResources({ target }: Layout, member?: Member): Promise<readonly SavedResource[]> {
  if (!member?.state) return [];
  return (await exportState(target, qualified(target, member.stack), { showSecrets: true })).resources;
}

/** Pulumi marks a secret with this key, beside its value as JSON. */
const secretMark = "4dabf18193072939515e22adb298388d";

const unwrapped = (value: unknown): unknown =>
  isData(value) && secretMark in value ? JSON.parse(value.plaintext as string) : value;

/** A tenant's Stashes, by their names within it. */
export function savedOf(resources: readonly SavedResource[], tenant: ClusterRef): Data {
  const start = `${tenantId(tenant)}/`;
  const own = [...stashesIn(resources)].filter(([name]) => name.startsWith(start));
  // Only the input of the facts follows the files. Their output is what they were at first.
  const facts = resources.find(({ urn }) => urn.endsWith(`:Stash::${start}facts`))?.outputs?.input;
  const stashes = own.map(([name, value]) => [name.slice(start.length), unwrapped(value)] as const);
  return { ...Object.fromEntries(stashes), ...(isData(facts) && { facts }) };
}

/** A part of a fleet as plain data. A value that YAML leaves open, such as `1.30`, is given as its field read it. */
function plain(section: Section, schema: z.ZodType): { written: Data; resolved: Data } {
  const resolved = checkShape(schema, section.value, new Report()) as Data;
  const convert = (value: unknown, path: Path): unknown => {
    if (value instanceof Spelt) return dig(resolved, ...path) ?? value.text;
    if (Array.isArray(value)) return value.map((item, index) => convert(item, [...path, index]));
    if (!isData(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, convert(inner, [...path, key])]));
  };
  return { written: convert(section.value, []) as Data, resolved };
}

export const plainEntry = (section: Section): Data => plain(section, fleetTenantSchema).written;

/** The platform and the catalog, which are the same in every archive of a fleet. */
export function sharedParts(draft: Draft): Pick<Description["fleet"], "platform" | "catalog"> {
  const [platform, catalog] = [draft.find("platform"), draft.find("catalog")];
  return {
    // An archive holds no classes, since its entry is written out.
    platform: platform && withoutUndefined({ ...plain(platform, platformSchema).written, defaultClass: undefined }),
    catalog: catalog && plain(catalog, catalogSchema).written,
  };
}

export interface Subject {
  readonly entry: FleetTenant;
  readonly shared: ReturnType<typeof sharedParts>;
  readonly saved: Data;
  readonly plane?: Plane;
}

export async function describeTenant(
  live: LiveCluster,
  { entry, shared, saved, plane }: Subject,
): Promise<Description> {
  const { controlPlane } = entry.tenant;
  const { name, namespace } = controlPlane.cluster;
  const { version, fixed, generations, encryption } =
    (saved.facts as TenantFacts | undefined) ?? tenantFacts(controlPlane);
  const { written, resolved } = plain(entry.section, fleetTenantSchema);
  return {
    tenant: { name, namespace },
    running: {
      version: plane?.spec?.kubernetes.version ?? version,
      network: { pods: fixed["network.pods"]!, services: fixed["network.services"]! },
      tokens: {
        bootstrapGeneration: generations["tokens.bootstrapGeneration"]!,
        talosGeneration: generations["tokens.talosGeneration"]!,
      },
      encryption: encryption ? ownKey(controlPlane.cluster) : encryptionConfig(controlPlane),
    },
    fleet: { entry: written, ...shared },
    resolved: { ...resolved, version: controlPlane.cluster.version },
    saved,
    objects: await saveObjects(live, controlPlane),
  };
}

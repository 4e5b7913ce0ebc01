/** The versions and goldens that tenants use, by their files or as they run. */
import { date as dateRule } from "../../components/base/checks/fields";
import { keys, tenantId } from "../../components/base/kubernetes/names";
import { minorOf } from "../../components/base/values/version";
import { addressText, builtFromOf, idOf } from "../../components/live/objects";
import type { LiveTenant } from "../../components/live/tenant";
import type { LiveView } from "../../components/live/view";
import type { Golden } from "../../components/model/catalog/resolve";
import { type EndDateSettings, type Product, supportEnd } from "../../components/model/platform/end-dates";
import type { DatedGolden, Lifespans } from "../../components/model/tenant/lifespans";
import type { Use } from "./model";

const remedies = {
  kubernetes: "Raise `version`, one minor at a time.",
  talos: "Move the pools to a newer Talos.",
  golden: "Move its pools to another golden, and then take it out of the catalog.",
};

function versionUses(
  settings: EndDateSettings,
  tenant: string,
  kind: Product,
  versions: readonly (string | undefined)[],
) {
  const minors = new Set(versions.flatMap((version) => (version ? minorOf(version) : [])));
  const common = { kind, tenant, warnDays: settings.warnDays, remedy: remedies[kind] };
  return [...minors].map((name): Use => ({ ...common, name, ...supportEnd(settings, kind, name) }));
}

/** A date on a live golden is an annotation, which may hold anything. */
const goldenUse = ({ warnDays }: EndDateSettings, name: string, date: string | undefined, tenant?: string): Use[] =>
  date && !dateRule(date) ? [{ kind: "golden", name, date, tenant, warnDays, remedy: remedies.golden }] : [];

export const catalogUses = (settings: EndDateSettings, goldens: readonly DatedGolden[]): Use[] =>
  goldens.flatMap((golden) => goldenUse(settings, addressText(golden), golden.deprecatedAfter));

export function declaredUses({ tenant, settings, kubernetes, talos, goldens }: Lifespans): Use[] {
  const id = tenantId(tenant);
  return [
    ...versionUses(settings, id, "kubernetes", kubernetes),
    ...versionUses(settings, id, "talos", talos),
    ...catalogUses(settings, goldens).map((use) => ({ ...use, tenant: id })),
  ];
}

/** @param declared The files' goldens. Their dates count, since a catalog that is not managed writes none. */
export function liveUses(
  settings: EndDateSettings,
  view: LiveView,
  { ref, controlPlane, pools }: LiveTenant,
  declared: readonly Golden[],
): Use[] {
  const id = tenantId(ref);
  const kubelets = pools.map(({ deployment }) => deployment.spec?.template?.spec?.version);
  const talos = pools.map(({ deployment }) => builtFromOf(deployment)["talos.version"]);
  const goldens = pools.flatMap(({ golden }) => {
    if (!golden) return [];
    const name = addressText(golden);
    const date =
      declared.find((each) => addressText(each) === name)?.deprecatedAfter ??
      view.find("DataVolume", golden)?.metadata.annotations?.[keys.deprecatedAfter];
    return goldenUse(settings, name, date, id);
  });
  const running = controlPlane?.status?.version || controlPlane?.spec?.version;
  return [
    ...versionUses(settings, id, "kubernetes", [running, ...kubelets]),
    ...versionUses(settings, id, "talos", talos),
    ...goldens,
  ];
}

/** Every live golden that has a date, used or not. */
export const liveCatalogUses = (settings: EndDateSettings, view: LiveView, declared: readonly Golden[]): Use[] => [
  ...catalogUses(settings, declared),
  ...view
    .all("DataVolume")
    .filter((volume) => !declared.some((golden) => golden.deprecatedAfter && addressText(golden) === idOf(volume)))
    .flatMap((volume) => goldenUse(settings, idOf(volume), volume.metadata.annotations?.[keys.deprecatedAfter])),
];

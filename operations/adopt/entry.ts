/** Turns a release's values into a tenant of a fleet. */
import { formatPath, type Path, Report } from "../../components/base/checks/problems";
import { checkShape } from "../../components/base/checks/shape";
import { canonicalJson } from "../../components/base/values/canonical";
import {
  type Data,
  dig,
  digList,
  digText,
  isData,
  unlessEmpty,
  withoutUndefined,
} from "../../components/base/values/data";
import { minorOf } from "../../components/base/values/version";
import { ingressRole } from "../../components/model/addons/values";
import type { OidcSettings } from "../../components/model/control-plane/oidc/schema";
import { isPlatformValue } from "../../components/model/fleet/pasted-release";
import { fleetTenantSchema } from "../../components/model/fleet/schema";
import type { Platform } from "../../components/model/platform/resolve";
import { isEmpty } from "./differences";
import type { Notes } from "./notes";
import type { Running } from "./running";

/** The keys that Cozystack's chart reads. Tenants write the values, so no key that only talos-fleet acts on is copied. */
const chartKeys = new Set([
  ...["version", "host", "storageClass", "talos", "controlPlane", "oidc", "images"],
  ...["nodeHealthCheck", "maxNodeProvisionTime", "nodeGroups", "addons"],
]);
const chartImages = new Set(["kubectl", "talosCsrSigner", "waitForKubeconfig"]);
const ownPoolKeys = ["stamp", "templateNames", "defaultsGeneration", "version", "substrate"];

const entriesOf = (value: unknown) => Object.entries(isData(value) ? value : {});

const remove = (data: Data, path: Path) => delete (dig(data, ...path.slice(0, -1)) as Data)[path.at(-1)!];

function dropUnknown(entry: Data, notes: Notes): void {
  const report = new Report();
  checkShape(fleetTenantSchema, entry, report);
  const unknown: Path[] = [
    ...report.findings.filter(({ rule }) => rule === "unknown-key").map(({ path }) => path),
    ...entriesOf(entry.images).flatMap(([key]) => (chartImages.has(key) ? [] : [["images", key]])),
    ...entriesOf(entry.nodeGroups).flatMap(([name]) => ownPoolKeys.map((key) => ["nodeGroups", name, key])),
  ];
  for (const path of unknown) {
    if (dig(entry, ...path) === undefined) continue;
    if (!isEmpty(dig(entry, ...path))) notes.warning(`The value ${formatPath(path)} has no meaning here.`);
    remove(entry, path);
  }
}

/** Takes out what only repeats a default. A pool keeps every value that it states. */
function dropDefaults(entry: Data): void {
  const meaning = () => {
    const report = new Report();
    return canonicalJson([checkShape(fleetTenantSchema, entry, report), report.findings]);
  };
  const whole = meaning();
  const visit = (data: Data, inPools: boolean) => {
    for (const [key, value] of Object.entries(data)) {
      const stays = inPools ? !isEmpty(value) : data === entry && ["version", "nodeGroups"].includes(key);
      data[key] = stays ? value : undefined;
      if (!stays && meaning() === whole) continue;
      data[key] = value;
      if (isData(value) && key !== "valuesOverride") visit(value, inPools || key === "nodeGroups");
    }
  };
  visit(entry, false);
}

function poolsOf(values: Data): Data {
  const groups = entriesOf(values.nodeGroups).flatMap(([name, group]) => {
    if (!isData(group)) return [];
    // Cozystack renamed this key, and older releases still have it.
    const { ephemeralStorage, ...rest } = group;
    return [[name, rest.diskSize ? group : { ...rest, diskSize: ephemeralStorage }] as const];
  });
  return groups.length > 0 ? Object.fromEntries(groups) : { md0: { roles: [ingressRole] } };
}

/** What Cozystack sets per namespace, where the fleet's platform says something else. */
function overrides(values: Data, { controlPlane, name }: Running, platform: Platform): Data {
  const ingress = controlPlane?.spec?.network?.ingress;
  const host = ingress?.hostname.replace(/:\d+$/, "");
  const live = {
    dataStore: controlPlane?.spec?.dataStoreName,
    host: host?.startsWith(`${name}.`) ? host.slice(name.length + 1) : digText(values, "_namespace", "host"),
    ingressClass: ingress?.className ?? "",
    monitoringNamespace: digText(values, "_namespace", "monitoring") ?? platform.monitoringNamespace,
  };
  const differing = Object.entries(live).filter(
    ([key, value]) => value !== undefined && value !== (platform[key as keyof typeof live] ?? ""),
  );
  return {
    host: host?.startsWith(`${name}.`) ? undefined : host,
    platform: unlessEmpty(Object.fromEntries(differing)),
  };
}

/** The live objects win over the values wherever a difference would upgrade, move or roll something. */
export function tenantEntry(values: Data, running: Running, platform: Platform, notes: Notes): Data {
  for (const [key, value] of Object.entries(values)) {
    if (chartKeys.has(key) || isPlatformValue(key) || isEmpty(value)) continue;
    notes.warning(`The value ${formatPath([key])} has no meaning here.`);
  }
  const patch = running.controlPlane?.spec?.version ?? "";
  const network = running.cluster?.spec?.clusterNetwork;
  const entry = withoutUndefined<Data>({
    name: running.name,
    namespace: running.namespace,
    version: patch,
    ...Object.fromEntries(Object.entries(values).filter(([key]) => chartKeys.has(key))),
    ...overrides(values, running, platform),
    network: { pods: network?.pods?.cidrBlocks[0], services: network?.services?.cidrBlocks[0] },
    nodeGroups: poolsOf(values),
  });
  entry.version = platform.versions.get(minorOf(patch)) === patch ? minorOf(patch) : patch;
  dropUnknown(entry, notes);
  for (const { name, version, onKubeadm } of running.pools) {
    const pool = dig(entry, "nodeGroups", name);
    if (isData(pool) && !onKubeadm && version !== patch) pool.version = version;
  }
  dropDefaults(entry);
  const overridden = entriesOf(entry.addons).filter(([, addon]) => !isEmpty(dig(addon, "valuesOverride")));
  if (overridden.length > 0) {
    notes.changes.push(
      `The valuesOverride of ${overridden.map(([name]) => formatPath([name])).join(", ")} is copied into the fleet as ` +
        "it is. Look for credentials in it before you commit the file.",
    );
  }
  return withoutUndefined(entry);
}

/**
 * Everyone who may still have one of Cozystack's bindings. It leaves them behind when OIDC is turned off, and cannot
 * change the role of one, so a user has the role that they were added with.
 * @param history The values of each revision, from the oldest.
 */
export function boundUsers(history: readonly Data[]): OidcSettings["users"] {
  const roles = new Map<string, "admin" | "view">();
  let bound = new Set<string>();
  for (const values of history.filter((each) => (digText(each, "oidc", "mode") ?? "None") !== "None")) {
    const users = digList(values, "oidc", "users").filter((user) => digText(user, "email"));
    for (const user of users) {
      const email = digText(user, "email")!;
      if (!bound.has(email)) roles.set(email, digText(user, "role") === "admin" ? "admin" : "view");
    }
    bound = new Set(users.map((user) => digText(user, "email")!));
  }
  return [...roles].map(([email, role]) => ({ email, role }));
}

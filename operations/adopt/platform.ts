/** Compares the fleet's platform with the one that a release was made on. */
import { load } from "js-yaml";
import { kinds } from "../../components/base/kubernetes/kinds";
import {
  type Data,
  dig,
  digList,
  digText,
  isData,
  unlessEmpty,
  withoutUndefined,
} from "../../components/base/values/data";
import type { LiveCluster } from "../../components/live/cluster";
import type { Draft } from "../change/draft";
import { differences } from "./differences";
import type { Notes } from "./notes";
import type { Running } from "./running";

/** The classes that the tenant is offered today. `kubevirt` is an alias. */
async function offeredClasses(live: LiveCluster, { name, namespace }: Running): Promise<string[]> {
  const csi = await live.get(kinds.HelmRelease, { namespace, name: `${name}-csi` });
  const classes = csi?.spec?.values?.storageClasses;
  return Object.keys(isData(classes) ? classes : {})
    .filter((offered) => offered !== "kubevirt")
    .sort();
}

function sharedSettings(values: Data) {
  const setting = (...path: string[]) => dig(values, "_cluster", ...path);
  const ratio = (resource: string) => Number(setting(`${resource}-allocation-ratio`)) || undefined;
  const spread = digText(setting("scheduling", "globalAppTopologySpreadConstraints"))?.trim();
  const rootHost = digText(setting("root-host"));
  return withoutUndefined({
    clusterDomain: digText(setting("cluster-domain")) || undefined,
    oidc: String(setting("oidc-enabled")) === "true" && rootHost ? { rootHost } : undefined,
    allocationRatios: unlessEmpty(
      withoutUndefined({ cpu: ratio("cpu"), memory: ratio("memory"), ephemeralStorage: ratio("ephemeral-storage") }),
    ),
    topologySpreadConstraints: spread ? unlessEmpty(digList(load(spread), "topologySpreadConstraints")) : undefined,
  });
}

async function addInstanceTypes(live: LiveCluster, draft: Draft, values: Data): Promise<void> {
  const known = draft.fleet.platform.instanceTypes;
  const groups = isData(values.nodeGroups) ? Object.values(values.nodeGroups) : [];
  for (const name of new Set(groups.map((group) => digText(group, "instanceType")))) {
    const found = name && !known.has(name) && (await live.get(kinds.VirtualMachineClusterInstancetype, { name }));
    if (!found) continue;
    const size = { cpu: found.spec?.cpu.guest, memory: found.spec?.memory.guest };
    draft.set("platform", ["instanceTypes", name], size);
  }
}

/**
 * Writes the platform if the fleet has none. One that exists gains only what cannot change its other tenants: instance
 * types that it lacks, and the OIDC host.
 */
export async function settlePlatform(live: LiveCluster, draft: Draft, running: Running, values: Data, notes: Notes) {
  const shared = { ...sharedSettings(values), storageClasses: unlessEmpty(await offeredClasses(live, running)) };
  if (!draft.find("platform") && draft.fleet.tenants.length === 0) {
    const own = (key: string) => digText(values, "_namespace", key) || undefined;
    const perNamespace = {
      dataStore: own("etcd"),
      host: own("host"),
      ingressClass: own("ingress"),
      monitoringNamespace: own("monitoring"),
    };
    draft.add("platform", { platform: { profile: "cozystack", ...perNamespace, ...shared } });
  } else if (!draft.find("platform")) draft.add("platform", { platform: { profile: "cozystack" } });
  if (shared.oidc && !draft.fleet.platform.oidc) draft.set("platform", ["oidc"], shared.oidc);
  await addInstanceTypes(live, draft, values);

  const { platform } = draft.fleet;
  if (platform.profile.name !== "cozystack") {
    notes.error(
      `platform.profile is ${platform.profile.name}, but this is Cozystack's tenant. Use a stack with the cozystack profile.`,
    );
  }
  const offered =
    platform.storageClasses.length > 0 ? platform.storageClasses : [platform.profile.defaults.storageClass];
  const lost = shared.storageClasses?.filter((name) => !offered.includes(name)) ?? [];
  if (lost.length > 0) {
    notes.error(`The tenant would lose its StorageClass ${lost.join(", ")}. Add that to platform.storageClasses.`);
  }
  const theirs = {
    ...sharedSettings(values),
    allocationRatios: { ...platform.allocationRatios, ...shared.allocationRatios },
  };
  for (const [key, value] of Object.entries(theirs)) {
    if (differences(value, dig(platform, key)).length === 0) continue;
    notes.warning(
      `The release was made with platform.${key}: ${JSON.stringify(value)}, and the fleet's applies from now on.`,
    );
  }
}

// What Kamaji 26.3.6-edge refuses in a TenantControlPlane: its webhook's handlers, and the rules of its CRD.
import { isIP } from "node:net";
import type { TenantControlPlane } from "./kamaji";

const NEWEST_MINOR = 35;
/** Kamaji gives DNS the tenth address of the Service range, and its CRD wants that inside the range. */
const LONGEST_SERVICE_PREFIX = 28;

const SERVICE_NAME = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/;
const HOST_NAME = /^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;

function versionRefusal(wanted: string, current = wanted): string | undefined {
  if (!/^v\d+\.\d+\.\d+([-+].+)?$/.test(wanted)) return `${wanted} is not a semantic version`;
  const minorOf = (version: string) => Number(version.split(".")[1]);
  const step = minorOf(wanted) - minorOf(current);
  if (minorOf(wanted) > NEWEST_MINOR) return `${wanted} is not supported: the newest minor is v1.${NEWEST_MINOR}`;
  if (step < 0) return `Cannot go down from ${current} to ${wanted}`;
  return step > 1 ? `Cannot skip a minor version between ${current} and ${wanted}` : undefined;
}

/** The provider admits what Kamaji does not, so a refusal shows only in a condition of the KamajiControlPlane. */
export function planeRefusal(
  { metadata, spec }: TenantControlPlane,
  current: TenantControlPlane | undefined,
  dataStores: readonly string[],
): string | undefined {
  const { certSANs = [], serviceCidr = "" } = spec.networkProfile;
  if (!SERVICE_NAME.test(metadata.name)) return `The name ${metadata.name} cannot be a Service's`;
  const badName = certSANs.find((name) => !isIP(name) && !(HOST_NAME.test(name) && name.length <= 253));
  if (badName !== undefined) return `The certificate name ${badName} is neither a host nor an address`;
  if (!dataStores.includes(spec.dataStore)) return `There is no DataStore ${spec.dataStore}`;
  if (!current && Number(serviceCidr.split("/")[1]) > LONGEST_SERVICE_PREFIX) {
    return `The Service range ${serviceCidr} has no room for the address of DNS`;
  }
  // The provider leaves these alone where it is given none.
  const changed = (["dataStoreSchema", "dataStoreUsername"] as const).find(
    (field) => current?.spec[field] && spec[field] && current.spec[field] !== spec[field],
  );
  if (changed) return `The ${changed} cannot be changed`;
  return versionRefusal(spec.kubernetes.version, current?.spec.kubernetes.version);
}

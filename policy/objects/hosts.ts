import ipaddr from "ipaddr.js";

/** In lower case, with no port and no final dot. */
export const bareHost = (host: string): string =>
  ipaddr.IPv6.isValid(host) ? host : host.toLowerCase().replace(/\.?(:\d+)?$/, "");

/** Names that the public DNS never answers for. */
const privateNames = [
  /^[^.]*$/,
  /\.(local|localhost|internal|lan|corp|home|home\.arpa|test|invalid|example|svc)$/,
  // A Service under any cluster domain.
  /^([^.]+\.){2,3}svc\./,
  // No top-level domain has a hyphen, so this is a namespace, as in `service.my-namespace`.
  /\.(?!xn--)[^.-]*-[^.]*$/,
];

const privateRanges = ["private", "loopback", "linkLocal", "uniqueLocal", "carrierGradeNat", "unspecified"];

/**
 * @param host A bare host.
 * @param allowed Hosts, each perhaps starting with `*.`. Their ports are ignored.
 */
export function isPublic(host: string, allowed: readonly string[]): boolean {
  const covers = (pattern: string) => (pattern.startsWith("*.") ? host.endsWith(pattern.slice(1)) : host === pattern);
  if (allowed.map(bareHost).some(covers)) return false;
  const address = host.replace(/^\[|\]$/g, "");
  if (/[.:]/.test(address) && ipaddr.isValid(address)) return !privateRanges.includes(ipaddr.process(address).range());
  return !privateNames.some((pattern) => pattern.test(host));
}

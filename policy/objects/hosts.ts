import { isValid, process as parseAddress } from "ipaddr.js";

const withoutPort = (host: string) => host.toLowerCase().replace(/\.?(:\d+)?$/, "");

/** Endings that the public DNS never answers for. A last label with a hyphen is a namespace, as in `service.my-ns`. */
const privateName =
  /^[^.]*$|\.svc(\.|$)|\.(local|localhost|internal|lan|corp|home|home\.arpa|test|invalid|example)$|\.(?!xn--)[^.]*-[^.]*$/;

const privateRanges = ["private", "loopback", "linkLocal", "uniqueLocal", "carrierGradeNat", "unspecified"];

/** @param allowed Hosts, each perhaps starting with `*.`. Ports are ignored on both sides. */
export function isPublic(hostAndPort: string, allowed: readonly string[]): boolean {
  const host = withoutPort(hostAndPort);
  const covers = (pattern: string) => (pattern.startsWith("*.") ? host.endsWith(pattern.slice(1)) : host === pattern);
  if (allowed.map(withoutPort).some(covers)) return false;
  const address = host.replace(/^\[|\]$/g, "");
  return /[.:]/.test(address) && isValid(address)
    ? !privateRanges.includes(parseAddress(address).range())
    : !privateName.test(host);
}

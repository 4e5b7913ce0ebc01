/** The address sets that the in-cluster IPAM provider reads: one address, `first-last`, or a CIDR. */
import ipaddr from "ipaddr.js";
import { isIPv4Range } from "../../../base/values/network";

/** The first and the last address, as numbers. */
export type Span = readonly [number, number];

export const isIPv4 = (text: string): boolean => ipaddr.IPv4.isValidFourPartDecimal(text);

const toNumber = ({ octets }: ipaddr.IPv4) => octets.reduce((sum, octet) => sum * 256 + octet, 0);

export function addressSpan(text: string): Span | undefined {
  if (isIPv4Range(text)) {
    return [toNumber(ipaddr.IPv4.networkAddressFromCIDR(text)), toNumber(ipaddr.IPv4.broadcastAddressFromCIDR(text))];
  }
  const ends = text.split("-");
  if (ends.length > 2 || !ends.every(isIPv4)) return undefined;
  const [first, last = first] = ends.map((end) => toNumber(ipaddr.IPv4.parse(end)));
  return first! <= last! ? [first!, last!] : undefined;
}

export const overlap = (a: Span, b: Span): boolean => a[0] <= b[1] && b[0] <= a[1];

export const within = (inner: Span, outer: Span): boolean => outer[0] <= inner[0] && inner[1] <= outer[1];

/** An address that is in several spans counts once. */
export function countAddresses(spans: readonly Span[]): number {
  let count = 0;
  let next = 0;
  for (const [first, last] of spans.toSorted((a, b) => a[0] - b[0])) {
    count += Math.max(0, last + 1 - Math.max(first, next));
    next = Math.max(next, last + 1);
  }
  return count;
}

import ipaddr from "ipaddr.js";
import { remembered } from "./remembered";

const parseRange = remembered((range) => ipaddr.IPv4.parseCIDR(range));
const firstOf = remembered((range) => ipaddr.IPv4.networkAddressFromCIDR(range));

export const isAddress = (text: string): boolean =>
  ipaddr.IPv4.isValidFourPartDecimal(text) || (ipaddr.IPv6.isValid(text) && !text.includes("%"));

export const isIPv4Range = (text: string): boolean =>
  ipaddr.IPv4.isValidCIDRFourPartDecimal(text) && !/\/0\d/.test(text);

/** The range with its host bits cleared. */
export function networkOf(range: string): string {
  return `${firstOf(range).toString()}/${prefixLength(range)}`;
}

export const prefixLength = (range: string): number => parseRange(range)[1];

export function rangeContains(range: string, address: string): boolean {
  return ipaddr.IPv4.isValidFourPartDecimal(address) && ipaddr.IPv4.parse(address).match(parseRange(range));
}

export function rangesOverlap(a: string, b: string): boolean {
  return firstOf(b).match(parseRange(a)) || firstOf(a).match(parseRange(b));
}

/** The tenth address of a service range, which Talos hands to every kubelet as the cluster's DNS server. */
export function dnsAddressOf(serviceRange: string): string {
  const [a, b, c, d] = ipaddr.IPv4.networkAddressFromCIDR(serviceRange).octets;
  return `${a}.${b}.${c}.${d! + 10}`;
}

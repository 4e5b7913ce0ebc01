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

/** Who last claimed each address of one network. */
export class Holdings {
  /** In order, and with no address in two of them. */
  private readonly parts: { span: Span; holder: string }[] = [];

  /** The place of the first part that does not end before an address. */
  private placeOf(address: number): number {
    let [low, high] = [0, this.parts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.parts[middle]!.span[1] < address) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** One of those who hold any of these addresses. */
  holderOf(span: Span): string | undefined {
    const part = this.parts[this.placeOf(span[0])];
    return part && overlap(part.span, span) ? part.holder : undefined;
  }

  give(span: Span, holder: string): void {
    const from = this.placeOf(span[0]);
    let to = from;
    while (to < this.parts.length && overlap(this.parts[to]!.span, span)) to++;
    const parts = [{ span, holder }];
    if (to > from) {
      const [first, last] = [this.parts[from]!, this.parts[to - 1]!];
      if (first.span[0] < span[0]) parts.unshift({ ...first, span: [first.span[0], span[0] - 1] });
      if (last.span[1] > span[1]) parts.push({ ...last, span: [span[1] + 1, last.span[1]] });
    }
    this.parts.splice(from, to - from, ...parts);
  }
}

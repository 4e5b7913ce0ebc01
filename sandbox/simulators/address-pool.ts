// The in-cluster IPAM provider, as far as it decides how many Proxmox VMs can have an address.

export interface AddressPool {
  /** Single addresses, ranges and CIDRs. */
  addresses: string[];
  gateway?: string;
  prefix?: number;
}

type Span = [first: number, last: number];

const numberOf = (address: string) => address.split(".").reduce((total, part) => total * 256 + Number(part), 0);

function spanOf(text: string): Span {
  const [address = "", prefix] = text.split("/");
  const [from = "", to = from] = address.split("-");
  if (prefix === undefined) return [numberOf(from), numberOf(to)];
  const size = 2 ** (32 - Number(prefix));
  const first = numberOf(from) - (numberOf(from) % size);
  return [first, first + size - 1];
}

/** The gateway, and the first and last address of the network, are never handed out. */
export function usableAddresses({ addresses, gateway, prefix = 24 }: AddressPool): number {
  const spans = addresses.map(spanOf).sort(([one], [other]) => one - other);
  let count = 0;
  let next = 0;
  for (const [first, last] of spans) {
    count += Math.max(0, last - Math.max(first, next) + 1);
    next = Math.max(next, last + 1);
  }
  const reserved = new Set(gateway ? [numberOf(gateway), ...spanOf(`${gateway}/${prefix}`)] : []);
  return count - [...reserved].filter((it) => spans.some(([first, last]) => first <= it && it <= last)).length;
}

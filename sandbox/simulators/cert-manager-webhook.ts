// What the webhook of cert-manager v1.20 refuses in a Certificate, among the fields that the sandbox reads.
import { isIP } from "node:net";
import type { KeyAlgorithm } from "../certificates";

export interface CertificateSpec {
  secretName: string;
  issuerRef: { name: string; kind?: string };
  commonName?: string;
  dnsNames?: string[];
  ipAddresses?: string[];
  isCA?: boolean;
  duration?: string;
  renewBefore?: string;
  usages?: string[];
  privateKey?: { algorithm?: KeyAlgorithm; rotationPolicy?: string };
}

export const hostsOf = ({ dnsNames = [], ipAddresses = [] }: CertificateSpec): string[] => [
  ...dnsNames,
  ...ipAddresses,
];

function secondsOf(duration: string): number {
  const units: Record<string, number> = { h: 3600, m: 60, s: 1 };
  const parts = [...duration.matchAll(/([\d.]+)([hms])/g)];
  return parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (units[unit] ?? 0), 0);
}

export const lifetimeSeconds = ({ duration = "2160h" }: CertificateSpec): number => secondsOf(duration);

export function certificateRefusal(spec: CertificateSpec): string | undefined {
  const { commonName = "", ipAddresses = [], renewBefore, issuerRef } = spec;
  if (!["Issuer", "ClusterIssuer"].includes(issuerRef.kind ?? "Issuer")) return "issuerRef.kind is no kind of issuer";
  if (!commonName && hostsOf(spec).length === 0) return "It needs a commonName, a DNS name or an address";
  if (commonName.length > 64) return "commonName is longer than 64 characters";
  const badAddress = ipAddresses.find((address) => !isIP(address));
  if (badAddress !== undefined) return `${badAddress} is not an IP address`;
  if (lifetimeSeconds(spec) < 3600) return "duration is under an hour";
  if (renewBefore === undefined) return undefined;
  if (secondsOf(renewBefore) < 300) return "renewBefore is under five minutes";
  return secondsOf(renewBefore) < lifetimeSeconds(spec) ? undefined : "renewBefore is not shorter than duration";
}

// The two trust chains that a Talos worker must pass before it has a Node.
import { X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import { loadAll } from "js-yaml";
import { ApiError, Client } from "../kube/client";
import { fromBase64 } from "../kube/objects";
import { addressOf, type Service } from "./load-balancer";
import type { Signer } from "./signer";

export interface MachineConfig {
  machine?: {
    token?: string;
    ca?: { crt?: string };
    kubelet?: { image?: string; extraConfig?: { registerWithTaints?: object[] } };
    nodeLabels?: Record<string, string>;
    /** The sandbox boots no disk, so the installer's tag stands for the version of Talos. */
    install?: { image?: string };
    network?: { extraHostEntries?: { ip: string; aliases: string[] }[] };
  };
  cluster?: { token?: string; ca?: { crt?: string }; controlPlane?: { endpoint?: string } };
}

const SIGNER_PORT = 50001;

/** The only group whose certificate requests Kamaji has approved. */
const BOOTSTRAP_GROUP = "system:bootstrappers:kubeadm:default-node-token";

export function parseMachineConfig(text: string): MachineConfig {
  return (loadAll(text) as (MachineConfig | null)[]).find((document) => document?.machine) ?? {};
}

/** Talos keeps the endpoint's name, beside the addresses that it resolves to, only from v1.12.3. */
function dialsByName(installer = ""): boolean {
  const [, minor, patch, early] = /:v1\.(\d+)\.(\d+)(-alpha\.0)?[^/]*$/.exec(installer) ?? [];
  if (minor === "13" && patch === "0" && early) return false;
  return Number(minor) > 12 || (minor === "12" && Number(patch) >= 3);
}

/** Why this worker would not get its certificate from the signer behind the control plane's Service, if so. */
export function signerRefusal(
  { machine, cluster }: MachineConfig,
  signer: Signer | undefined,
  service: Service | undefined,
): string | undefined {
  const host = URL.parse(cluster?.controlPlane?.endpoint ?? "")?.hostname ?? "";
  const entry = machine?.network?.extraHostEntries?.find(({ aliases }) => aliases.includes(host));
  const address = isIP(host) ? host : entry?.ip;
  if (!address) return "The control plane's endpoint is neither an address nor in extraHostEntries";
  if (!service || address !== addressOf(service)) return `Nothing answers at ${address}`;
  const { ports = [] } = service.spec as { ports?: { port: number }[] };
  if (!ports.some(({ port }) => port === SIGNER_PORT)) return `The control plane's Service has no port ${SIGNER_PORT}`;
  if (!signer) return "The control plane has no Talos signer";

  const trusted = fromBase64(machine?.ca?.crt);
  if (!sameKey(trusted, signer.ca)) return "machine.ca is not the Talos signer's CA";
  const served = new X509Certificate(signer.certificate);
  if (!served.verify(new X509Certificate(trusted).publicKey))
    return "The Talos signer's certificate is not from machine.ca";
  if (Date.parse(served.validTo) < Date.now()) return "The Talos signer's certificate has expired";
  const byName = dialsByName(machine?.install?.image);
  if (!served.checkIP(address) && !(byName && served.checkHost(host, { subject: "never" }))) {
    return `The Talos signer's certificate is not valid for ${byName ? host : address}`;
  }
  return machine?.token === signer.token ? undefined : "The Talos signer refused machine.token";
}

/** Logs in to the real API server with the worker's token, trusting only the worker's CA, and says why that failed. */
export async function apiRefusal(config: MachineConfig, server: string, liveCa: string): Promise<string | undefined> {
  const ca = fromBase64(config.cluster?.ca?.crt);
  if (!sameKey(ca, liveCa)) return "cluster.ca is not the API server's CA";
  const client = new Client({ server, ca, token: config.cluster?.token });
  try {
    const path = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
    const review = await client.call<{ status: { userInfo: { groups?: string[] } } }>("POST", path, {});
    return review.status.userInfo.groups?.includes(BOOTSTRAP_GROUP)
      ? undefined
      : `cluster.token is not in ${BOOTSTRAP_GROUP}`;
  } catch (error) {
    return error instanceof ApiError
      ? `The API server refused cluster.token (${error.code})`
      : "The API server does not answer";
  } finally {
    client.close();
  }
}

/** A CA that was issued again with its old key is still the same authority. */
function sameKey(one: string, other: string): boolean {
  try {
    return new X509Certificate(one).publicKey.equals(new X509Certificate(other).publicKey);
  } catch {
    return false;
  }
}

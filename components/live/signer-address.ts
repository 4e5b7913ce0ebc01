/**
 * Talos before v1.12.3 resolves the control plane's name and dials the signer by address, so the signer's certificate
 * must list that address. It exists only once the control plane runs, and the signer reads its certificate once.
 */
import type { Labels } from "../base/kubernetes/common";
import { type KamajiKind, kinds } from "../base/kubernetes/kinds";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { keys, secretNames, tenantId } from "../base/kubernetes/names";
import { formatDuration } from "../base/values/duration";
import { minorsAhead, parseVersion } from "../base/values/version";
import { type LiveCluster, poll } from "./cluster";
import { ClusterError } from "./errors";
import { conditionOf, type Found } from "./objects";

export const firstTalosToDialByName = "v1.12.3";

export function dialsByAddress(talosVersion: string): boolean {
  const ahead = minorsAhead(talosVersion, firstTalosToDialByName);
  if (ahead === 0) return (parseVersion(talosVersion)?.patch ?? 0) < 3;
  // This one pre-release was cut before the change.
  return ahead < 0 || talosVersion === "v1.13.0-alpha.0";
}

export const signerCertificateOf = (live: LiveCluster, { namespace, name }: ClusterRef) =>
  live.get(kinds.Certificate, { namespace, name: secretNames({ name }).signer });

export const listedAddresses = (certificate: Found<"Certificate"> | undefined): string[] => [
  ...(certificate?.spec?.ipAddresses ?? []),
];

/** The annotations that a KamajiControlPlane gives its pods. */
export const podAnnotationsOf = (plane: Found<"KamajiControlPlane"> | undefined): Labels =>
  plane?.spec?.deployment?.podAdditionalMetadata?.annotations ?? {};

const serves = (podAnnotations: Labels, address: string) =>
  (podAnnotations[keys.signerAddresses] ?? "").split(",").includes(address);

function isIssued(certificate: Found<"Certificate">): boolean {
  const ready = certificate.status?.conditions?.find(({ type }) => type === "Ready");
  return (
    ready?.status === "True" &&
    ready.observedGeneration === certificate.metadata.generation &&
    // cert-manager writes the Secret first. It then raises the revision and drops this condition in one step.
    conditionOf(certificate, "Issuing")?.status !== "True"
  );
}

/** Whether every pod is from the Deployment's present template. */
function hasRolledOut({ metadata, spec, status = {} }: Found<"Deployment">): boolean {
  const counts = [status.replicas, status.updatedReplicas, status.availableReplicas];
  return (status.observedGeneration ?? 0) === metadata.generation && counts.every((n = 0) => n === spec?.replicas);
}

/**
 * Makes one signer answer at one address. Each step looks first and only adds, so pools of several stacks can share a
 * signer, and a run that was cut short is finished by the next.
 */
export class SignerAddress {
  constructor(
    private readonly live: LiveCluster,
    private readonly cluster: ClusterRef,
    private readonly planeKind: KamajiKind,
    private readonly address: string,
  ) {}

  /** `unknown` if the cluster lacks the objects with which talos-fleet and Cozystack run a signer. */
  async state(): Promise<"served" | "unserved" | "unknown"> {
    const [certificate, plane] = await Promise.all([this.certificate(), this.plane()]);
    if (!certificate || !plane) return "unknown";
    const listed = listedAddresses(certificate).includes(this.address);
    return listed && serves(podAnnotationsOf(plane), this.address) ? "served" : "unserved";
  }

  /** Resolves once every signer pod holds a certificate that lists the address. */
  async serve(seconds: number): Promise<void> {
    const { namespace, name } = this.cluster;
    const within = async <T>(failure: string, object: string, look: () => Promise<T | undefined>): Promise<T> => {
      const found = await poll(seconds, look);
      if (found !== undefined) return found;
      throw new Error(
        `The signer of ${tenantId(this.cluster)} does not serve ${this.address} yet: ${failure} within ` +
          `${formatDuration(seconds)}. See \`kubectl -n ${namespace} describe ${object}\`, then run again.`,
      );
    };
    const wasListed = listedAddresses(await this.certificate()).includes(this.address);
    const described = `certificate ${secretNames(this.cluster).signer}`;
    await this.restartWith(await within("its certificate was not issued", described, () => this.issued()), wasListed);
    await within("the control plane's pods did not restart", `deployment ${name}`, () => this.restarted());
  }

  private certificate = () => signerCertificateOf(this.live, this.cluster);

  private plane = () => this.live.get(this.planeKind, this.cluster);

  private async issued(): Promise<Found<"Certificate"> | undefined> {
    const certificate = await this.certificate();
    if (!certificate) return undefined;
    const listed = listedAddresses(certificate);
    if (listed.includes(this.address)) return isIssued(certificate) ? certificate : undefined;
    try {
      // The version makes this fail, and not overwrite, if another pool has just added an address.
      await this.live.patch(kinds.Certificate, certificate.metadata, {
        metadata: { resourceVersion: certificate.metadata.resourceVersion },
        spec: { ipAddresses: [...listed, this.address] },
      });
    } catch (error) {
      if (!(error instanceof ClusterError && error.status === 409)) throw error;
    }
    return undefined;
  }

  private async restartWith(certificate: Found<"Certificate">, wasListed: boolean): Promise<void> {
    if (wasListed && serves(podAnnotationsOf(await this.plane()), this.address)) return;
    const annotations = {
      [keys.signerAddresses]: listedAddresses(certificate).join(","),
      [keys.signerAddressesRevision]: String(certificate.status?.revision ?? 1),
    };
    const patch = { spec: { deployment: { podAdditionalMetadata: { annotations } } } };
    await this.live.patch(this.planeKind, this.cluster, patch);
  }

  private async restarted(): Promise<true | undefined> {
    const [plane, deployment] = await Promise.all([this.plane(), this.live.get(kinds.Deployment, this.cluster)]);
    const running = deployment?.spec?.template?.metadata?.annotations ?? {};
    const [wanted, reached] = [podAnnotationsOf(plane), running].map((it) => it[keys.signerAddressesRevision]);
    return (deployment && serves(running, this.address) && wanted === reached && hasRolledOut(deployment)) || undefined;
  }
}

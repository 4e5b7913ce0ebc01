/** The Talos CA and the signer's certificate. */
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { keys, secretNames } from "../../components/base/kubernetes/names";
import { conditionOf, idOf, type Found } from "../../components/live/objects";
import { dialsByAddress, listedAddresses, podAnnotationsOf } from "../../components/live/signer-address";
import type { LiveView } from "../../components/live/view";
import { isHibernated } from "../../components/model/cluster/hibernation";
import { broken, type Clock, describeCommand, type StatusFinding, first, notice, quoted } from "./diagnosis";
import type { Inspection } from "./inspection";
import type { WorkerConfig } from "./worker-config";

/** cert-manager renews ours 30 days ahead, so with less left it is a day late. */
export const overdueDays = 29;

/** @param subject Starts a sentence. */
export function expiry(
  clock: Clock,
  subject: string,
  end: string,
  days: number,
  remedy: string,
): StatusFinding | undefined {
  const left = clock.daysUntil(end);
  if (!(left < days)) return undefined;
  const date = new Date(end).toISOString().slice(0, 10);
  return left > 0
    ? notice("certificate", `${subject} expires on ${date}.`, remedy)
    : broken("certificate", `${subject} expired on ${date}.`, remedy);
}

function diagnoseCertificate({ clock }: Inspection, certificate: Found<"Certificate">): StatusFinding | undefined {
  const title = `Certificate ${idOf(certificate)}`;
  const remedy = `Check that cert-manager runs, and see: ${describeCommand(certificate)}`;
  const ready = conditionOf(certificate, "Ready");
  const since = ready?.lastTransitionTime ?? certificate.metadata.creationTimestamp;
  return first([
    expiry(clock, title, certificate.status?.notAfter ?? "", overdueDays, remedy),
    ready?.status === "True"
      ? undefined
      : clock.pending(since, "certificate", `${title} is not issued${quoted(ready)}`, remedy),
  ]);
}

const signerRevision = (view: LiveView, tenant: ClusterRef) =>
  view.find("Certificate", { ...tenant, name: secretNames(tenant).signer })?.status?.revision ?? 1;

/** The signer reads its certificate once. `up` restarts it by writing the revision onto the control plane's pods. */
export function isRenewalUnserved(view: LiveView, tenant: ClusterRef): boolean {
  const plane = view.find("KamajiControlPlane", tenant);
  const issued = signerRevision(view, tenant);
  const restartedFor = (key: string) => Number(podAnnotationsOf(plane)[key] ?? 1);
  if (!plane || isHibernated(plane) || issued <= restartedFor(keys.signerRevision)) return false;
  return issued !== restartedFor(keys.signerAddressesRevision);
}

function diagnoseSigner({ view }: Inspection, tenant: ClusterRef): StatusFinding | undefined {
  if (!isRenewalUnserved(view, tenant)) return undefined;
  const issued = signerRevision(view, tenant);
  return notice(
    "certificate",
    `The signer's certificate was renewed (revision ${issued}), but is not served yet. Once the old one expires, no worker can join.`,
    "Run `talos-fleet up`, which restarts the control plane's pods and replaces no worker.",
  );
}

/** Workers that the signer cannot answer reboot again and again, but are Ready in between, so only this shows it. */
export function diagnoseSignerAddress(
  { view }: Inspection,
  tenant: ClusterRef,
  config: WorkerConfig | undefined,
): StatusFinding | undefined {
  const { talosVersion: talos, apiAddress: dialled } = config ?? {};
  const certificate = view.find("Certificate", { ...tenant, name: secretNames(tenant).signer });
  if (!talos || !dialled || !certificate || !dialsByAddress(talos)) return undefined;
  if (listedAddresses(certificate).includes(dialled)) return undefined;
  return broken(
    "certificate",
    `Talos ${talos} dials the signer at ${dialled}, which its certificate does not list, so the workers reboot every 70 minutes.`,
    "Run `talos-fleet up`, which restarts the control plane's pods and replaces no worker. If that shows no change, " +
      `delete Certificate ${idOf(certificate)} and run \`pulumi up --refresh\`.`,
  );
}

export function diagnoseCertificates(inspection: Inspection, tenant: ClusterRef): (StatusFinding | undefined)[] {
  // The CA's name sorts first, and the signer's certificate waits for it.
  const own = inspection.view
    .of(tenant, "Certificate")
    .map((certificate) => diagnoseCertificate(inspection, certificate));
  return [first(own), diagnoseSigner(inspection, tenant)];
}

/** The Talos CA and the signer's certificate. */
import type { LiveObject } from "../../components/live/cluster";
import { conditionOf, idOf } from "../../components/live/objects";
import { dig, digText } from "../../components/base/values/data";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { keys, secretNames } from "../../components/base/kubernetes/names";
import { broken, type Clock, describeCommand, type Diagnosis, first, notice, quoted } from "./diagnosis";
import type { Snapshot } from "../../cli/status/snapshot";

/** cert-manager renews ours 30 days ahead, so with less left it is a day late. */
const overdueDays = 29;

/** @param subject Starts a sentence. */
export function expiry(
  clock: Clock,
  subject: string,
  end: string,
  days: number,
  remedy: string,
): Diagnosis | undefined {
  const left = clock.daysUntil(end);
  if (!(left < days)) return undefined;
  const date = new Date(end).toISOString().slice(0, 10);
  return left > 0
    ? notice("certificate", `${subject} expires on ${date}.`, remedy)
    : broken("certificate", `${subject} expired on ${date}.`, remedy);
}

function diagnoseCertificate({ clock }: Snapshot, certificate: LiveObject): Diagnosis | undefined {
  const title = `Certificate ${idOf(certificate)}`;
  const remedy = `Check that cert-manager runs, and see: ${describeCommand(certificate)}`;
  const ready = conditionOf(certificate, "Ready");
  const since = ready?.lastTransitionTime ?? certificate.metadata.creationTimestamp;
  return first([
    expiry(clock, title, digText(certificate, "status", "notAfter") ?? "", overdueDays, remedy),
    ready?.status === "True"
      ? undefined
      : clock.pending(since, "certificate", `${title} is not issued${quoted(ready)}`, remedy),
  ]);
}

/** The signer reads its certificate once. `up` restarts it by writing the revision onto the control plane's pods. */
function diagnoseSigner(snapshot: Snapshot, tenant: ClusterRef): Diagnosis | undefined {
  const certificate = snapshot.find("Certificate", { ...tenant, name: secretNames(tenant).signer });
  const plane = snapshot.find("KamajiControlPlane", tenant);
  const issued = Number(dig(certificate, "status", "revision") ?? 1);
  const served = dig(plane, "spec", "deployment", "podAdditionalMetadata", "annotations", keys.signerRevision) ?? 1;
  if (!plane || issued <= Number(served)) return undefined;
  return notice(
    "certificate",
    `The signer's certificate was renewed (revision ${issued}), but is not served yet. Once the old one expires, no worker can join.`,
    "Run `talos-fleet up`, which restarts the control plane's pods and replaces no worker.",
  );
}

export function diagnoseCertificates(snapshot: Snapshot, tenant: ClusterRef): (Diagnosis | undefined)[] {
  // The CA's name sorts first, and the signer's certificate waits for it.
  const own = snapshot.of(tenant, "Certificate").map((certificate) => diagnoseCertificate(snapshot, certificate));
  return [first(own), diagnoseSigner(snapshot, tenant)];
}

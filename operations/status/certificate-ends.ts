/** When each of a tenant's certificates ends. Kamaji renews its own, and restarts the pods that use them. */
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { keys, secretNames, tenantId } from "../../components/base/kubernetes/names";
import { parseDuration } from "../../components/base/values/duration";
import { type LiveView, ours, type Reads } from "../../components/live/view";
import { dayOf, type Use } from "../end-dates/model";
import { isRenewalUnserved, overdueDays } from "./certificates";
import { authorities, certificateOf, newCredentials, rollNoticeDays } from "./credentials";
import { workerConfigOf } from "./worker-config";

/** What `certificateUses` needs loaded. */
export const certificateReads: Reads = {
  KamajiControlPlane: {},
  MachineDeployment: { labelSelector: keys.pool },
  Certificate: ours,
  TalosConfigTemplate: ours,
};

const renewedByItself = "cert-manager renews it 30 days ahead. If it has not, check that cert-manager runs.";

export function certificateUses(view: LiveView, tenant: ClusterRef): Use[] {
  const use = (name: string, end: number, warnDays: number, remedy: string): Use[] =>
    Number.isNaN(end)
      ? []
      : [{ kind: "certificate", name, date: dayOf(end), tenant: tenantId(tenant), warnDays, remedy }];
  const names = secretNames(tenant);
  const [ca, signer] = [names.talosCa, names.signer].map((name) => view.find("Certificate", { ...tenant, name }));
  const timeOf = (text: string | undefined) => Date.parse(text ?? "");

  // The one that is still served ends when the new one began, plus the time by which cert-manager renews ahead.
  const length = (text = "") => 1000 * (parseDuration(text) ?? NaN);
  const end = timeOf(signer?.status?.notAfter);
  const servedEnd = end - length(signer?.spec?.duration) + length(signer?.spec?.renewBefore);
  const ofSigner = isRenewalUnserved(view, tenant)
    ? use("signer's certificate", servedEnd, rollNoticeDays, "Run `talos-fleet up`, which serves the renewed one.")
    : use("signer's certificate", end, overdueDays - 1, renewedByItself);

  const configs = view
    .tenant(tenant)
    .pools.map(({ templates: { config } }) => workerConfigOf(config && view.find("TalosConfigTemplate", config)));
  const copies = authorities.flatMap(({ title, secret }) => {
    const distinct = [...new Set(configs.flatMap((config) => config?.[secret] ?? []))];
    const ends = distinct.map((text) => timeOf(certificateOf(text)?.validTo)).filter((end) => !Number.isNaN(end));
    const remedy = `Wait for the CA's renewal. ${newCredentials}`;
    return ends.length > 0 ? use(`workers' copy of the ${title}`, Math.min(...ends), rollNoticeDays, remedy) : [];
  });
  return [...ofSigner, ...use("Talos CA", timeOf(ca?.status?.notAfter), overdueDays - 1, renewedByItself), ...copies];
}

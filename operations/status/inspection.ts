/** What `status` reads. Each kind is listed once, however many tenants there are. */
import { keys } from "../../components/base/kubernetes/names";
import { eachOf, type LiveView, ours, type Reads } from "../../components/live/view";
import { allSubstrates } from "../../components/model/substrate";
import { CannotRun } from "../common/outcome";
import type { Clock } from "./diagnosis";

/** What every diagnosis goes by: a view that `loadForStatus` has filled, and the time. */
export interface Inspection {
  readonly view: LiveView;
  readonly clock: Clock;
}

const onlyForEdits = { ...ours, metadataOnly: true };

const ofSubstrates = (role: "clusterKind" | "machineTemplateKind" | "machineKind") =>
  allSubstrates.map((substrate) => substrate[role]);

/** Without these there is nothing to show. */
const required: Reads = {
  Cluster: {},
  KamajiControlPlane: {},
  MachineDeployment: { labelSelector: keys.pool },
  Machine: {},
};

const optional: Reads = {
  TenantControlPlane: {},
  MachineHealthCheck: ours,
  ...eachOf(ofSubstrates("machineKind")),
  ...eachOf(ofSubstrates("machineTemplateKind"), ours),
  TalosConfigTemplate: ours,
  DataVolume: {},
  Certificate: ours,
  ClusterResourceSet: ours,
  ClusterResourceSetBinding: {},
  HelmRelease: ours,
  Deployment: ours,
  // These hold the tokens, which the templates hold too. No Secret with a private key has the label.
  Secret: ours,
  ...eachOf(ofSubstrates("clusterKind"), onlyForEdits),
  Issuer: onlyForEdits,
  ConfigMap: onlyForEdits,
  Service: onlyForEdits,
  Ingress: onlyForEdits,
  Role: onlyForEdits,
  RoleBinding: onlyForEdits,
};

export async function loadForStatus(view: LiveView): Promise<void> {
  if (!(await view.served("Cluster"))) {
    throw new CannotRun("The cluster does not serve Cluster API. Check the context, or run: talos-fleet doctor");
  }
  await view.load(required, optional);
}

/** What `images` and `prune` read. Every kind is required, since a user that went unseen could lose its golden. */
import type { LiveObject } from "../../components/base/kubernetes/live-object";
import { keys } from "../../components/base/kubernetes/names";
import { eachOf, type LiveView, type Reads } from "../../components/live/view";
import { allSubstrates } from "../../components/model/substrate";

/** The kinds whose objects can have a disk that is cloned from a golden. */
const vmKinds = allSubstrates.flatMap(({ machineKind, disks }) => (disks ? [machineKind, ...disks.vmKinds] : []));

/** Only a template with disks is read whole. A TalosConfigTemplate's content holds tokens. */
const templateReads: Reads = {
  ...Object.fromEntries(
    allSubstrates.map(({ machineTemplateKind, disks }) => [machineTemplateKind.kind, { metadataOnly: !disks }]),
  ),
  TalosConfigTemplate: { metadataOnly: true },
};

/** Reads each kind before those that come to refer to it, so that a use which begins meanwhile is seen. */
export async function loadForImages(view: LiveView): Promise<LiveView> {
  const ofGoldens = { labelSelector: keys.golden, metadataOnly: true };
  await view.load({ DataVolume: {}, RoleBinding: ofGoldens, Role: ofGoldens });
  await view.load(templateReads);
  await view.load({ MachineDeployment: {} });
  return view.load({ MachineSet: {}, ...eachOf(vmKinds), DataSource: {} });
}

export const templatesIn = (view: LiveView): LiveObject[] =>
  view.all(...allSubstrates.map(({ machineTemplateKind }) => machineTemplateKind.kind), "TalosConfigTemplate");

export const vmsIn = (view: LiveView): LiveObject[] => view.all(...vmKinds.map(({ kind }) => kind));

/** How earlier releases of Cozystack's chart described a control plane. */
import { earlierKey, type Spelling } from "../../base/checks/spellings";
import { isData } from "../../base/values/data";

/** From v0.29 to v0.30 the sizes had a key of their own, beside `controlPlane.replicas`. */
export const kamajiControlPlane: Spelling = (tenant) => {
  const konnectivity = ["kamajiControlPlane", "addons", "konnectivity"];
  const addons = tenant.get("kamajiControlPlane", "addons");
  if (isData(addons) && Object.keys(addons).every((key) => key === "konnectivity")) {
    earlierKey(konnectivity, ["controlPlane", "konnectivity"])(tenant);
    tenant.remove("kamajiControlPlane", "addons");
  }
  earlierKey(["kamajiControlPlane"], ["controlPlane"])(tenant);
};

/**
 * `resources` as in a pod. Today's keys are the limits. A request with no limit beside it is left for the schema to
 * refuse, since the preset's limit might be below it.
 */
export const podResources: Spelling = (container) => {
  const [limits, requests] = ["limits", "requests"].map((key) => container.get("resources", key));
  if (!isData(limits)) return;
  if (isData(requests) && Object.keys(requests).every((key) => key in limits)) {
    const today = "Each request is now its limit divided by platform.allocationRatios";
    container.at("resources", "requests").warn("earlier-key", `This key is not read. ${today}. Remove it.`);
    container.remove("resources", "requests");
  }
  const remedy = "Its keys are read as resources.cpu and resources.memory: write those.";
  container.at("resources", "limits").warn("earlier-key", `Cozystack's chart has dropped this level. ${remedy}`);
  container.move(["resources", "limits"], ["resources"]);
};

/** `none` meant that `resources` alone counts. */
export const noPreset =
  (preset: string): Spelling =>
  (container) => {
    if (container.get("resourcesPreset") !== "none") return;
    const today = `What resources leaves out comes from the default resourcesPreset, ${preset}`;
    container.at("resourcesPreset").warn("earlier-key", `Cozystack's chart has dropped "none". ${today}. Remove it.`);
    container.remove("resourcesPreset");
  };

import { accidents } from "./shared/accidents";
import { components } from "./shared/components";
import { controlPlaneSimulators } from "./shared/control-plane-simulators";
import { diffAgrees } from "./shared/diff";
import { hazards } from "./shared/hazards";
import { languages } from "./shared/languages";
import { logins } from "./shared/logins";
import { rights } from "./shared/rights";
import { useLab } from "./support/lab";

/** Each of these keeps its objects, faults and lists to namespaces of its own, and changes no CRD. */
describe("on one shared sandbox", function () {
  const lab = useLab(this);

  describe("components in another program", () => components(lab));
  describe("the guards against accidents", () => accidents(lab));
  describe("hazards, in updates with no preview", () => hazards(lab));
  describe("patches and logins", () => logins(lab));
  describe("simulators that ask a real program", () => controlPlaneSimulators(lab));
  describe("each image's API calls, made as its ServiceAccount", () => rights(lab));
  describe("diff, beside plan", () => diffAgrees(lab));
  describe("the Pulumi package", () => languages(lab));
});

import * as k8s from "@pulumi/kubernetes";
import { deployFleet } from "../../../components/resources/fleet";
import { runWithMocks } from "../../../components/testing";
import { resolved } from "../../support/fleets";

/** The steps of a fleet's first preview, with the engine's URNs, and with what each resource depends on. */
export async function firstSteps(data) {
  const fleet = resolved(data);
  const program = () => deployFleet(fleet, new k8s.Provider("management", { upsertExistingObjects: true }));
  const { resources } = await runWithMocks(program, { project: "talos-fleet", stack: "main" });
  const byUrn = new Map(resources.map((resource) => [resource.urn, resource]));
  const declared = resources.filter(({ type }) => type !== "pulumi:pulumi:Stack");
  const types = (resource) =>
    declared.includes(resource) ? [...types(byUrn.get(resource.parent)), resource.type] : [];
  const urnOf = (mocked) => {
    const resource = byUrn.get(mocked);
    return declared.includes(resource)
      ? `urn:pulumi:main::talos-fleet::${types(resource).join("$")}::${resource.name}`
      : "";
  };
  const steps = declared.map(({ urn, type, parent, inputs, dependencies }) => ({
    op: "create",
    urn: urnOf(urn),
    type,
    parent: urnOf(parent),
    after: { inputs, protect: false },
    paths: [],
    needs: [parent, ...dependencies].map(urnOf).filter(Boolean),
  }));
  return { fleet, steps };
}

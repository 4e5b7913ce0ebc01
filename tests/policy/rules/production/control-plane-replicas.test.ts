import { deepMerge } from "../../../../components/base/values/data";
import { fleetOf, only, render } from "../../../support/fleets";
import { rule, takenOver } from "../../support/engine";
import { controlPlane, tenantControlPlane } from "../../support/hand-written";

describe("policy control-plane-replicas", () => {
  const { passes, fails } = rule("control-plane-replicas");

  it("passes two, which is also Kamaji's default", () => {
    passes([controlPlane({ replicas: 2 }), controlPlane()]);
  });

  it("refuses fewer on each kind of control plane", () => {
    fails(
      [
        controlPlane({ replicas: 1 }),
        controlPlane({ api: "v1alpha2", replicas: 0 }),
        tenantControlPlane({ replicas: 1 }),
      ],
      [/spec.replicas is 1. Give at least 2/, /is 0/, /deployment.replicas is 1/],
    );
  });

  it("passes none on a hibernated control plane, but not one", () => {
    const hibernated = (replicas) =>
      deepMerge(only(render(fleetOf({ hibernated: true })), "KamajiControlPlane"), { spec: { replicas } });
    passes([hibernated(0)]);
    fails([hibernated(1)], /spec.replicas is 1/);
  });

  it("takes another limit", () => {
    fails([controlPlane(), takenOver(controlPlane())], /is by default 2. Give at least 3/, { minReplicas: 3 });
  });
});

import { rule } from "../../support/engine";
import { deployment, healthCheck } from "../../support/hand-written";

describe("policy pool-can-heal", () => {
  const { passes, fails } = rule("pool-can-heal");
  const bound = (which) => `cluster.x-k8s.io/cluster-api-autoscaler-node-group-${which}-size`;
  const pool = (min, max) => deployment({ annotations: { [bound("min")]: String(min), [bound("max")]: String(max) } });
  const half = healthCheck({ maxUnhealthy: "50%" });
  const current = (triggerIf) => healthCheck({ remediation: { triggerIf } }, "v1beta2");

  it("passes a pool that can heal at some size, or can have no workers", () => {
    passes([pool(1, 2), half]);
    passes([pool(0, 0), half]);
    passes([pool(1, 1), healthCheck()]);
    passes([pool(1, 1), half, current({ unhealthyLessThanOrEqualTo: 1 })]);
  });

  it("refuses a limit that rounds down to nothing, in either API version", () => {
    fails([pool(1, 1), half], /largest size, 1, .*maxUnhealthy of MachineHealthCheck by-hand\/md0 is "50%"/);
    fails([pool(1, 9), current({ unhealthyLessThanOrEqualTo: "10%" })], /unhealthyLessThanOrEqualTo .* is "10%"/);
    fails([pool(1, 9), healthCheck({ maxUnhealthy: 0 })], /is 0, which comes to no worker/);
    fails([deployment(), half], /size, 1,/);
  });

  it("lets a range override the limit, as Cluster API does", () => {
    passes([pool(1, 1), healthCheck({ maxUnhealthy: 0, unhealthyRange: "[1-2]" })]);
    fails([pool(1, 2), current({ unhealthyInRange: "[3-5]" })], /"\[3-5\]". Start the range at 1/);
  });

  it("can ask for healing at the smallest size", () => {
    fails([pool(0, 5), half], /smallest size, 1,/, { size: "smallest" });
  });

  it("counts only the checks that select the pool", () => {
    const selecting = (operator) =>
      healthCheck({ selector: { matchExpressions: [{ key: "pool", operator, values: ["md0"] }] } });
    passes([pool(1, 5), selecting("In")]);
    passes([pool(1, 5), selecting("Exists")]);
    const others = [
      selecting("NotIn"),
      selecting("DoesNotExist"),
      healthCheck({ clusterName: "other" }),
      healthCheck({ selector: { matchLabels: { pool: "gpu" } } }),
    ];
    fails([pool(1, 5), ...others], /No MachineHealthCheck/);
  });
});

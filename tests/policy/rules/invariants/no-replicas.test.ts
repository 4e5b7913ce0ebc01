import { asPatch, declared, rule, unknown } from "../../support/engine";
import { deployment } from "../../support/hand-written";

describe("policy no-replicas", () => {
  const { passes, fails } = rule("no-replicas");

  it("passes a pool whose replicas only the live object has", () => {
    passes(declared(deployment(), { outputs: deployment({ replicas: 3 }) }));
  });

  it("refuses any number, in a Patch too", () => {
    fails(deployment({ replicas: 0 }), /spec.replicas is 0. Remove it/);
    fails(asPatch(deployment({ api: "v1beta2", replicas: 3 })), /spec.replicas is 3/);
    fails(deployment({ replicas: unknown }), /spec.replicas is not known/);
  });
});

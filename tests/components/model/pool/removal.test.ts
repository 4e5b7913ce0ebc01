import assert from "node:assert/strict";
import { removalProblem } from "../../../../components/model/pool/removal";

describe("the removal of a pool", () => {
  const [running, booting, empty] = [
    { wanted: 2, ready: 2 },
    { wanted: 2, ready: 0 },
    { wanted: 0, ready: 0 },
  ];
  const draining = { wanted: 0, ready: 2 };
  const problem = (size, staying, protectPools = false) =>
    removalProblem({ tenant: "shop/acme", pool: "web", size, staying, protectPools });

  it("is refused if no other pool has workers as good as its own", () => {
    for (const staying of [[], [empty], [booting], [draining]])
      assert.match(problem(running, staying), /^Pool web of shop\/acme .*2 workers.*none of its workers.*put web back/);
    assert.match(problem(booting, [empty]), /none of its workers/);
    assert.equal(problem(running, [empty, running]), undefined);
    assert.equal(problem(booting, [booting]), undefined);
  });

  it("is refused under protectPools beside any other pool, with the step that allows it", () => {
    assert.match(
      problem(booting, [running], true),
      /protectPools is set.*maxReplicas: 0, apply that, and remove it then\.$/,
    );
    assert.match(problem(running, [], true), /First let another pool's workers join/);
  });

  it("is allowed once the pool is emptied, even while its workers drain", () => {
    for (const size of [empty, draining]) assert.equal(problem(size, [], true), undefined);
  });
});

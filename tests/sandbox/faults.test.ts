import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Faults } from "../../sandbox/faults";

const object = (namespace: string, name: string) => ({ metadata: { namespace, name } });

describe("sandbox faults", () => {
  let faults: Faults;
  beforeEach(() => (faults = new Faults(() => {})));

  it("apply only to objects that match every filter", () => {
    faults.set({ kind: "import-404", namespace: "a", name: "talos-v1.1-*", url: "/v2/" });
    assert.ok(faults.hit("import-404", object("a", "talos-v1.1-x"), "https://host/v2/disk"));
    assert.ok(!faults.hit("import-held", object("a", "talos-v1.1-x"), "https://host/v2/disk"));
    assert.ok(!faults.hit("import-404", object("b", "talos-v1.1-x"), "https://host/v2/disk"));
    assert.ok(!faults.hit("import-404", object("a", "talos-v101-x"), "https://host/v2/disk"));
    assert.ok(!faults.hit("import-404", object("a", "talos-v1.1-x"), "https://host/v3/disk"));
  });

  it("are cleared by kind, or by their own timer", async () => {
    faults.set({ kind: "machine-stalls" });
    faults.set({ kind: "node-not-ready" });
    faults.set({ kind: "import-held", seconds: 0.01 });
    faults.clear("machine-stalls");
    await sleep(30);
    assert.deepEqual(faults.list(), [{ kind: "node-not-ready" }]);
  });

  it("refuse a misspelt kind, which would otherwise do nothing", () => {
    assert.throws(() => faults.set({ kind: "import404" as never }), /Choose from: import-404/);
  });
});

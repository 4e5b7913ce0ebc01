import assert from "node:assert/strict";
import { lastApplied } from "../../components/live/objects";
import { diagnoseEdits } from "../../operations/status/hand-edits";

const entry = (manager, operation, time, field) => ({
  manager,
  operation,
  time,
  fieldsV1: { "f:spec": { [field]: {} } },
});
const created = entry("pulumi-kubernetes", "Update", "2026-01-01T00:00:00Z", "f:version");
const objectWith = (...managedFields) => ({
  kind: "KamajiControlPlane",
  metadata: {
    name: "acme",
    namespace: "tenant-acme",
    annotations: { "talos-fleet/owner": "fleet/lab" },
    managedFields,
  },
});

describe("an object that the provider created without server-side apply", () => {
  it("shows a hand edit before its first update, and not its own creation", () => {
    const edit = entry("kubectl-edit", "Update", "2026-01-02T00:00:00Z", "f:replicas");
    assert.equal(diagnoseEdits(objectWith(created)), undefined);
    assert.match(diagnoseEdits(objectWith(created, edit)).message, /by hand: kubectl-edit set spec\.replicas at \S+$/);
  });

  it("shows what another Pulumi program patched", () => {
    const patch = entry("pulumi-kubernetes-0a1b2c3d", "Apply", "2026-01-02T00:00:00Z", "f:replicas");
    assert.match(diagnoseEdits(objectWith(created, patch)).message, /pulumi-kubernetes-0a1b2c3d set spec\.replicas/);
  });

  it("was last applied when it was created, until Pulumi applies it", () => {
    const scaled = entry("talos-fleet-client", "Update", "2026-01-03T00:00:00Z", "f:replicas");
    const applied = entry("talos-fleet", "Apply", "2026-01-02T00:00:00Z", "f:version");
    assert.equal(lastApplied(objectWith(created, scaled)), Date.parse(created.time));
    assert.equal(lastApplied(objectWith(created, applied, scaled)), Date.parse(applied.time));
  });
});

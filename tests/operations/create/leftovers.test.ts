import assert from "node:assert/strict";
import fc from "fast-check";
import { intentOf, parseIntent, tenantsOf } from "../../../operations/create/intent";
import { catchUpTargets, findLeftovers, unreadyAmong } from "../../../operations/create/leftovers";
import { golden, platform, resolved } from "../../support/fleets";
import { applied, MemoryCluster } from "../../support/memory-cluster";
import { firstSteps } from "./support";

const tenant = (name, more = {}) => ({
  name,
  namespace: `tenant-${name}`,
  nodeGroups: { web: {}, batch: {} },
  ...more,
});
const data = {
  platform: { ...platform, createNamespaces: true, oidc: { rootHost: "example.test" } },
  catalog: { images: [golden()] },
  tenants: [
    tenant("acme", { tokens: { bootstrapGeneration: 2, talosGeneration: 2 }, oidc: { mode: "System" } }),
    // This Talos dials the signer by address, which gives the pool one more saved value.
    tenant("bolt", { nodeGroups: { old: { talos: { version: "v1.12.2" }, osImage: { factory: {} } } } }),
  ],
};

describe("an update without checkpoints", () => {
  let fleet, steps, intent;
  const stepOf = (kind) => steps.find(({ after }) => after.inputs.kind === kind);
  const withStep = (step, more) => steps.map((each) => (each === step ? { ...step, ...more } : each));

  before(async () => {
    ({ fleet, steps } = await firstSteps(data));
    intent = intentOf(steps, fleet, "the files");
  });

  describe("is chosen", () => {
    it("for a plan that only creates, also beside tenants that stay the same", () => {
      assert.deepEqual(
        [intent.owner, tenantsOf(intent).sort()],
        ["talos-fleet/main", ["tenant-acme/acme", "tenant-bolt/bolt"]],
      );
      assert.deepEqual(parseIntent(JSON.stringify(intent)), JSON.parse(JSON.stringify(intent)));
      const adding = steps.map((step) => (step.urn.includes("tenant-bolt") ? step : { ...step, op: "same" }));
      assert.deepEqual(tenantsOf(intentOf(adding, fleet, "")), ["tenant-bolt/bolt"]);
    });

    it("for no plan that changes, replaces or deletes anything, or that does nothing", () => {
      for (const op of ["update", "replace", "delete"])
        assert.equal(intentOf(withStep(stepOf("Role"), { op }), fleet, ""), undefined, op);
      const none = steps.map((step) => ({ ...step, op: "same" }));
      assert.equal(intentOf(none, fleet, ""), undefined);
    });

    it("for no plan that creates what could not be found again", () => {
      const role = stepOf("Role");
      const { metadata, ...rest } = role.after.inputs;
      const strangers = {
        "of another provider": { type: "aws:s3/bucket:Bucket", after: { inputs: {} } },
        "outside the fleet": { urn: `urn:pulumi:main::talos-fleet::${role.type}::extra` },
        "without our mark": { after: { inputs: { ...rest, metadata: { ...metadata, annotations: {} } } } },
        "without a name": { after: { inputs: { ...rest, metadata: { ...metadata, name: undefined } } } },
      };
      for (const [what, more] of Object.entries(strangers))
        assert.equal(intentOf(withStep(role, more), fleet, ""), undefined, what);
    });

    it("for no plan that creates an adopted tenant", () => {
      const adopted = resolved({ ...data, tenants: [data.tenants[0], { ...data.tenants[1], adopted: {} }] });
      assert.equal(intentOf(steps, adopted, ""), undefined);
    });
  });

  describe("that was killed", () => {
    /** What a run has done when it has got to these steps: they, and all that they need. */
    function reach(some, done = new Set()) {
      for (const step of some.filter(({ urn }) => !done.has(urn))) {
        done.add(step.urn);
        reach(
          steps.filter(({ urn }) => step.needs.includes(urn)),
          done,
        );
      }
      return done;
    }

    function check(earlier, last) {
      const [recorded, done] = [reach(earlier), reach(last)];
      const objects = intent.resources.filter(({ object }) => object).map(({ urn }) => urn);
      const left = objects.filter((urn) => done.has(urn) && !recorded.has(urn));
      const targets = catchUpTargets(intent, new Map(left.map((urn) => [urn, {}])), recorded);
      assert.deepEqual(
        targets.filter((urn) => objects.includes(urn)),
        left,
      );
      const known = new Set(recorded);
      for (const urn of targets) {
        const missing = steps.find((step) => step.urn === urn).needs.filter((need) => !known.has(need));
        assert.deepEqual(missing, [], `before ${urn}`);
        known.add(urn);
      }
    }

    it("after any one step is caught up with all that its objects need, and with no other object", () => {
      for (const name of ["signer-address", "oidc-kubeconfig", "bootstrap-token-2"])
        assert.ok(
          intent.resources.some(({ urn }) => urn.endsWith(name)),
          name,
        );
      for (const step of steps) check([], [step]);
    });

    it("after any mix of steps is too, whatever state held before", () => {
      const some = fc.subarray(steps, { maxLength: 6 });
      fc.assert(fc.property(some, some, check), { seed: 15, numRuns: 300 });
    });

    it("has left what is live, ours, not being deleted and not in state", async () => {
      const [role, secret, cluster, issuer] = ["Role", "Secret", "Cluster", "Issuer"].map(stepOf);
      const live = new MemoryCluster([role, secret, cluster, issuer].map(({ after }) => applied(after.inputs)));
      live.merge("Cluster", "", { metadata: { annotations: { "talos-fleet/owner": "talos-fleet/other" } } });
      live.merge("Issuer", "", { metadata: { deletionTimestamp: "2045-01-01T12:00:00Z" } });
      assert.deepEqual([...(await findLeftovers(live, intent, new Set([role.urn]))).keys()], [secret.urn]);
    });

    it("is not made to wait for a certificate or a control plane that is not ready", () => {
      const [certificate, plane, role] = ["Certificate", "KamajiControlPlane", "Role"].map(
        (kind) => stepOf(kind).after.inputs,
      );
      const unready = (...objects) => unreadyAmong(new Map(objects.entries())).map((title) => title.split(" ")[0]);
      assert.deepEqual(unready(certificate, plane, role), ["Certificate", "KamajiControlPlane"]);
      const issued = { ...certificate, status: { conditions: [{ type: "Ready", status: "True" }] } };
      assert.deepEqual(unready(issued, { ...plane, status: { initialized: true } }), []);
    });
  });
});

import assert from "node:assert/strict";
import { loadAll } from "js-yaml";
import { loadFleet } from "../../components/model/fleet/load";
import { renderFleet } from "../../components/model/fleet/render";
import { tenantManifests } from "../../components/model/tenant/manifests";
import { describeWith } from "../support/shared-data";
import { readCases, standIns } from "./cases";
import { asWeMustBuild, asWeMustSend, isAddition, maskHash } from "./differences";
import { fillOmitted, normalise } from "./normalise";

/** Upstream builds something for these, and we refuse them. */
const refusedHere = {
  "no-datastore-yet": ["tenants[0].platform.dataStore"],
  "sizing-none": ["tenants[0].nodeGroups.bare.instanceType", "tenants[0].nodeGroups.cores.instanceType"],
};

/** Its files are valid. What upstream refuses is a live golden that failed, as tests/e2e/goldens.test.ts has it. */
const refusedOnlyLive = "refuse-golden-failed";

const keyed = (objects) =>
  Object.fromEntries(objects.map((o) => [`${o.kind} ${o.metadata.namespace}/${o.metadata.name}`, o]));

function assertSame(ours, theirs) {
  const [actual, expected] = [keyed(ours), keyed(theirs)];
  assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort());
  assert.deepEqual(actual, fillOmitted(expected, actual));
}

/** In `secrets-kept` the live Secret's values apply. Taking them from a cluster is tested end to end. */
function tokensOf({ expected, input }) {
  const secret = expected.objects.find(({ metadata }) => metadata.name.endsWith("-talos-secrets"));
  if (!secret) return standIns.tokens;
  const { token, bootstrapToken, clusterId, clusterSecret } = normalise(secret, input.namespace).stringData;
  return { token, bootstrapToken, clusterId, clusterSecret };
}

/** The chart accepts these, and their workers could not run. */
const hazards = {
  "image-builtin-still-importing": ["worker-disk"],
  "roles-and-gpus": ["gpu-driver-missing"],
  "registry-mirrors": ["mirror-path"],
};

function compare(testCase) {
  const { fleet, problems } = loadFleet(testCase.fleetPath);
  assert.deepEqual(
    problems.map(({ rule }) => rule),
    hazards[testCase.name] ?? [],
  );
  const { namespace, kinds } = testCase.input;
  const tenant = testCase.fleet.tenants?.[0];
  const built = tenant
    ? tenantManifests(fleet.tenants[0].tenant, tokensOf(testCase), standIns.join)
    : renderFleet(fleet);
  const ours = JSON.parse(maskHash(JSON.stringify(built)));
  const clean = (objects) => objects.map((object) => normalise(object, namespace));

  const compared = ours.filter((object) => !isAddition(object) && (kinds === "all" || kinds.includes(object.kind)));
  assertSame(clean(compared), asWeMustBuild(clean(testCase.expected.objects), tenant, ours));

  if (!testCase.expected.tenantObjects) return;
  const payloads = ours.filter(isAddition).flatMap((object) => Object.values(object.stringData ?? object.data ?? {}));
  assertSame(clean(payloads.flatMap((text) => loadAll(text))), clean(asWeMustSend(testCase.expected.tenantObjects)));
}

describeWith("oracle", "compared with Cozystack's charts", (folder) => {
  const cases = readCases(folder);
  const errorPaths = ({ fleetPath }) =>
    loadFleet(fleetPath)
      .problems.filter(({ severity }) => severity === "error")
      .map(({ path }) => path);

  for (const testCase of cases) {
    const { name, refusal, fleet } = testCase;
    if (name === refusedOnlyLive) {
      it(`${name}: the files alone are valid`, () => assert.deepEqual(errorPaths(testCase), []));
    } else if (name in refusedHere) {
      it(`${name}: is refused here`, () => assert.deepEqual(errorPaths(testCase), refusedHere[name]));
    } else if (refusal) {
      it(`${name}: is refused at ${refusal.field}`, () => {
        const field = `${fleet.tenants ? "tenants[0]" : "catalog"}.${refusal.field}`;
        const paths = errorPaths(testCase);
        assert.ok(
          paths.some((path) => `${path}.`.startsWith(`${field}.`) || path.startsWith(`${field}[`)),
          paths.join(", "),
        );
      });
    } else it(`${name}: gives the same objects`, () => compare(testCase));
  }

  it("names a machine template alike, or not, where upstream does", () => {
    const nameIn = (wanted) =>
      renderFleet(loadFleet(cases.find(({ name }) => name === wanted).fleetPath).fleet).find(
        ({ kind }) => kind === "KubevirtMachineTemplate",
      ).metadata.name;
    assert.equal(nameIn("image-omitted"), nameIn("image-factory-empty"));
    assert.notEqual(nameIn("image-omitted"), nameIn("image-builtin-empty"));
  });
});

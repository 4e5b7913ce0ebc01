import assert from "node:assert/strict";
import { apiCalls } from "../../rights/api-calls";
import { workloads } from "../../rights/workloads";
import { logIn, requestFor } from "../support/rights";
import { eventually } from "../support/run";
import { sequence } from "../support/sequence";

/**
 * The server authorises a call before it looks for the kind or the object, so any answer but 401 and 403 shows the right.
 * A tenant's API server is the same program, so the node plugins' accounts are tried on this one too.
 */
export function rights(lab) {
  const test = sequence();
  const key = ({ profile, containers }) => [profile, ...containers.map(({ container }) => container.image)].join();
  const tenants = [...new Map(workloads().map((tenant) => [key(tenant), tenant])).values()];

  before(async () => {
    const namespaces = tenants.map(({ namespace: name }) => ({
      apiVersion: "v1",
      kind: "Namespace",
      metadata: { name },
    }));
    const access = tenants
      .flatMap(({ objects, inside }) => [...objects, ...inside])
      .filter(({ kind, metadata }) => /^ServiceAccount$|Role/.test(kind) && !metadata.name.startsWith("clone-"));
    await lab.create(...namespaces, ...new Map(access.map((object) => [JSON.stringify(object), object])).values());
  });

  async function wrongAnswers({ profile, substrate }, { side, namespace, pod, container }) {
    const calls = (apiCalls[container.image][side] ?? []).filter(({ only = substrate }) => only === substrate);
    if (calls.length === 0) return [];
    const send = await logIn(lab, namespace, pod.serviceAccountName);
    const secrets = { verb: "list", apiVersion: "v1", plural: "secrets", refusedOn: [profile], file: "no source" };
    const wrong = [];
    for (const call of [...calls, secrets]) {
      const request = requestFor(call, namespace);
      const status = await send(request);
      const isRight = call.refusedOn?.includes(profile) ? status === 403 : status < 500 && ![401, 403].includes(status);
      if (!isRight)
        wrong.push(`${pod.serviceAccountName}: ${request.method} ${request.path} (${call.file}): ${status}`);
    }
    return wrong;
  }

  const allWrongAnswers = async (tenant) =>
    (await Promise.all(tenant.containers.map((container) => wrongAnswers(tenant, container)))).flat();

  for (const tenant of tenants) {
    test.step(`are allowed, and no reading of Secrets, on ${tenant.title}`, () =>
      // The authoriser learns of a new binding a moment after it is stored.
      eventually(async () => {
        assert.deepEqual(await allWrongAnswers(tenant), []);
      }));
  }

  test.step("would be refused under the roles of Cozystack's chart", async () => {
    const tenant = tenants.findLast(({ substrate }) => substrate === "kubevirt");
    const charts = ({ resources, verbs, ...rule }) => ({
      ...rule,
      resources: resources.filter((name) => name !== "virtualmachineinstances/removevolume"),
      verbs: verbs.filter((verb) => verb !== "list" || !resources.includes("volumesnapshots")),
    });
    const isAdded = ({ resources }) => /^(machinedeployments\/scale|volumesnapshotclasses)$/.test(resources.join());
    for (const { kind, metadata, rules } of tenant.objects) {
      if (!rules || !/-(kcsi|cluster-autoscaler)$/.test(metadata.name)) continue;
      const patch = { rules: rules.filter((rule) => !isAdded(rule)).map(charts) };
      await lab.patch(kind, metadata.namespace, metadata.name, patch);
    }
    await eventually(async () => {
      const refused = (await allWrongAnswers(tenant)).map((line) => line.replace(/ \/.*\/(\w+)\?.*:/, " $1"));
      assert.deepEqual(refused, [
        "acme-cluster-autoscaler: PATCH scale 403",
        "acme-kcsi: PUT removevolume 403",
        "acme-kcsi: GET volumesnapshots 403",
        "acme-kcsi: GET volumesnapshotclasses 403",
      ]);
    });
  });
}

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { projectRoot } from "../../support/shared-data";
import { Stack } from "./stack";

const name = "talos-fleet";
const namespace = "default";

async function operatorKubeconfig(lab) {
  const page = readFileSync(join(projectRoot, "docs/reference/management-cluster.md"), "utf8");
  const role = parse(/```yaml\n([^`]*kind: ClusterRole[^`]*)```/.exec(page)[1]);
  await lab.create(
    role,
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace } },
    {
      apiVersion: role.apiVersion,
      kind: "ClusterRoleBinding",
      metadata: { name },
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: role.kind, name: role.metadata.name },
      subjects: [{ kind: "ServiceAccount", name, namespace }],
    },
  );
  const token = await lab.kubectl(["create", "token", name, "--namespace", namespace, "--duration", "4h"]);
  assert.equal(token.status, 0, token.stderr);

  const config = parse(readFileSync(lab.sandbox.kubeconfig, "utf8"));
  for (const entry of config.users) entry.user = { token: token.stdout.trim() };
  const kubeconfig = join(lab.dir, "operator.kubeconfig");
  writeFileSync(kubeconfig, JSON.stringify(config));
  const asked = await lab.kubectl(["--kubeconfig", kubeconfig, "auth", "can-i", "create", "pods"]);
  assert.equal(asked.stdout.trim(), "no", asked.output);
  return kubeconfig;
}

/** Gives the calling suite a way to make stacks that run with only the role that the docs give. */
export function useOperator(lab) {
  let sandbox;
  before(async () => {
    const kubeconfig = await operatorKubeconfig(lab);
    sandbox = { ...lab.sandbox, kubeconfig, env: { ...lab.sandbox.env, KUBECONFIG: kubeconfig } };
  });
  return { stack: (stack) => Stack.create(sandbox, join(lab.dir, "projects", stack), stack) };
}

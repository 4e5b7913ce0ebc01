import { createHash } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import { secretNames, tenantId } from "../base/kubernetes/names";
import { readEncryption, readEncryptionKey } from "../live/encryption";
import { ifReadable, unreadable } from "../live/errors";
import { keySecret, keyStash } from "../model/control-plane/encryption";
import type { ControlPlane } from "../model/control-plane/resolve";
import { enforce } from "../runtime/checks";
import { unlessSkipped } from "../runtime/outputs";
import type { Scope } from "../runtime/scope";

/**
 * Registers the key that the tenant's Secrets are encrypted with, if it has one. A key that the cluster holds is always
 * taken up, whoever put it there: a killed update, a restore, or a stack whose state is lost.
 */
export function registerEncryptionKey(
  scope: Scope,
  controlPlane: ControlPlane,
  facts: pulumi.Stash,
): pulumi.Resource[] {
  const { cluster, settings, encryption } = controlPlane;
  if (!encryption) return [];
  const protect = settings.deletionProtection || undefined;
  const existing = ifReadable(readEncryptionKey(scope.live, cluster));
  const fresh = new random.RandomPassword(
    `${scope.name}/${keyStash}`,
    { length: 64, special: false },
    { parent: scope.component },
  );
  const key = unlessSkipped(fresh.result).apply(async (password) => {
    const found = await existing;
    return typeof found === "string" ? found : createHash("sha256").update(password).digest("base64");
  });

  async function newKeyProblem(): Promise<string | undefined> {
    const found = await existing;
    const secret = `Secret ${cluster.namespace}/${secretNames(cluster).atRest}`;
    if (found === unreadable)
      return pulumi.runtime.isDryRun() ? undefined : `${secret} cannot be read from the cluster. Run again.`;
    const applied = found ? undefined : (await readEncryption(scope.live, cluster))?.applied;
    if (applied === undefined || applied === "foreign") return undefined;
    return (
      `The API servers of ${tenantId(cluster)} run with a key that is neither in this stack nor in ${secret}, and a ` +
      "new one could not read their Secrets. Put that Secret back, or restore the tenant from a backup."
    );
  }
  const saved = scope.saveOnce(keyStash, pulumi.secret(key), {
    protect,
    dependsOn: facts,
    hooks: { beforeCreate: [scope.hook(keyStash, () => enforce(newKeyProblem()))] },
  });
  const stringData = pulumi
    .secret(unlessSkipped(saved.output as pulumi.Output<string>))
    .apply((value) => keySecret(cluster, value).stringData);
  return [scope.object(keySecret(cluster), { fields: { stringData }, protect, dependsOn: saved })];
}

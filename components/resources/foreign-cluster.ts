/** Links a pool to a control plane that something else owns. */
import * as pulumi from "@pulumi/pulumi";
import { secretNames } from "../base/kubernetes/names";
import { ifReadable, unreadable } from "../live/errors";
import { readTokens } from "../live/identity";
import type { Cluster } from "../model/cluster/cluster";
import { tokenNames, tokenProblem, type Tokens } from "../model/identity/tokens";
import { settle, unlessSkipped } from "../runtime/outputs";
import type { Scope } from "../runtime/scope";
import type { ControlPlaneLink } from "./control-plane";
import { type JoinArgs, saveJoinInputs } from "./join-inputs";

/** The cluster's tokens, which must be secrets. */
export type TokenArgs = pulumi.Input<{ readonly [Name in keyof Tokens]: pulumi.Input<string> }>;

export function linkForeignCluster(
  scope: Scope,
  cluster: Cluster,
  tokens?: TokenArgs,
  join?: JoinArgs,
): ControlPlaneLink {
  const read = async (): Promise<Partial<Tokens>> => {
    const found = await ifReadable(readTokens(scope.live, cluster));
    return found === unreadable ? {} : (found ?? {});
  };
  // As an Output, the URN would make the saved tokens depend on the whole pool, which itself waits for them.
  const registered = settle(scope.component.urn);
  const current = pulumi.secret<Partial<Record<keyof Tokens, unknown>>>(tokens ?? registered.then(read));
  const source = tokens ? "secrets" : `Secret ${cluster.namespace}/${secretNames(cluster).talos}`;
  const complete = scope.hook(
    "tokens",
    async () => {
      const found = await settle(current);
      const problems = tokenNames.filter((name) => tokenProblem(name, found?.[name]));
      if (problems.length > 0)
        throw new Error(`${source} has no usable ${problems.join(", ")}. Pass the cluster's tokens as secrets.`);
    },
    { inPreview: false },
  );
  const { credentialsGeneration, tokens: generations } = cluster;
  const name = `tokens-${credentialsGeneration}-${generations.bootstrapGeneration}-${generations.talosGeneration}`;
  const saved = scope.saveOnce(name, current, { hooks: { beforeCreate: [complete] } });
  return {
    cluster,
    tokens: pulumi.secret(unlessSkipped(saved.output as pulumi.Output<Tokens>)),
    join: saveJoinInputs(scope, cluster, [], join),
    after: [...scope.resources],
  };
}

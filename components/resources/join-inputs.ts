import * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../model/cluster/cluster";
import { joinInputNames, type JoinInputs } from "../model/identity/join";
import { joinSources, readJoinInputs } from "../live/identity";
import { ClusterError } from "../live/errors";
import { withoutUndefined } from "../base/values/data";
import { tenantId } from "../base/kubernetes/names";
import { settle } from "../runtime/outputs";
import type { Scope } from "../runtime/scope";
import { unlessSkipped } from "../engine/skipped";

/** Run-time inputs that a caller already has. The rest are read from the management cluster. */
export type JoinArgs = { readonly [Name in keyof JoinInputs]?: pulumi.Input<string> };

/**
 * Stamps the run-time inputs once for each `credentialsGeneration`. Later runs read them again only to warn.
 * @param after The resources whose existence implies theirs. While one is yet to be created, they are unknown.
 */
export function stampJoinInputs(
  scope: Scope,
  cluster: Cluster,
  after: readonly pulumi.CustomResource[],
  given: JoinArgs = {},
): pulumi.Output<JoinInputs> {
  let failure = "";
  const read = async (known: Partial<JoinInputs>): Promise<Partial<JoinInputs>> => {
    if (joinInputNames.every((name) => known[name])) return known;
    try {
      return withoutUndefined({ ...(await readJoinInputs(scope.live, cluster)), ...withoutUndefined(known) });
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      failure = ` ${error.message}`;
      return {};
    }
  };
  const current = pulumi
    .output({ known: given, ids: after.map(({ id }) => id), started: settle(scope.component.urn) })
    .apply(({ known }) => read(known));

  const sources = joinSources(cluster);
  const complete = scope.hook(
    "join-inputs",
    async () => {
      const found = await settle(current);
      const missing = joinInputNames.filter((name) => !found?.[name]).map((name) => sources[name]);
      if (missing.length === 0) return;
      const otherwise = found?.resolver ? "" : ", or set platform.resolver";
      throw new Error(
        `The workers of ${tenantId(cluster)} need ${missing.join(", and ")}.${failure} Run again once that exists${otherwise}.`,
      );
    },
    { inPreview: false },
  );
  const stamp = scope.stamp(`join-inputs-${cluster.credentialsGeneration}`, current, {
    dependsOn: [...after],
    hooks: { beforeCreate: [complete] },
  });
  const stamped = unlessSkipped(stamp.output as pulumi.Output<JoinInputs>);

  pulumi.all([stamped, current]).apply(([old, now]) => {
    // A resolver in the files is an input like any other, and takes effect at once.
    const watched = joinInputNames.filter((name) => name !== "resolver" || !cluster.platform.resolver);
    const moved = watched.filter((name) => now[name] && now[name] !== old[name]).map((name) => sources[name]);
    if (moved.length === 0) return;
    scope.warn(
      `Since the workers of ${tenantId(cluster)} were configured, ${moved.join(", and ")} changed. New workers may fail to ` +
        `join. Set credentialsGeneration: ${cluster.credentialsGeneration + 1} to take up the change, which replaces every worker.`,
    );
  });
  return stamped;
}

import * as pulumi from "@pulumi/pulumi";
import { meantKey } from "../base/checks/nearest";
import type { Report } from "../base/checks/problems";
import { tenantId } from "../base/kubernetes/names";
import { withoutUndefined } from "../base/values/data";
import { seconds } from "../base/values/duration";
import { poll } from "../live/cluster";
import { ClusterError } from "../live/errors";
import { joinSources, readJoinInputs } from "../live/identity";
import type { Cluster } from "../model/cluster/cluster";
import { joinInputNames, type JoinInputs } from "../model/identity/join";
import { isDeferred } from "../runtime/late/values";
import { settle, unlessSkipped } from "../runtime/outputs";
import type { Scope } from "../runtime/scope";

/** Run-time inputs that a caller already has. The rest are read from the management cluster. */
export type JoinArgs = {
  /**
   * The address at which workers reach the control plane.
   * @default that of the Service which has the cluster's name
   */
  readonly apiAddress?: pulumi.Input<string>;
  /**
   * The address of the workers' DNS server.
   * @default `platform.resolver`, or else that of the Service kube-system/kube-dns
   */
  readonly resolver?: pulumi.Input<string>;
  /**
   * The Talos CA's certificate, in base64.
   * @default the one in the cluster's `-talos-ca` Secret
   */
  readonly talosCa?: pulumi.Input<string>;
  /**
   * The Kubernetes CA's certificate, in base64.
   * @default the one in the cluster's `-ca` Secret
   */
  readonly kubernetesCa?: pulumi.Input<string>;
};

/** It only warns, since release 0.1.0 deployed a program with any key here. */
export function checkJoin(join: JoinArgs | undefined, report: Report): void {
  if (isDeferred(join)) return;
  const known: readonly string[] = joinInputNames;
  for (const key of Object.keys(join ?? {}).filter((key) => !known.includes(key))) {
    const meant = meantKey(key, known);
    const remedy = meant ? `Write ${meant}` : `Use one of ${known.join(", ")}`;
    report.at("join", key).warn("unknown-key", `This is not a known key, so its value is not used. ${remedy}.`);
  }
}

/**
 * Saves the run-time inputs once for each `credentialsGeneration`. Later runs read them again only to warn.
 * @param after The resources that must exist before the inputs can be read. Until then the inputs are unknown.
 */
export function saveJoinInputs(
  scope: Scope,
  cluster: Cluster,
  after: readonly pulumi.CustomResource[],
  given: JoinArgs = {},
): pulumi.Output<JoinInputs> {
  let failure = "";
  const read = async (known: Partial<JoinInputs>): Promise<Partial<JoinInputs>> => {
    if (joinInputNames.every((name) => known[name])) return known;
    const look = async () =>
      withoutUndefined({ ...(await readJoinInputs(scope.live, cluster)), ...withoutUndefined(known) });
    // A control plane that is created hibernated is not awaited, so Kamaji may still be making its Service and its CA.
    const waits = cluster.hibernated && after.length > 0 && !pulumi.runtime.isDryRun();
    const complete = (found: Partial<JoinInputs>) => (found.apiAddress && found.kubernetesCa ? found : undefined);
    try {
      const patience = seconds(cluster.platform.timeouts.controlPlane);
      return (waits ? await poll(patience, () => look().then(complete)) : undefined) ?? (await look());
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
  const stash = scope.saveOnce(`join-inputs-${cluster.credentialsGeneration}`, current, {
    dependsOn: [...after],
    hooks: { beforeCreate: [complete] },
  });
  const saved = unlessSkipped(stash.output as pulumi.Output<JoinInputs>);

  pulumi.all([saved, current]).apply(([old, now]) => {
    // A resolver in the files is an input like any other, and takes effect at once.
    const watched = joinInputNames.filter((name) => name !== "resolver" || !cluster.platform.resolver);
    const moved = watched.filter((name) => now[name] && now[name] !== old[name]).map((name) => sources[name]);
    if (moved.length === 0) return;
    scope.warn(
      `Since the workers of ${tenantId(cluster)} were configured, ${moved.join(", and ")} changed. New workers may fail to ` +
        `join. Set credentialsGeneration: ${cluster.credentialsGeneration + 1} to take up the change, which replaces every worker.`,
    );
  });
  return saved;
}

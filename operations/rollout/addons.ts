/** A tenant's addons, and the controllers that run for it on the management cluster. */
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { conditionOf, type Found, titleOf } from "../../components/live/objects";
import type { LiveView } from "../../components/live/view";
import { broken, describeCommand, quoted, type StatusFinding } from "../status/diagnosis";

export interface Unready {
  readonly title: string;
  /** False while its controller is still at work on it. */
  readonly failed: boolean;
  readonly finding: StatusFinding;
}

function unready(object: Found<"HelmRelease" | "Deployment">): Unready | undefined {
  const { generation = 0, deletionTimestamp } = object.metadata;
  if (deletionTimestamp || (object.kind === "HelmRelease" && object.spec?.suspend)) return undefined;
  const state: (ReturnType<typeof conditionOf> & { observedGeneration?: number }) | undefined = conditionOf(
    object,
    "Ready",
    "Available",
  );
  // Until its controller has seen the change, the condition is about what it was before.
  const seen = (object.kind === "Deployment" ? object.status : state)?.observedGeneration ?? 0;
  if (state?.status === "True" && seen >= generation) return undefined;
  const title = titleOf(object);
  const why = state?.status === "True" ? ": its controller has not taken up the change." : quoted(state);
  const finding = broken("addon", `${title} is not ready${why}`, `See: ${describeCommand(object)}`);
  return {
    title,
    failed: state?.status === "False",
    finding: { ...finding, subject: `addon ${object.metadata.name}` },
  };
}

/** The view must have HelmReleases, Deployments and Machines. A tenant with no Node, such as a hibernated one, runs no addon. */
export function unreadyAddons(view: LiveView, tenant: ClusterRef): Unready[] {
  const hasNode = view.tenant(tenant).machines.some(({ node }) => node);
  return view
    .of(tenant, "HelmRelease", "Deployment")
    .filter(({ kind }) => hasNode || kind === "Deployment")
    .flatMap((object) => unready(object) ?? []);
}

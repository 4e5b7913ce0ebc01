/** Every container that we render, in the management cluster or inside a tenant. */
import { combinations, storageInside } from "../components/model/substrate/samples";
import { render } from "../support/fleets";

function containersOf(objects, side) {
  return objects.flatMap(({ kind, metadata: { namespace }, spec }) => {
    const pod =
      kind === "KamajiControlPlane"
        ? { containers: spec.deployment.extraContainers }
        : ["Deployment", "DaemonSet"].includes(kind) && spec.template.spec;
    if (!pod) return [];
    return [...(pod.initContainers ?? []), ...pod.containers].map((container) => ({ side, namespace, pod, container }));
  });
}

/** A tenant for each profile, API version and substrate, on a Kubernetes version for each stock autoscaler. */
export const workloads = () =>
  combinations.flatMap(({ title, profile, clusterApiVersion, substrate, fleet }) =>
    ["v1.33", "v1.35"].map((version) => {
      const namespace = [profile, clusterApiVersion, substrate, version.replace(".", "-")].join("-");
      const objects = render(fleet({ tenant: { namespace, version } }));
      const inside = objects.some(({ metadata }) => metadata.name === "acme-storage") ? storageInside(objects) : [];
      const containers = [...containersOf(objects, "management"), ...containersOf(inside, "tenant")];
      return { title: `${title} at ${version}`, profile, substrate, namespace, objects, inside, containers };
    }),
  );

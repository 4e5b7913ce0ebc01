/** The steps that use the tenant as its customer would. Each returns what it saw, or throws `StepFailed`. */
import { randomUUID } from "node:crypto";
import { isIPv6 } from "node:net";
import { kinds } from "../../components/base/kubernetes/kinds";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { tenantDomain } from "../../components/base/kubernetes/names";
import { substrateOf } from "../../components/model/substrate";
import { type Obstacle, StepFailed } from "./model";
import type { Trial } from "./trial";
import { claim, hindrance, loadBalancer, pod, remove, start, webPort } from "./workloads";

/** Starts a pod and waits for a phase. `misbehaves` is what it means if the pod runs and does not get there. */
async function runPod(trial: Trial, object: Manifest, phase: "Running" | "Succeeded", misbehaves: Obstacle) {
  const { name } = object.metadata;
  await start(trial, object);
  await trial.until(async () => {
    const live = await trial.inside.get(kinds.Pod, object.metadata);
    const now = live?.status?.phase ?? "Pending";
    if (now === phase) return { found: true };
    if (now === "Failed") throw new StepFailed(misbehaves);
    if (now !== "Pending") return misbehaves;
    return {
      link: misbehaves.link === "volume" ? "volume" : "pod",
      message: `Pod ${name} has not started${hindrance(live)}`,
      remedy: trial.see(`describe pod ${name}`),
    };
  });
}

export async function resolvingPod(trial: Trial): Promise<string> {
  const argument = `kubernetes.default.svc.${tenantDomain}`;
  const script = 'until nslookup -type=a "$0"; do sleep 2; done';
  await runPod(trial, pod(trial.throwaway.tenant, { name: "dns", script, argument }), "Succeeded", {
    link: "dns",
    message: `A pod runs, but cannot resolve ${argument}.`,
    remedy: trial.see("get pods --all-namespaces"),
  });
  return `A pod ran, and resolved ${argument}.`;
}

export function withoutVolumes({ cluster, throwaway }: Trial): string | undefined {
  const objects = substrateOf(cluster).storage(cluster)?.objects(throwaway.tenant.addons.images) ?? [];
  return objects.some(({ kind }) => kind === "StorageClass") ? undefined : "The tenant offers no StorageClass.";
}

export async function volume(trial: Trial): Promise<string> {
  const argument = randomUUID();
  const job = (name: string, script: string) =>
    pod(trial.throwaway.tenant, { name, script, argument, mountsClaim: true });
  const failure = (message: string): Obstacle => ({ link: "volume", message, remedy: trial.see("describe pvc,pods") });
  const writer = job("writer", 'echo "$0" > /data/proof && sync');
  await start(trial, claim);
  await runPod(trial, writer, "Succeeded", failure("A pod could not write to its volume."));
  await remove(trial, writer);
  await trial.until(async () =>
    (await trial.inside.get(kinds.Pod, writer.metadata))
      ? failure("The pod that wrote to the volume was deleted, but has not gone.")
      : { found: true },
  );
  const reader = job("reader", 'test "$(cat /data/proof)" = "$0"');
  await runPod(trial, reader, "Succeeded", failure("A second pod did not find what the first wrote to the volume."));
  return "A second pod read what a deleted one had written to a volume.";
}

export const withoutLoadBalancers = ({ cluster }: Trial): string | undefined =>
  substrateOf(cluster).workersArePods ? undefined : `Tenants on ${cluster.substrate} have no load balancers.`;

/** The request comes from this machine: inside the tenant, the CNI would answer it without the load balancer. */
export async function balancedService(trial: Trial): Promise<string> {
  const argument = randomUUID();
  const script = `mkdir /www && printf %s "$0" > /www/index.html && exec httpd -f -p ${webPort} -h /www`;
  const web = pod(trial.throwaway.tenant, { name: "web", script, argument });
  const failure = (message: string, remedy: string): Obstacle => ({ link: "load-balancer", message, remedy });
  await runPod(trial, web, "Running", failure("The web server has stopped.", trial.see(`logs ${web.metadata.name}`)));
  await start(trial, loadBalancer);
  const url = await trial.until(async () => {
    const live = await trial.inside.get(kinds.Service, loadBalancer.metadata);
    const ingress = live?.status?.loadBalancer?.ingress?.[0];
    const host = ingress?.ip ?? ingress?.hostname;
    if (!host) {
      const remedy = "Check that the management cluster has a load balancer with a free address.";
      return failure("A Service of type LoadBalancer got no address.", remedy);
    }
    const found = `http://${isIPv6(host) ? `[${host}]` : host}:${live?.spec?.ports?.[0]?.port}/`;
    const answer = await fetch(found, { redirect: "manual", signal: AbortSignal.timeout(5000) })
      .then((response) => response.text())
      .catch((error: Error) => error);
    if (answer === argument) return { found };
    const why =
      answer instanceof Error ? ((answer.cause as Error | undefined) ?? answer).message : "another server answered";
    return failure(
      `The Service has the address ${host}, but this machine does not reach the pod there: ${why}.`,
      "Run verify from a machine with a route to that address. If this one has it, check the load balancer.",
    );
  });
  return `This machine reached a pod at ${url}.`;
}

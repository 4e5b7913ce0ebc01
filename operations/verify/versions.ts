/** The versions of the programs that a run has tested, for a report that someone else can act on. */
import type { Deployment } from "kubernetes-types/apps/v1";
import { kinds } from "../../components/base/kubernetes/kinds";
import { isKind } from "../../components/base/kubernetes/live-object";
import type { LiveCluster } from "../../components/live/cluster";
import { ifReadable, unreadable } from "../../components/live/errors";
import { substrates } from "../../components/model/substrate";
import { tenantManifests } from "../../components/model/tenant/manifests";
import type { Tenant } from "../../components/model/tenant/resolve";
import { serverVersion } from "../kubeconfig/reach";

/** Each controller, by the last part of its image's repository, which a mirror keeps. */
const controllers: Readonly<Record<string, string>> = {
  "cluster-api": "cluster-api-controller",
  kamaji: "kamaji",
  "kamaji-provider": "cluster-api-control-plane-provider-kamaji",
  "talos-bootstrap-provider": "cluster-api-talos-controller",
  ...Object.fromEntries(Object.entries(substrates).map(([name, it]) => [`${name}-provider`, it.providerImage])),
  kubevirt: "virt-controller",
  cdi: "cdi-controller",
  "cert-manager": "cert-manager-controller",
  flux: "helm-controller",
};

function imagesOf({ spec }: Pick<Deployment, "spec">): { name: string; version: string }[] {
  return (spec?.template.spec?.containers ?? []).map(({ image = "" }) => {
    const [reference = "", digest] = image.split("@");
    const [name = "", tag] = reference.split("/").at(-1)!.split(":");
    return { name, version: tag ?? digest ?? "latest" };
  });
}

/** The management cluster's controllers as they run, and the tenant's own as they are deployed. */
export async function readVersions(live: LiveCluster, tenant: Tenant): Promise<Record<string, string | null>> {
  const deployments = await ifReadable(live.list(kinds.Deployment));
  const running = deployments === unreadable ? [] : deployments.flatMap(imagesOf);
  const versionOf = (image: string) => running.find(({ name }) => name === image)?.version ?? null;
  const own = tenantManifests(tenant).flatMap((object) => (isKind(object, kinds.Deployment) ? imagesOf(object) : []));
  return {
    kubernetes: (await serverVersion(live)) ?? null,
    ...Object.fromEntries(Object.entries(controllers).map(([controller, image]) => [controller, versionOf(image)])),
    ...Object.fromEntries(own.map(({ name, version }) => [name, version])),
    talos: tenant.pools[0]?.machine.flavour.version ?? null,
  };
}

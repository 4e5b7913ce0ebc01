import * as pulumi from "@pulumi/pulumi";
import { LiveCluster } from "../live/cluster";
import type { Connection } from "../live/credentials";
import { ClusterError } from "../live/errors";

/** A management cluster, as one Kubernetes provider reaches it. */
export interface Site {
  /** Tells the hooks of several providers apart. */
  readonly name: string;
  readonly live: LiveCluster;
}

const sites = new Map<pulumi.ProviderResource | undefined, Site>();

async function connectionOf(provider: pulumi.ProviderResource | undefined): Promise<Connection> {
  if (!provider) {
    const config = new pulumi.Config("kubernetes");
    return { kubeconfig: config.get("kubeconfig"), context: config.get("context"), cluster: config.get("cluster") };
  }
  // A provider's inputs are also its outputs, though its type does not say so.
  const outputs = provider as unknown as Record<keyof Connection, { promise(withUnknowns: true): Promise<string> }>;
  // A preview calls a setting that was left out unknown too. Only one that really is has the marker as its value.
  const settings = await Promise.all(
    [outputs.kubeconfig, outputs.context, outputs.cluster].map((o) => o.promise(true)),
  );
  if (settings.some(pulumi.isUnknown)) throw new ClusterError("The provider's settings are not known yet.");
  const [kubeconfig, context, cluster] = settings;
  return { kubeconfig, context, cluster };
}

/** The site of an explicit provider, or of the default one. */
export function siteOf(provider: pulumi.ProviderResource | undefined): Site {
  const site = sites.get(provider) ?? {
    name: provider ? pulumi.resourceName(provider) : "default",
    live: new LiveCluster(() => connectionOf(provider)),
  };
  sites.set(provider, site);
  return site;
}

/** The Kubernetes provider that a component's children will use. */
export const providerOf = (component: pulumi.Resource): pulumi.ProviderResource | undefined =>
  component.getProvider("kubernetes:core/v1:Secret");

import * as pulumi from "@pulumi/pulumi";
import { ClusterError, type Connection, LiveCluster } from "../live/cluster";
import { settle } from "./outputs";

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
  const { kubeconfig, context, cluster } = provider as unknown as Record<keyof Connection, pulumi.Output<string>>;
  const connection = await settle({ kubeconfig, context, cluster });
  if (!connection) throw new ClusterError("The provider's settings are not known yet.");
  return connection;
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

import * as pulumi from "@pulumi/pulumi";
import { LiveCluster } from "../live/cluster";
import type { Connection } from "../live/credentials";
import { ClusterError } from "../live/errors";
import { bareMocksProblem, hasBareMocks, replacements } from "./mocks";
import { perRun } from "./per-run";
import { providerSetting } from "./sdk";

/** A management cluster, as one Kubernetes provider reaches it. */
export interface Site {
  /** Tells the hooks of several providers apart. */
  readonly name: string;
  readonly live: LiveCluster;
}

const sites = perRun(() => new Map<pulumi.ProviderResource | undefined, Site>());

async function connectionOf(provider: pulumi.ProviderResource | undefined): Promise<Connection> {
  if (!provider) {
    const config = new pulumi.Config("kubernetes");
    return { kubeconfig: config.get("kubeconfig"), context: config.get("context"), cluster: config.get("cluster") };
  }
  const settings = await Promise.all(
    ["kubeconfig", "context", "cluster"].map(async (name) => providerSetting<string>(provider, name)),
  );
  if (settings.some(pulumi.isUnknown)) throw new ClusterError("The provider's settings are not known yet.");
  const [kubeconfig, context, cluster] = settings;
  return { kubeconfig, context, cluster };
}

function clusterOf(provider: pulumi.ProviderResource | undefined): LiveCluster {
  if (hasBareMocks()) return new LiveCluster(() => Promise.reject(new ClusterError(bareMocksProblem)));
  return new LiveCluster(() => connectionOf(provider));
}

/** The site of an explicit provider, or of the default one. */
export function siteOf(provider: pulumi.ProviderResource | undefined): Site {
  const site = sites().get(provider) ?? {
    name: provider ? pulumi.resourceName(provider) : "default",
    live: replacements().live ?? clusterOf(provider),
  };
  sites().set(provider, site);
  return site;
}

/** The Kubernetes provider that a component's children will use. */
export const providerOf = (component: pulumi.Resource): pulumi.ProviderResource | undefined =>
  component.getProvider("kubernetes:core/v1:Secret");

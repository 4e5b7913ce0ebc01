/** The administrator's kubeconfig as an Output, for a program that deploys into the tenant which it made. */
import * as pulumi from "@pulumi/pulumi";
import * as z from "zod";
import * as field from "../base/checks/fields";
import { kinds } from "../base/kubernetes/kinds";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { secretNames, tenantId } from "../base/kubernetes/names";
import { secretValue } from "../live/cluster";
import { adminKey, rebuild, serverProblem } from "../live/kubeconfig";
import { Refusal } from "../runtime/arguments";
import { neededToUpdate } from "../runtime/checks";
import { unlessSkipped } from "../runtime/outputs";
import type { Scope } from "../runtime/scope";
import { unknown } from "../runtime/sdk";

/** Where the `kubeconfig` output dials. With neither field, that is the tenant's host. */
export type KubeconfigArgs = {
  /**
   * Dial the tenant's Service, for a program that runs in a pod of the management cluster.
   * @default false
   */
  readonly inCluster?: boolean;
  /**
   * Dial this URL, such as that of a tunnel.
   * @default the tenant's host
   */
  readonly server?: pulumi.Input<string>;
};

export const kubeconfigArgsSchema = z
  .strictObject({ inCluster: z.boolean().optional(), server: field.text(serverProblem).optional() })
  .refine(({ inCluster, server }) => !(inCluster && server), "inCluster and server each choose the address. Give one.")
  .optional();

/** The same, once it is known and checked. */
export type KubeconfigAddress = NonNullable<z.output<typeof kubeconfigArgsSchema>>;

/**
 * It is read in every run, so a certificate that Kamaji has renewed is taken up. The Secret that it comes from holds no
 * CA's key. The caller marks it as secret.
 */
export function adminKubeconfig(
  scope: Scope,
  cluster: ClusterRef,
  controlPlane: pulumi.CustomResource,
  { inCluster, server }: KubeconfigAddress,
  host?: string,
): pulumi.Output<string> {
  const name = secretNames(cluster).adminKubeconfig;
  const read = async () => {
    const secret = await neededToUpdate(scope.live.get(kinds.Secret, { namespace: cluster.namespace, name }));
    const text = secretValue(secret, adminKey(inCluster));
    const kubeconfig = rebuild(text ?? "", cluster, server, inCluster ? undefined : host);
    if (kubeconfig) return JSON.stringify(kubeconfig);
    if (pulumi.runtime.isDryRun()) return unknown;
    // A provider that is given no kubeconfig would fall back on the management cluster's.
    throw new Refusal(
      `kubeconfig: Secret ${cluster.namespace}/${name} has no whole kubeconfig. See \`talos-fleet status ` +
        `${tenantId(cluster)}\`, and run again once the control plane has started.`,
    );
  };
  return unlessSkipped(controlPlane.id).apply(read);
}

export const notAskedFor = (component: pulumi.Resource): Refusal =>
  new Refusal(
    `kubeconfig: ${pulumi.resourceName(component)} has this output only on request, because it puts an ` +
      "administrator's credential in state. Add the argument kubeconfig: {}.",
  );

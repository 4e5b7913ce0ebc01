import * as pulumi from "@pulumi/pulumi";
import { checkShape } from "../base/checks/shape";
import { clusterRefSchema } from "../model/cluster/schema";
import { checkArguments, Checked, platformArgument } from "../runtime/arguments";
import { Scope } from "../runtime/scope";
import type { Platform } from "../model/platform/resolve";
import type { PlatformArgs } from "../model/platform/schema";
import { seconds } from "../base/values/duration";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { secretNames } from "../base/kubernetes/names";
import { pkiManifests } from "../model/identity/pki";

export interface TalosPkiArgs extends ClusterRef {
  /** Gives the labels of its profile, and the time to wait. @default the `cozystack` profile */
  readonly platform?: PlatformArgs;
}

interface Plan extends ClusterRef {
  readonly platform: Platform;
  readonly after?: pulumi.Resource[];
}

/** The Talos CA and the signer's certificate, both from cert-manager. Their keys never leave the cluster. */
export class TalosPki extends pulumi.ComponentResource {
  /** The name of the Secret that holds the CA. */
  readonly caSecretName: pulumi.Output<string>;
  /** The name of the Secret that holds the signer's certificate. */
  readonly signerSecretName: pulumi.Output<string>;
  /** @internal */
  readonly ca: pulumi.CustomResource;

  constructor(name: string, args: TalosPkiArgs, opts?: pulumi.ComponentResourceOptions);
  /** @internal */
  constructor(name: string, args: Checked<Plan>, opts?: pulumi.ComponentResourceOptions);
  constructor(name: string, args: TalosPkiArgs | Checked<Plan>, opts: pulumi.ComponentResourceOptions = {}) {
    const plan = args instanceof Checked ? args.value : check(name, args);
    super("talos-fleet:index:TalosPki", name, {}, opts);
    const scope = new Scope(this, name);
    const manifests = pkiManifests(plan, plan.platform.profile);
    const steering = {
      waitFor: "condition=Ready",
      timeoutSeconds: String(seconds(plan.platform.timeouts.controlPlane)),
    };

    const selfSigner = scope.object(manifests.selfSigner, { dependsOn: plan.after });
    this.ca = scope.object(manifests.ca, { dependsOn: selfSigner, steering });
    const issuer = scope.object(manifests.issuer, { dependsOn: this.ca });
    const signer = scope.object(manifests.signer, { dependsOn: issuer, steering });

    this.caSecretName = this.ca.urn.apply(() => secretNames(plan).talosCa);
    this.signerSecretName = signer.urn.apply(() => secretNames(plan).signer);
    this.registerOutputs({ caSecretName: this.caSecretName, signerSecretName: this.signerSecretName });
  }
}

function check(name: string, { platform: platformArgs, ...args }: TalosPkiArgs): Plan {
  return checkArguments(`TalosPki ${name}`, (report) => {
    const platform = platformArgument(platformArgs, report);
    const cluster = checkShape(clusterRefSchema, args, report);
    return cluster && { ...cluster, platform };
  });
}

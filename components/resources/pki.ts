import * as pulumi from "@pulumi/pulumi";
import { checkShape } from "../base/checks/shape";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { secretNames } from "../base/kubernetes/names";
import { seconds } from "../base/values/duration";
import { pkiManifests } from "../model/identity/pki";
import type { Platform } from "../model/platform/resolve";
import { type Checker, platformArgument } from "../runtime/arguments";
import { Component, Members } from "../runtime/component";
import { ArgumentResolver } from "../runtime/late/resolver";
import { dependingOn } from "../runtime/outputs";
import { Scope } from "../runtime/scope";
import type { ClusterArgs, ClusterRefArgs, PlatformArgs } from "./args/generated";
import type { TenantInputs } from "./args/generated-inputs";
import type { WithInputs } from "./args/inputs";
import { pkiArgsSchema } from "./args/schemas";

/** The cluster that the certificates are for. */
export interface TalosPkiArgs extends Readonly<ClusterRefArgs>, Readonly<Pick<ClusterArgs, "labels">> {
  /**
   * Gives the labels of its profile, and the time to wait.
   * @default the `cozystack` profile
   */
  readonly platform?: PlatformArgs;
}

/** The arguments, with an Output allowed wherever one can be taken. */
export type TalosPkiInputs = WithInputs<TalosPkiArgs, TenantInputs>;

interface Resolved extends ClusterRef {
  readonly platform: Platform;
  readonly after?: pulumi.Resource[];
}

/** The Talos CA and the signer's certificate, both from cert-manager. Their keys never leave the cluster. */
export class TalosPki extends Component {
  /** The name of the Secret that holds the CA. */
  readonly caSecretName: pulumi.Output<string>;
  /** The name of the Secret that holds the signer's certificate. */
  readonly signerSecretName: pulumi.Output<string>;
  /** The Certificate of the Talos CA. Depending on it waits until it is ready. */
  readonly caCertificate: pulumi.CustomResource;
  /** The Certificate that the signer serves. Depending on it waits until it is ready. */
  readonly signerCertificate: pulumi.CustomResource;
  readonly #members: Members<ReturnType<TalosPki["declare"]>>;

  constructor(name: string, args: TalosPkiInputs, opts: pulumi.ComponentResourceOptions = {}) {
    const { given, options } = pkiArguments.take(name, args, opts);
    super("talos-fleet:index:TalosPki", name, {}, options);
    this.#members = new Members(
      this,
      given.map((resolved) => this.declare(name, resolved)),
    );
    this.caCertificate = this.#members.resource((made) => made.caCertificate);
    this.signerCertificate = this.#members.resource((made) => made.signerCertificate);
    this.caSecretName = this.#members.output((made) => made.caSecretName);
    this.signerSecretName = this.#members.output((made) => made.signerSecretName);
    this.registerOutputs({ caSecretName: this.caSecretName, signerSecretName: this.signerSecretName });
  }

  /** @internal */
  get madeFor(): ClusterRef {
    return this.#members.declared.madeFor;
  }

  /** @internal */
  private declare(name: string, resolved: Resolved) {
    const scope = new Scope(this, name);
    const manifests = pkiManifests(resolved, resolved.platform.profile);
    const steering = {
      waitFor: "condition=Ready",
      timeoutSeconds: String(seconds(resolved.platform.timeouts.controlPlane)),
    };

    const selfSigner = scope.object(manifests.selfSigner, { dependsOn: resolved.after });
    const caCertificate = scope.object(manifests.ca, { dependsOn: selfSigner, steering });
    const issuer = scope.object(manifests.issuer, { dependsOn: caCertificate });
    const signerCertificate = scope.object(manifests.signer, { dependsOn: issuer, steering });

    return {
      caCertificate,
      signerCertificate,
      madeFor: { name: resolved.name, namespace: resolved.namespace },
      caSecretName: dependingOn(caCertificate, secretNames(resolved).talosCa),
      signerSecretName: dependingOn(signerCertificate, secretNames(resolved).signer),
    };
  }
}

export const pkiArguments = new ArgumentResolver(check, {
  title: "TalosPki",
  kind: "tenant",
  objects(resolved) {
    const { selfSigner, ca, issuer, signer } = pkiManifests(resolved, resolved.platform.profile);
    return [selfSigner, ca, issuer, signer];
  },
});

function check({ platform: platformArgs, ...args }: TalosPkiArgs, checker: Checker): Resolved {
  return checker.run((report) => {
    const platform = platformArgument(platformArgs, report);
    const cluster = checkShape(pkiArgsSchema, args, report);
    return cluster && { ...cluster, platform };
  });
}

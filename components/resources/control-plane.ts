import * as pulumi from "@pulumi/pulumi";
import type * as z from "zod";
import { checkShape } from "../base/checks/shape";
import { tenantAnchor } from "./facts";
import { checkArguments, Checked, platformArgument } from "../runtime/arguments";
import { type JoinArgs, stampJoinInputs } from "./join-inputs";
import { Scope } from "../runtime/scope";
import { servingRenewedCertificate } from "./signer-renewal";
import { type JoinInputs, joinPlaceholders } from "../model/identity/join";
import { TalosPki } from "../identity/pki-component";
import { TalosSecrets } from "./secrets";
import type { Tokens } from "../model/identity/tokens";
import { issuerManifests, loginKubeconfig } from "../model/control-plane/oidc/manifests";
import type { PlatformArgs } from "../model/platform/schema";
import type { Cluster } from "../model/cluster/cluster";
import { substrateOf } from "../model/substrate";
import { seconds } from "../base/values/duration";
import { ports, secretNames, serviceNames } from "../base/kubernetes/names";
import { accessPayload, resourceSet, tokenPayload } from "../model/control-plane/inside-tenant";
import { clusterManifest, controlPlaneMonitors, kamajiManifest } from "../model/control-plane/manifests";
import { type ControlPlane, resolveControlPlane } from "../model/control-plane/resolve";
import { controlPlaneSchema } from "../model/control-plane/schema";

/** The generations of the tokens come with `secrets`. */
const argsSchema = controlPlaneSchema.omit({ tokens: true });

export interface TenantControlPlaneArgs extends z.input<typeof argsSchema> {
  /** The management cluster. It must name a `dataStore`. */
  readonly platform: PlatformArgs;
  /** The tokens, made for the same name and namespace. */
  readonly secrets: TalosSecrets;
  /** The certificates, made for the same name and namespace. */
  readonly pki: TalosPki;
  /** Run-time inputs to stamp. @default read from the management cluster */
  readonly join?: JoinArgs;
}

interface Plan {
  readonly controlPlane: ControlPlane;
  readonly secrets: TalosSecrets;
  readonly pki: TalosPki;
  readonly join?: JoinArgs;
  /** Given by a parent that anchors and guards the whole tenant. */
  readonly anchor?: pulumi.Resource;
}

/** What a pool needs from its control plane. */
export interface ControlPlaneLink {
  readonly cluster: Cluster;
  readonly tokens: pulumi.Output<Tokens>;
  readonly join: pulumi.Output<JoinInputs>;
  /** What must exist before a worker can join. */
  readonly after: pulumi.Resource[];
  /** The Cluster, whose deletion takes the pools with it. */
  readonly owner?: pulumi.Resource;
  readonly adopted?: boolean;
}

/** A hosted Kamaji control plane that Talos workers can join. */
export class TenantControlPlane extends pulumi.ComponentResource {
  /** The API's public URL, or its URL inside the management cluster if it has no host. */
  readonly endpoint: pulumi.Output<string>;
  /** The name of the Secret that holds the administrator's kubeconfigs. */
  readonly kubeconfigSecretName: pulumi.Output<string>;
  /** The addresses and certificates that workers are configured with. */
  readonly join: pulumi.Output<JoinInputs>;
  /** @internal */
  readonly link: ControlPlaneLink;

  constructor(name: string, args: TenantControlPlaneArgs, opts?: pulumi.ComponentResourceOptions);
  /** @internal */
  constructor(name: string, args: Checked<Plan>, opts?: pulumi.ComponentResourceOptions);
  constructor(name: string, args: TenantControlPlaneArgs | Checked<Plan>, opts: pulumi.ComponentResourceOptions = {}) {
    const plan = args instanceof Checked ? args.value : check(name, args);
    super("talos-fleet:index:TenantControlPlane", name, {}, opts);
    const scope = new Scope(this, name);
    const { controlPlane, secrets, pki } = plan;
    const { cluster, settings, host } = controlPlane;
    const { kamaji, timeouts } = cluster.platform;
    const protect = settings.deletionProtection || undefined;
    const anchor = plan.anchor ?? tenantAnchor(scope, controlPlane, { opts, seeded: secrets.seeded });

    // Kamaji starts only once the Cluster owns its object, so the Cluster waits for nothing that it names.
    const owner = scope.object(clusterManifest(controlPlane), {
      protect,
      dependsOn: [anchor, secrets],
      // In the foreground, the garbage collector would delete everything at once, outside Cluster API's order.
      steering: { deletionPropagationPolicy: "background", timeoutSeconds: String(5 * seconds(timeouts.teardown)) },
    });
    const infrastructure = scope.object(substrateOf(cluster).infrastructureCluster(cluster), {
      dependsOn: owner,
      deletedWith: owner,
    });
    const issuer = issuerManifests(cluster, settings.oidc).map((object) => scope.object(object, { dependsOn: anchor }));
    const kamajiObject = kamajiManifest(controlPlane);
    const hosted = scope.object(kamajiObject, {
      ...servingRenewedCertificate(scope, cluster, kamajiObject),
      protect,
      dependsOn: [owner, infrastructure, secrets, pki, ...issuer],
      deletedWith: owner,
      steering: {
        waitFor: `jsonpath={${kamaji.initialized}}=true`,
        timeoutSeconds: String(seconds(timeouts.controlPlane)),
      },
    });
    for (const monitor of controlPlaneMonitors(controlPlane)) scope.object(monitor, { dependsOn: anchor });

    // A set skips a payload that does not exist yet, and still reports success.
    const payloads = [
      scope.object(tokenPayload(controlPlane, []), {
        fields: {
          stringData: secrets.bootstrapTokens.apply((tokens) => tokenPayload(controlPlane, tokens).stringData),
        },
        dependsOn: owner,
      }),
      scope.object(accessPayload(controlPlane), { dependsOn: owner }),
    ];
    const set = scope.object(resourceSet(controlPlane), { dependsOn: payloads });

    this.join = stampJoinInputs(scope, cluster, [hosted, pki.ca], plan.join);
    if (settings.oidc.mode === "System" && host) {
      const login = ({ kubernetesCa }: JoinInputs) => loginKubeconfig(cluster, host, kubernetesCa);
      scope.object(login(joinPlaceholders), {
        fields: { stringData: this.join.apply((join) => login(join).stringData) },
        dependsOn: hosted,
      });
    }
    if (!plan.anchor) scope.guard(settings.deletionProtection, [secrets, pki]);

    const after = [hosted, set, ...payloads];
    this.link = { cluster, tokens: secrets.tokens, join: this.join, after, owner, adopted: Boolean(settings.adopted) };
    this.endpoint = pulumi.output(`https://${host ? `${host}:443` : `${serviceNames(cluster)[0]}:${ports.apiServer}`}`);
    this.kubeconfigSecretName = pulumi.output(secretNames(cluster).adminKubeconfig);
    this.registerOutputs({ endpoint: this.endpoint, kubeconfigSecretName: this.kubeconfigSecretName });
  }
}

function check(name: string, { platform: platformArgs, secrets, pki, join, ...args }: TenantControlPlaneArgs): Plan {
  return checkArguments(`TenantControlPlane ${name}`, (report) => {
    const platform = platformArgument(platformArgs, report);
    const settings = checkShape(argsSchema, args, report);
    if (!(pki instanceof TalosPki)) report.at("pki").error("required", "This field is required. Pass a TalosPki.");
    if (!(secrets instanceof TalosSecrets)) {
      report.at("secrets").error("required", "This field is required. Pass a TalosSecrets.");
      return undefined;
    }
    const controlPlane =
      settings && resolveControlPlane({ ...settings, tokens: secrets.generations }, platform, report);
    return controlPlane && { controlPlane, secrets, pki, join };
  });
}

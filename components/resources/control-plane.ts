import * as pulumi from "@pulumi/pulumi";
import { dropIgnored, hazardsUnder } from "../base/checks/hazards";
import { type Report, show } from "../base/checks/problems";
import { checkShape } from "../base/checks/shape";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { ports, secretNames, serviceNames, tenantId } from "../base/kubernetes/names";
import { seconds } from "../base/values/duration";
import type { Cluster } from "../model/cluster/cluster";
import { auditManifests } from "../model/control-plane/audit";
import { accessPayload, resourceSet, tokenPayload } from "../model/control-plane/inside-tenant";
import { clusterManifest, kamajiManifest, surroundingManifests } from "../model/control-plane/manifests";
import { loginKubeconfig } from "../model/control-plane/oidc/manifests";
import { type ControlPlane, hostBeyondKamaji, resolveControlPlane } from "../model/control-plane/resolve";
import { type JoinInputs, joinPlaceholders } from "../model/identity/join";
import type { Tokens } from "../model/identity/tokens";
import { substrateOf } from "../model/substrate";
import { controlPlaneManifests } from "../model/tenant/manifests";
import { type Checker, platformArgument } from "../runtime/arguments";
import { Component, Members } from "../runtime/component";
import { ArgumentResolver } from "../runtime/late/resolver";
import { notYetKnown } from "../runtime/late/rules";
import { isCatchUp } from "../runtime/catch-up";
import type { Site } from "../runtime/connection";
import { dependingOn } from "../runtime/outputs";
import { Scope } from "../runtime/scope";
import { keepingDataStore } from "./data-store-hook";
import type { InheritanceArgs } from "./args/classes";
import type { ControlPlaneArgs, PlatformArgs } from "./args/generated";
import type { TenantInputs } from "./args/generated-inputs";
import type { WithInputs } from "./args/inputs";
import { controlPlaneArgsSchema } from "./args/schemas";
import { inheritTenant } from "./classes";
import { registerEncryptionKey } from "./encryption-key";
import { recordFacts } from "./facts";
import { HazardWatch, located, withHooks } from "./hazards";
import { stoppingWorkers } from "./hibernation";
import { registerIssuer } from "./issuer";
import { checkJoin, type JoinArgs, saveJoinInputs } from "./join-inputs";
import {
  adminKubeconfig,
  type KubeconfigAddress,
  type KubeconfigArgs,
  kubeconfigArgsSchema,
  notAskedFor,
} from "./kubeconfig";
import { neighbourKeyHooks, warnOfNeighbourKeys } from "./neighbour-keys";
import { TalosPki } from "./pki";
import { TalosSecrets } from "./secrets";
import { servingRenewedCertificate } from "./signer-renewal";
import { droppingFlags } from "./stale-flags-hook";
import { protecting } from "./tenant-protection";

/** A tenant's keys, less its pools, addons and `tokens`, with the components that it needs beside them. */
export interface TenantControlPlaneArgs extends ControlPlaneArgs, InheritanceArgs {
  /** The management cluster. It must name a `dataStore`. */
  readonly platform: PlatformArgs;
  /** The tokens, made for the same name and namespace. */
  readonly secrets: TalosSecrets;
  /** The certificates, made for the same name and namespace. */
  readonly pki: TalosPki;
  /**
   * Run-time inputs, of which the first values are saved in state.
   * @default read from the management cluster
   */
  readonly join?: JoinArgs;
  /**
   * Asks for the output `kubeconfig`. `{}` dials the tenant's host.
   * @default none, so no credential of the tenant's API is kept in state
   */
  readonly kubeconfig?: KubeconfigArgs;
}

/** The arguments, with an Output allowed wherever one can be taken. */
export type TenantControlPlaneInputs = WithInputs<TenantControlPlaneArgs, TenantInputs>;

interface Resolved {
  readonly controlPlane: ControlPlane;
  readonly secrets: TalosSecrets;
  readonly pki: TalosPki;
  readonly join?: JoinArgs;
  readonly kubeconfig?: KubeconfigAddress;
  /** Given by a parent, which then records the tenant's facts and protects it from deletion. */
  readonly facts?: pulumi.Stash;
  readonly watch: HazardWatch;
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
  /** The site of the control plane, if this program declares that. */
  readonly site?: Site;
  readonly adopted?: boolean;
  /** The hazards of the tenant, if this program declares its control plane. */
  readonly watch?: HazardWatch;
}

/** A hosted Kamaji control plane that Talos workers can join. */
export class TenantControlPlane extends Component {
  /** The Cluster API Cluster. Deleting it deletes the tenant. */
  readonly cluster: pulumi.CustomResource;
  /** The substrate's counterpart of the Cluster, such as a KubevirtCluster. */
  readonly infrastructureCluster: pulumi.CustomResource;
  /** The KamajiControlPlane. Depending on it waits until the control plane is initialised. */
  readonly kamajiControlPlane: pulumi.CustomResource;
  /**
   * The API's public URL, or its URL inside the management cluster if it has no host. It is known in a first preview,
   * but a resource that uses it waits for the control plane.
   */
  readonly endpoint: pulumi.Output<string>;
  /** The name of the Secret that holds the administrator's kubeconfigs. Using it waits for the control plane. */
  readonly kubeconfigSecretName: pulumi.Output<string>;
  /** The addresses and certificates that workers are configured with. */
  readonly join: pulumi.Output<JoinInputs>;
  readonly #members: Members<ReturnType<TenantControlPlane["declare"]>>;

  constructor(name: string, args: TenantControlPlaneInputs, opts: pulumi.ComponentResourceOptions = {}) {
    const { given, options, isPart } = controlPlaneArguments.take(name, args, opts);
    const isProtected = () => given.now!.controlPlane.settings.deletionProtection;
    super("talos-fleet:index:TenantControlPlane", name, {}, isPart ? options : protecting(name, isProtected, options));
    this.#members = new Members(
      this,
      given.map((resolved) => this.declare(name, resolved, options)),
    );
    this.cluster = this.#members.resource((made) => made.cluster);
    this.infrastructureCluster = this.#members.resource((made) => made.infrastructureCluster);
    this.kamajiControlPlane = this.#members.resource((made) => made.kamajiControlPlane);
    this.join = this.#members.output((made) => made.link.join);
    this.endpoint = this.#members.output((made) => made.endpoint);
    this.kubeconfigSecretName = this.#members.output((made) => made.kubeconfigSecretName);
    this.registerOutputs({ endpoint: this.endpoint, kubeconfigSecretName: this.kubeconfigSecretName });
  }

  /**
   * The administrator's kubeconfig as a secret, for a Kubernetes provider. It is unknown until the control plane runs.
   * @throws unless the argument `kubeconfig` asks for it.
   */
  get kubeconfig(): pulumi.Output<string> {
    const kubeconfig = this.#members.output((made) => {
      if (!made.kubeconfig) throw notAskedFor(this);
      return made.kubeconfig;
    });
    return pulumi.secret(kubeconfig);
  }

  /** @internal */
  get link(): ControlPlaneLink {
    return this.#members.declared.link;
  }

  /** @internal */
  private declare(name: string, resolved: Resolved, opts: pulumi.ComponentResourceOptions) {
    const { controlPlane, secrets, pki, watch } = resolved;
    const { cluster, settings, host } = controlPlane;
    const scope = new Scope(this, name);
    const { kamaji, timeouts } = cluster.platform;
    const protect = settings.deletionProtection || undefined;
    const facts = resolved.facts ?? recordFacts(scope, controlPlane, { opts, seeded: secrets.seeded, watch });
    const key = registerEncryptionKey(scope, controlPlane, facts);

    // Kamaji starts only once the Cluster owns its object, so the Cluster waits for nothing that it names.
    const clusterObject = clusterManifest(controlPlane);
    const owner = scope.object(clusterObject, {
      hooks: watch.hooks(scope, clusterObject),
      protect,
      dependsOn: [facts, secrets, ...key],
      // In the foreground, the garbage collector would delete everything at once, outside Cluster API's order.
      steering: { deletionPropagationPolicy: "background", timeoutSeconds: String(5 * seconds(timeouts.teardown)) },
    });
    const infrastructure = scope.object(substrateOf(cluster).infrastructureCluster(cluster), {
      dependsOn: owner,
      deletedWith: owner,
    });
    const issuer = registerIssuer(scope, controlPlane, facts);
    const audit = auditManifests(cluster, controlPlane.audit).map((policy) =>
      scope.object(policy, { dependsOn: facts }),
    );
    const kamajiObject = kamajiManifest(controlPlane);
    const serving = servingRenewedCertificate(scope, cluster, kamajiObject);
    const mounts = neighbourKeyHooks(scope, controlPlane);
    const stop = stoppingWorkers(scope, cluster);
    const hosted = scope.object(kamajiObject, {
      ...serving,
      hooks: withHooks(watch.hooks(scope, kamajiObject), {
        beforeCreate: [...mounts, ...stop],
        beforeUpdate: [
          ...mounts,
          ...(serving.hooks?.beforeUpdate ?? []),
          keepingDataStore(scope, controlPlane),
          droppingFlags(scope, controlPlane),
          ...stop,
        ],
      }),
      protect,
      dependsOn: [owner, infrastructure, secrets, pki, ...issuer, ...audit, ...key],
      deletedWith: owner,
      steering: {
        // Kamaji's provider never calls a control plane initialised that has had no pod.
        ...(!cluster.hibernated && { waitFor: `jsonpath={${kamaji.initialized}}=true` }),
        timeoutSeconds: String(seconds(timeouts.controlPlane)),
      },
    });
    hosted.id.apply(() => warnOfNeighbourKeys(scope, controlPlane));
    for (const object of surroundingManifests(controlPlane)) scope.object(object, { dependsOn: facts });

    // A ClusterResourceSet skips a payload that does not exist yet, and still reports success.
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

    const join = saveJoinInputs(scope, cluster, [hosted, pki.caCertificate], resolved.join);
    if (settings.oidc.mode === "System" && host) {
      const login = ({ kubernetesCa }: JoinInputs) => loginKubeconfig(cluster, host, kubernetesCa);
      scope.object(login(joinPlaceholders), {
        fields: { stringData: join.apply((saved) => login(saved).stringData) },
        dependsOn: hosted,
      });
    }
    if (!resolved.facts) scope.guard(settings.deletionProtection, [secrets, pki]);

    const after = [hosted, set, ...payloads];
    const link: ControlPlaneLink = {
      cluster,
      tokens: secrets.tokens,
      join,
      after,
      owner,
      site: scope.site,
      watch,
      adopted: Boolean(settings.adopted) || isCatchUp(),
    };
    const endpoint = dependingOn(
      hosted,
      `https://${host ? `${host}:443` : `${serviceNames(cluster)[0]}:${ports.apiServer}`}`,
    );
    return {
      link,
      cluster: owner,
      infrastructureCluster: infrastructure,
      kamajiControlPlane: hosted,
      kubeconfig:
        resolved.kubeconfig &&
        adminKubeconfig(scope, cluster, hosted, resolved.kubeconfig, hostBeyondKamaji(controlPlane)),
      endpoint,
      kubeconfigSecretName: dependingOn(hosted, secretNames(cluster).adminKubeconfig),
    };
  }
}

export const controlPlaneArguments = new ArgumentResolver(check, {
  title: "TenantControlPlane",
  kind: "tenant",
  objects: ({ controlPlane }) => controlPlaneManifests(controlPlane),
});

/** It only warns: the control plane finds its Secrets by name, so release 0.1.0 deployed it if those existed too. */
function checkMadeFor(own: ClusterRef, part: ClusterRef, report: Report): void {
  const isUnknown = [own, part].some(({ namespace }) => namespace === notYetKnown);
  if (own.name === part.name && (isUnknown || own.namespace === part.namespace)) return;
  report.warn(
    "other-cluster",
    `This was made for ${show(tenantId(part))}, but the control plane is ${show(tenantId(own))}, so workers may be ` +
      "unable to join. Pass one that has the control plane's name and namespace.",
  );
}

function check(
  { secrets, pki, join, kubeconfig: address, ...args }: TenantControlPlaneArgs,
  checker: Checker,
): Resolved {
  const {
    keys,
    platform: platformArgs,
    locate,
  } = inheritTenant(checker, args, (key) => key in controlPlaneArgsSchema.shape);
  const resolve = (report: Report) => {
    const platform = platformArgument(platformArgs, report);
    const settings = checkShape(controlPlaneArgsSchema, keys, report);
    const kubeconfig = checkShape(kubeconfigArgsSchema, address, report.at("kubeconfig"));
    checkJoin(join, report);
    if (!(pki instanceof TalosPki)) report.at("pki").error("required", "This field is required. Pass a TalosPki.");
    if (!(secrets instanceof TalosSecrets)) {
      report.at("secrets").error("required", "This field is required. Pass a TalosSecrets.");
      return undefined;
    }
    const controlPlane =
      settings && resolveControlPlane({ ...settings, tokens: secrets.generations }, platform, report);
    if (!controlPlane) return undefined;
    checkMadeFor(settings, secrets.madeFor, report.at("secrets"));
    if (pki instanceof TalosPki) checkMadeFor(settings, pki.madeFor, report.at("pki"));
    dropIgnored(settings.ignoreRules, report);
    const inherited = Boolean(settings.adopted) || secrets.seeded;
    const watch = new HazardWatch(controlPlane.cluster, located(hazardsUnder(report), locate), inherited);
    return { controlPlane, secrets, pki, join, kubeconfig, watch };
  };
  return checker.run(resolve, locate);
}

/** Registers manifests, saved values and hooks with the engine, on behalf of one component. */
import * as apiextensions from "@pulumi/kubernetes/apiextensions";
import * as core from "@pulumi/kubernetes/core/v1";
import * as pulumi from "@pulumi/pulumi";
import type { Labels } from "../base/kubernetes/common";
import type { Manifest } from "../base/kubernetes/manifest";
import { keys } from "../base/kubernetes/names";
import type { Data } from "../base/values/data";
import type { LiveCluster } from "../live/cluster";
import { otherVersionsOf } from "../model/platform/cluster-api";
import { parseStackName } from "../model/shards/assignment";
import { providerOf, type Site, siteOf } from "./connection";
import { isLeftUnready } from "./catch-up";
import { resourceHook } from "./hook";
import { warn } from "./mocks";
import { perRun } from "./per-run";
import { warnUnlessUpserting } from "./upsert";

export interface ObjectOptions extends pulumi.CustomResourceOptions {
  /** The resource's name within its component. By default the object's name, which must then never change. */
  readonly as?: string;
  /** The real `metadata` and `spec`, if they are known only later. They may hold Outputs. */
  readonly content?: Promise<Manifest>;
  /** Top-level fields in place of the manifest's, for values that are secret or not yet known. */
  readonly fields?: Record<string, pulumi.Input<unknown>>;
  /** Leave the object in the cluster when Pulumi lets go of it, and take it up again if it is there. */
  readonly retained?: boolean;
  /** Annotations that steer the provider, without their `pulumi.com/` prefix. */
  readonly steering?: Labels;
}

/** The provider would wait for pods, endpoints or addresses that a tenant with no workers does not have. */
const neverAwaited = new Set(["Deployment", "Ingress", "Service", "ServiceAccount"]);

type Constructor = new (name: string, args: never, opts: pulumi.CustomResourceOptions) => pulumi.CustomResource;

function constructorOf({ apiVersion, kind }: Manifest, asPatch: boolean): Constructor {
  if (apiVersion !== "v1") return asPatch ? apiextensions.CustomResourcePatch : apiextensions.CustomResource;
  return (core as unknown as Record<string, Constructor>)[asPatch ? `${kind}Patch` : kind]!;
}

/** What the `talos-fleet/owner` annotation holds. A shard names its root, so that a move changes no object. */
export const stackIdentity = (): string => `${pulumi.getProject()}/${parseStackName(pulumi.getStack()).root}`;

const hookNames = perRun(() => new Map<string, number>());

export class Scope {
  /** Everything made so far. */
  readonly resources: pulumi.Resource[] = [];
  readonly site: Site;

  constructor(
    readonly component: pulumi.ComponentResource,
    readonly name: string,
  ) {
    const provider = providerOf(component);
    this.site = siteOf(provider);
    warnUnlessUpserting(provider, component);
  }

  get live(): LiveCluster {
    return this.site.live;
  }

  object(manifest: Manifest, options: ObjectOptions = {}): pulumi.CustomResource {
    const { as = manifest.metadata.name, content, fields, retained = false, steering, ...opts } = options;
    const steer = {
      // Controllers rewrite whole objects, and a fixed manager leaves no stale owner behind when an object is taken up again.
      patchForce: "true",
      patchFieldManager: "talos-fleet",
      ...(neverAwaited.has(manifest.kind) && { skipAwait: "true" }),
      ...steering,
      ...(isLeftUnready(manifest) && { skipAwait: "true" }),
    };
    const annotations = {
      ...Object.fromEntries(Object.entries(steer).map(([key, value]) => [`pulumi.com/${key}`, value])),
      // Several stacks may share a namespace.
      ...(manifest.kind !== "Namespace" && { [keys.owner]: stackIdentity() }),
    };
    const metadataOf = ({ metadata }: Manifest) => ({
      ...metadata,
      annotations: { ...metadata.annotations, ...annotations },
    });
    const args: Data = content
      ? { ...manifest, metadata: content.then(metadataOf), spec: content.then(({ spec }) => spec), ...fields }
      : { ...manifest, metadata: metadataOf(manifest), ...fields };

    // A Patch always applies. Creating a plain resource over a retained object fails on newer providers.
    const Resource = constructorOf(manifest, retained);
    const resource = new Resource(`${this.name}/${as}`, args as never, {
      parent: this.component,
      retainOnDelete: retained || undefined,
      aliases: otherVersionsOf(manifest).map(({ apiVersion, kind }) => ({ type: `kubernetes:${apiVersion}:${kind}` })),
      ...opts,
    });
    this.resources.push(resource);
    return resource;
  }

  /** A value in state that follows its input. */
  record(as: string, input: pulumi.Input<unknown>, opts: pulumi.CustomResourceOptions = {}): pulumi.Stash {
    const stash = new pulumi.Stash(`${this.name}/${as}`, { input }, { parent: this.component, ...opts });
    this.resources.push(stash);
    return stash;
  }

  /** A value in state that keeps its first input for good. To save a new value, give it another name. */
  saveOnce(as: string, input: pulumi.Input<unknown>, opts: pulumi.CustomResourceOptions = {}): pulumi.Stash {
    return this.record(as, input, { ignoreChanges: ["input"], ...opts });
  }

  /** A hook for creates and updates. A delete hook cannot be made here, since it must outlive its component. */
  hook(purpose: string, callback: pulumi.ResourceHookFunction, { inPreview = true } = {}): pulumi.ResourceHook {
    const type = pulumi.resourceType(this.component).split(":").at(-1);
    const name = `talos-fleet:${this.site.name}:${type}:${this.name}:${purpose}`;
    // Components under parents of different types may share a name, but hooks may not.
    const earlier = hookNames().get(name) ?? 0;
    hookNames().set(name, earlier + 1);
    return resourceHook(earlier ? `${name}:${earlier}` : name, callback, { onDryRun: inPreview });
  }

  warn(message: string): void {
    warn(message, this.component);
  }

  inform(message: string): void {
    void pulumi.log.info(message, this.component);
  }

  /**
   * One resource that depends on all the others, so that a deletion meets it first. Protecting them all would block
   * every change of template, and protecting a few would let the rest go.
   */
  guard(protect: boolean, others: readonly pulumi.Resource[] = []): void {
    this.record("deletion-protection", this.name, { protect, dependsOn: [...this.resources, ...others] });
  }
}

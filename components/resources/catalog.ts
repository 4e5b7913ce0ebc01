import * as pulumi from "@pulumi/pulumi";
import type { Report } from "../base/checks/problems";
import { checkShape } from "../base/checks/shape";
import { checkArguments, Checked, platformArgument } from "../runtime/arguments";
import { needNamespace } from "../runtime/checks";
import { refuseChange } from "../runtime/refuse-change";
import { Scope } from "../runtime/scope";
import { ifReadable, unreadable } from "../live/errors";
import type { Platform } from "../model/platform/resolve";
import type { PlatformArgs } from "../model/platform/schema";
import { kinds } from "../values/kinds";
import { goldenEditProblem } from "../model/catalog/change-rules";
import { readImportState } from "../live/golden-health";
import { cloneGrant, goldenManifest } from "../model/catalog/manifests";
import { type Catalog, type Golden, resolveCatalog } from "../model/catalog/resolve";
import { type CatalogArgs, catalogSchema } from "../model/catalog/schema";

export interface GoldenImageCatalogArgs extends CatalogArgs {
  /** Gives the defaults of its profile, and `createNamespaces`. @default the `cozystack` profile */
  readonly platform?: PlatformArgs;
}

/** A catalog, and the resources that a pool on one of its goldens must wait for. */
export interface CatalogLink {
  readonly catalog?: Catalog;
  resourcesOf(golden: Golden): pulumi.Resource[];
}

/**
 * Talos disk images that are imported once and cloned by workers, and the right to clone them.
 * Nothing waits for an import here. A golden that leaves the catalog stays in the cluster.
 */
export class GoldenImageCatalog extends pulumi.ComponentResource {
  readonly namespace: string;
  /** The names of the goldens' DataVolumes. */
  readonly goldenNames: readonly string[];
  /** @internal */
  readonly link: CatalogLink;

  constructor(name: string, args: GoldenImageCatalogArgs, opts?: pulumi.ComponentResourceOptions);
  /** @internal */
  constructor(name: string, args: Checked<Plan>, opts?: pulumi.ComponentResourceOptions);
  constructor(name: string, args: GoldenImageCatalogArgs | Checked<Plan>, opts: pulumi.ComponentResourceOptions = {}) {
    const { catalog, platform } = args instanceof Checked ? args.value : check(name, args);
    super("talos-fleet:index:GoldenImageCatalog", name, {}, opts);
    const resources = catalog.managed ? declareGoldens(new Scope(this, name), { catalog, platform }, opts) : undefined;

    this.namespace = catalog.namespace;
    this.goldenNames = catalog.goldens.map((golden) => golden.name);
    this.link = { catalog, resourcesOf: (golden) => resources?.get(golden.name) ?? [] };
    this.registerOutputs({ namespace: this.namespace, goldenNames: this.goldenNames });
  }
}

interface Plan {
  readonly catalog: Catalog;
  readonly platform: Platform;
}

function check(name: string, { platform: platformArgs, ...args }: GoldenImageCatalogArgs): Plan {
  return checkArguments(`GoldenImageCatalog ${name}`, (report) => {
    const platform = platformArgument(platformArgs, report);
    const settings = checkShape(catalogSchema, args, report);
    return settings && { platform, catalog: resolveCatalog(settings, platform, report) };
  });
}

function declareGoldens(scope: Scope, { catalog, platform }: Plan, opts: pulumi.ResourceOptions) {
  const namespace = needNamespace(scope, platform, catalog.namespace, opts);
  const declare = (golden: Golden) => {
    const manifest = goldenManifest(golden, catalog, platform);
    const unedited = scope.hook(golden.name, async ({ oldInputs }) => {
      await namespace.check();
      const found = await ifReadable(scope.live.get(kinds.DataVolume, golden));
      const before = found === unreadable ? oldInputs : found;
      const problem = before && goldenEditProblem(golden, before, manifest);
      if (problem) refuseChange(problem);
    });
    const volume = scope.object(manifest, {
      retained: true,
      dependsOn: namespace.created,
      hooks: { beforeCreate: [unedited], beforeUpdate: [unedited] },
    });
    volume.id.apply(async () => {
      const seen = await ifReadable(readImportState(scope.live, golden));
      if (seen !== unreadable && seen.state === "stuck") scope.warn(`Golden ${golden.name} ${seen.summary}.`);
    });
    return [
      volume,
      ...cloneGrant(golden, catalog).map((object) => scope.object(object, { retained: true, dependsOn: volume })),
    ];
  };
  return new Map(catalog.goldens.map((golden) => [golden.name, declare(golden)]));
}

/** Takes a catalog of this program, or the description of one that something else owns. */
export function catalogArgument(
  given: GoldenImageCatalog | CatalogArgs | undefined,
  platform: Platform,
  report: Report,
): CatalogLink {
  if (given instanceof GoldenImageCatalog) return given.link;
  const at = report.at("catalog");
  const settings = given && checkShape(catalogSchema, given, at);
  return { catalog: settings && resolveCatalog(settings, platform, at), resourcesOf: () => [] };
}

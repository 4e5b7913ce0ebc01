import * as pulumi from "@pulumi/pulumi";
import { asProblem, type Problem, type Remark, type Report } from "../base/checks/problems";
import { checkShape } from "../base/checks/shape";
import { kinds } from "../base/kubernetes/kinds";
import { ifReadable, unreadable } from "../live/errors";
import { readImportState } from "../live/golden-health";
import { goldenEditProblem } from "../model/catalog/change-rules";
import { cloneGrant, goldenManifest } from "../model/catalog/manifests";
import { type Catalog, type Golden, resolveCatalog } from "../model/catalog/resolve";
import { catalogSchema } from "../model/catalog/schema";
import type { Platform } from "../model/platform/resolve";
import { type Checker, platformArgument } from "../runtime/arguments";
import { needNamespace } from "../runtime/checks";
import { ArgumentResolver } from "../runtime/late/resolver";
import { refuseChange } from "../runtime/refuse-change";
import { Scope } from "../runtime/scope";
import type { CatalogArgs, PlatformArgs } from "./args/generated";
import type { WithInputs } from "./args/inputs";
import { goldenHazardHooks, located } from "./hazards";

/** The keys of a fleet file's `catalog`, with the platform beside them. */
export interface GoldenImageCatalogArgs extends CatalogArgs {
  /**
   * Gives the defaults of its profile, and `createNamespaces`.
   * @default the `cozystack` profile
   */
  readonly platform?: PlatformArgs;
}

/** The arguments, with the same `platform` that a tenant takes. The catalog uses none of the Outputs in it. */
export type GoldenImageCatalogInputs = WithInputs<GoldenImageCatalogArgs, object>;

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
  /** Where the goldens live. */
  readonly namespace: string;
  /** The names of the goldens' DataVolumes. */
  readonly goldenNames: readonly string[];
  /** The goldens' DataVolumes by name, or none with `managed: false`. Depending on one does not wait for its import. */
  readonly dataVolumes: Readonly<Record<string, pulumi.CustomResource>>;
  readonly #link: CatalogLink;

  constructor(name: string, args: GoldenImageCatalogInputs, opts: pulumi.ComponentResourceOptions = {}) {
    const resolved = catalogArguments.takeAtOnce(name, args);
    const { catalog } = resolved;
    super("talos-fleet:index:GoldenImageCatalog", name, {}, opts);
    const declared = catalog.managed ? declareGoldens(new Scope(this, name), resolved, opts) : [];
    const resources = new Map(declared.map(({ golden, volume, grant }) => [golden.name, [volume, ...grant]]));

    this.namespace = catalog.namespace;
    this.goldenNames = catalog.goldens.map((golden) => golden.name);
    this.dataVolumes = Object.fromEntries(declared.map(({ golden, volume }) => [golden.name, volume]));
    this.#link = { catalog, resourcesOf: (golden) => resources.get(golden.name) ?? [] };
    this.registerOutputs({ namespace: this.namespace, goldenNames: this.goldenNames });
  }

  /** @internal */
  get link(): CatalogLink {
    return this.#link;
  }
}

interface Resolved {
  readonly catalog: Catalog;
  readonly platform: Platform;
  /** Ties a finding, whose path starts at the catalog, to where that was written. */
  readonly locate?: (finding: Remark) => Problem;
}

export const catalogArguments = new ArgumentResolver(check, {
  title: "GoldenImageCatalog",
  kind: "catalog",
});

function check({ platform: platformArgs, ...args }: GoldenImageCatalogArgs, checker: Checker): Resolved {
  return checker.run((report) => {
    const platform = platformArgument(platformArgs, report);
    const settings = checkShape(catalogSchema, args, report);
    return settings && { platform, catalog: resolveCatalog(settings, platform, report) };
  });
}

function declareGoldens(
  scope: Scope,
  { catalog, platform, locate = asProblem }: Resolved,
  opts: pulumi.ResourceOptions,
) {
  const namespace = needNamespace(scope, platform, catalog.namespace, opts);
  const hazards = located(
    catalog.hazards.filter(({ path }) => path[0] !== "platform"),
    locate,
  );
  const declare = (golden: Golden, index: number) => {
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
      hooks: {
        beforeCreate: [...goldenHazardHooks(scope, golden, index, hazards), unedited],
        beforeUpdate: [unedited],
      },
    });
    volume.id.apply(async () => {
      const seen = await ifReadable(readImportState(scope.live, golden));
      if (seen !== unreadable && seen.state === "stuck") scope.warn(`Golden ${golden.name} ${seen.summary}.`);
    });
    const grant = cloneGrant(golden, catalog).map((object) =>
      scope.object(object, { retained: true, dependsOn: volume }),
    );
    return { golden, volume, grant };
  };
  return catalog.goldens.map(declare);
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

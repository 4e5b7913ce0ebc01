/** What a pool needs while it may run on templates that something else made. */
import type * as pulumi from "@pulumi/pulumi";
import type { Labels } from "../base/kubernetes/common";
import { kinds } from "../base/kubernetes/kinds";
import { tenantId } from "../base/kubernetes/names";
import type { LiveCluster } from "../live/cluster";
import type { Pool } from "../model/pool/resolve";
import { configTemplate, machineTemplate, templateNames } from "../model/pool/templates";
import { substrateOf } from "../model/substrate";
import { enforce } from "../runtime/checks";
import type { Scope } from "../runtime/scope";

export interface InheritedTemplates {
  readonly steering?: Labels;
  /** To run before the machine template is created. */
  readonly checks: pulumi.ResourceHook[];
  /** The outputs of the config template to encrypt. */
  readonly secretOutputs?: string[];
}

/** Undoing the first edit returns to the inherited names, by which time the templates may have been pruned. */
async function goneProblem(live: LiveCluster, pool: Pool): Promise<string | undefined> {
  const names = templateNames(pool);
  if (!names.inherited) return undefined;
  const templates = [
    [substrateOf(pool.cluster).machineTemplateKind, machineTemplate(pool, names)],
    [kinds.TalosConfigTemplate, configTemplate(pool, names, undefined)],
  ] as const;
  for (const [kind, template] of templates) {
    if (await live.get(kind, template.metadata)) continue;
    return (
      `Pool ${pool.name} of ${tenantId(pool.cluster)}: templateNames names ${template.kind} ${template.metadata.name}, ` +
      "which does not exist. Remove templateNames, and the pool gets templates of its own."
    );
  }
  return undefined;
}

export function inheritedTemplates(scope: Scope, asNew: Pool, resolved: Promise<Pool>): InheritedTemplates {
  if (!asNew.settings.templateNames) return { checks: [] };
  return {
    // Applying no spec under the manager that wrote it, as after a lost state, would take the spec away.
    steering: templateNames(asNew).inherited ? { patchFieldManager: "talos-fleet-inherited" } : undefined,
    checks: [scope.hook("inherited", async () => enforce(goneProblem(scope.live, await resolved)))],
    // Outputs are the live object, and no secret input marks its tokens. `kubectl apply` copies them to an annotation.
    secretOutputs: ["spec", "metadata"],
  };
}

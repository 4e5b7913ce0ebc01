/** Checks against the live cluster, as hooks run them. */
import * as pulumi from "@pulumi/pulumi";
import { kinds } from "../base/kubernetes/kinds";
import { ifReadable, unreadable } from "../live/errors";
import { namespaceManifests, type Platform } from "../model/platform/resolve";
import { refuseStep } from "./refuse-change";
import type { Scope } from "./scope";

/** A preview goes on without a cluster, as if the read had found nothing. An update fails, and so skips no check. */
export async function neededToUpdate<T>(read: Promise<T>): Promise<T | undefined> {
  const found = await (pulumi.runtime.isDryRun() ? ifReadable(read) : read);
  return found === unreadable ? undefined : found;
}

/** Refuses what a live check finds. */
export async function enforce(check: Promise<string | undefined>): Promise<void> {
  const problem = await neededToUpdate(check);
  if (problem) await refuseStep(problem);
}

export interface NamespaceNeed {
  /** The namespace's resource, if the platform lets us create it. */
  readonly created: pulumi.Resource[];
  /** Refuses if it is missing and nobody will create it. */
  check(): Promise<void>;
}

/**
 * @param opts The component's options. With `dependsOn`, a preview skips the check, since the dependency may be the
 * namespace itself, which does not exist yet.
 */
export function needNamespace(
  scope: Scope,
  platform: Platform,
  name: string,
  opts: pulumi.ResourceOptions,
): NamespaceNeed {
  const created = namespaceManifests(platform, name).map((namespace) => scope.object(namespace, { retained: true }));
  return {
    created,
    async check() {
      if (created.length > 0 || (pulumi.runtime.isDryRun() && opts.dependsOn)) return;
      // Someone who may work in a namespace is not always allowed to read it.
      if ((await ifReadable(scope.live.get(kinds.Namespace, { name }))) !== undefined) return;
      const problem = `namespace: "${name}" does not exist. Create it, or set platform.createNamespaces: true.`;
      await refuseStep(problem, scope.component);
    },
  };
}

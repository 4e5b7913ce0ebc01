/**
 * An intent says what an update that writes no checkpoints is about to create. It is a Secret on the management cluster,
 * and exists from before that update until the stack's state is known to hold all that was made.
 */
import { gunzipSync, gzipSync } from "node:zlib";
import { kinds } from "../base/kubernetes/kinds";
import { manifest } from "../base/kubernetes/manifest";
import { shortHash } from "../base/values/canonical";
import { parseStackName } from "../model/shards/assignment";
import type { LiveCluster } from "./cluster";
import { ClusterError } from "./errors";

/** As for the environment's lock, it depends on no fleet file, since the files may change before it is read. */
const namespace = "default";

const intentKeys = {
  environment: "talos-fleet/intent",
  stack: "talos-fleet/stack",
  tenants: "talos-fleet/tenants",
};
const contentKey = "intent.json.gz";

export interface IntentHeader {
  /** Without organisation or project. */
  readonly stack: string;
  /** Those that get new resources, as `namespace/name`. */
  readonly tenants: readonly string[];
}

const environmentOf = (project: string, stack: string) => shortHash(`${project}/${parseStackName(stack).root}`);

/** The intents of one Pulumi project. */
export class Intents {
  constructor(
    private readonly live: LiveCluster,
    private readonly project: string,
  ) {}

  address(stack: string) {
    return { namespace, name: `talos-fleet-intent-${shortHash(`${this.project}/${stack}`)}` };
  }

  /** Those of the stack's whole environment. An account that may not list them finds `undefined`. */
  async list(stack: string): Promise<IntentHeader[] | undefined> {
    const labelSelector = `${intentKeys.environment}=${environmentOf(this.project, stack)}`;
    try {
      const found = await this.live.listIfServed(kinds.Secret, { namespace, labelSelector, metadataOnly: true });
      return (found ?? []).flatMap(({ metadata: { name, annotations = {} } }) => {
        const named = annotations[intentKeys.stack] ?? "";
        const isOwn = name === this.address(named).name && parseStackName(named).root === parseStackName(stack).root;
        return isOwn
          ? { stack: named, tenants: annotations[intentKeys.tenants]?.split(",").filter(Boolean) ?? [] }
          : [];
      });
    } catch (error) {
      if (error instanceof ClusterError && error.status === 403) return undefined;
      throw error;
    }
  }

  /**
   * @returns Why the cluster will not take it, as when a right is missing or it is too large.
   * @throws ClusterError if the stack has one already, or if it is not known whether this one was written.
   */
  async write({ stack, tenants }: IntentHeader, content: string): Promise<string | undefined> {
    const metadata = {
      ...this.address(stack),
      labels: { [intentKeys.environment]: environmentOf(this.project, stack) },
      annotations: { [intentKeys.stack]: stack, [intentKeys.tenants]: tenants.join(",") },
    };
    const data = { [contentKey]: gzipSync(content).toString("base64") };
    try {
      await this.live.create(manifest(kinds.Secret, metadata, { type: "Opaque", data }));
      return undefined;
    } catch (error) {
      if (error instanceof ClusterError && [400, 403, 404, 413, 422].includes(error.status ?? 0)) return error.message;
      throw error;
    }
  }

  /** Undefined if it is gone, and empty if it is damaged. */
  async read(stack: string): Promise<string | undefined> {
    const secret = await this.live.get(kinds.Secret, this.address(stack));
    try {
      return secret && gunzipSync(Buffer.from(secret.data?.[contentKey] ?? "", "base64")).toString();
    } catch {
      return "";
    }
  }

  remove(stack: string): Promise<void> {
    return this.live.delete(kinds.Secret, this.address(stack));
  }
}

/** Why a stack may not run while these intents exist: what it would create may exist, unknown to any state. */
export function openIntentProblem(
  open: readonly IntentHeader[],
  stack: string,
  tenants: ReadonlySet<string>,
): string | undefined {
  const intent = open.find((each) => each.stack === stack || each.tenants.some((tenant) => tenants.has(tenant)));
  return intent && openIntentMessage(intent);
}

export function openIntentMessage({ stack }: IntentHeader): string {
  return (
    `A \`talos-fleet up\` of stack ${stack} is under way or was killed, and the state does not hold yet what it ` +
    `has created. Wait for it, or run \`talos-fleet up --stack ${parseStackName(stack).root}\`, which first brings ` +
    "the state up to date (docs/guides/disasters.md#a-killed-run)."
  );
}

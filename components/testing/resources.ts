/** What stands in for the providers, and what a test sees of each resource. */
import { createHash } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import type { RegisterResourceRequest } from "@pulumi/pulumi/proto/resource_pb";

/** A resource that the program declared. */
export interface MockedResource {
  /** The mocks' URN. It names the parent's type, but not the types of further ancestors as the engine's does. */
  readonly urn: string;
  /** Its type token, such as `kubernetes:core/v1:Secret`. */
  readonly type: string;
  /** Its logical name. */
  readonly name: string;
  /** The URN of its parent. */
  readonly parent: string;
  /** Its inputs, with secrets in clear. In a preview, one that is unknown is left out. */
  readonly inputs: Readonly<Record<string, unknown>>;
  /** The names of the inputs that hold a secret. */
  readonly secretInputs: readonly string[];
  /** The URNs of the resources that it depends on directly, through `dependsOn` or an input. */
  readonly dependencies: readonly string[];
  /** Whether it has the `protect` option, or inherits it. */
  readonly protect: boolean;
  /** Whether it has the `retainOnDelete` option. */
  readonly retainOnDelete: boolean;
}

export function describeResource(request: RegisterResourceRequest, urn: string): MockedResource {
  const inputs = Object.entries<unknown>(pulumi.runtime.deserializeProperties(request.getObject()!));
  return {
    urn,
    type: request.getType(),
    name: request.getName(),
    parent: request.getParent(),
    inputs: Object.fromEntries(inputs.map(([key, value]) => [key, pulumi.runtime.unwrapRpcSecret(value)])),
    secretInputs: inputs.filter(([, value]) => pulumi.runtime.isRpcSecret(value)).map(([key]) => key),
    dependencies: request.getDependenciesList(),
    protect: request.getProtect() ?? false,
    retainOnDelete: request.getRetainondelete() ?? false,
  };
}

/** The first input of each Stash, by its logical name. */
export type SavedValues = Map<string, unknown>;

/** Outputs repeat inputs. A Stash keeps its first input, as the engine's does, and a password follows from its name. */
export function defaultOutputs(
  { type, name, inputs: given }: pulumi.runtime.MockResourceArgs,
  saved: SavedValues,
  earlier?: SavedValues,
): Record<string, unknown> {
  const inputs = given as Record<string, unknown>;
  if (type === "pulumi:index:Stash") {
    saved.set(name, earlier?.get(name) ?? inputs.input);
    return { ...inputs, output: saved.get(name) };
  }
  if (type === "random:index/randomPassword:RandomPassword") {
    const length = Number(inputs.length);
    const digits = createHash("shake256", { outputLength: length }).update(name).digest("hex");
    return { ...inputs, result: pulumi.secret(digits.slice(0, length)) };
  }
  return inputs;
}

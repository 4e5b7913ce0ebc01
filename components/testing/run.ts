import type * as pulumi from "@pulumi/pulumi";
import type { Manifest } from "../resources/rendered";
import { settle } from "../runtime/outputs";
import { mockCluster } from "./cluster";
import { runOn } from "./engine";
import { defaultOutputs, describeResource, type MockedResource, type SavedValues } from "./resources";

export interface MockOptions {
  /**
   * Objects of the management cluster, for the components to read. A Secret may have `stringData`.
   * @default only what a healthy cluster would have: `mockJoinInputs`, `mockTokens` and imported goldens
   */
  readonly live?: readonly Manifest[];
  /**
   * An earlier run, as the stack's state. Tokens, run-time inputs and pools' stamps then keep the values that it saved.
   * @default a new stack
   */
  readonly after?: MockedRun<unknown>;
  /**
   * The stack's config. A key without a colon belongs to the project.
   * @default none
   */
  readonly config?: Readonly<Record<string, string>>;
  /**
   * The project's name.
   * @default "project"
   */
  readonly project?: string;
  /**
   * The stack's name.
   * @default "stack"
   */
  readonly stack?: string;
  /**
   * Run as a first preview, in which no resource has an ID and run-time inputs are unknown.
   * @default false
   */
  readonly preview?: boolean;
  /**
   * Mocks the program's other resources. Return undefined to leave one to the default.
   * @default outputs repeat inputs
   */
  readonly newResource?: (args: pulumi.runtime.MockResourceArgs) => pulumi.runtime.MockResourceResult | undefined;
  /**
   * Mocks the program's provider functions.
   * @default the result repeats the arguments
   */
  readonly call?: pulumi.runtime.Mocks["call"];
}

export interface MockedRun<Result> {
  /** What the program returned. `valueOf` reads the Outputs in it. */
  readonly result: Result;
  /** Every resource, components included. */
  readonly resources: readonly MockedResource[];
  /** The Kubernetes objects among them, with secrets in clear. */
  readonly objects: readonly Manifest[];
  /** The warnings of the components. */
  readonly warnings: readonly string[];
  /** The one object of this kind, and of this `name` or `namespace/name` if given. It throws unless there is just one. */
  readonly object: <T = Manifest>(kind: string, name?: string) => T;
}

const savedBy = new WeakMap<MockedRun<unknown>, SavedValues>();

function onlyObject(objects: readonly Manifest[], kind: string, name?: string): Manifest {
  const ofKind = objects.filter((object) => object.kind === kind);
  const names = ofKind.map(({ metadata }) => [metadata?.namespace, metadata?.name].filter(Boolean).join("/"));
  const [found, ...others] = ofKind.filter(({ metadata }, i) => [undefined, metadata?.name, names[i]].includes(name));
  if (found && others.length === 0) return found;
  const sought = name === undefined ? kind : `${kind} ${name}`;
  throw new Error(
    `The program declares ${found ? "more than one" : "no"} ${sought}. Of that kind it has: ${names.join(", ") || "none"}.`,
  );
}

/**
 * Runs a program to its end on `pulumi.runtime.setMocks`, and returns what it declared. It rejects with the program's
 * first error. As under any mocks, resource hooks are not run, and `transforms` are refused.
 */
export async function runWithMocks<Result>(
  program: () => Result | Promise<Result>,
  options: MockOptions = {},
): Promise<MockedRun<Result>> {
  const { project = "project", stack = "stack", preview = false, config = {}, after } = options;
  if (after && !savedBy.has(after)) throw new Error("after: This is not a run. Pass what runWithMocks resolved to.");
  const earlier = after && savedBy.get(after);
  // What this run does not declare is deleted, so it starts empty.
  const saved: SavedValues = new Map();
  const resources: MockedResource[] = [];
  const warnings: string[] = [];
  const qualified = (key: string) => (key.includes(":") ? key : `${project}:${key}`);

  const result = await runOn(
    {
      project,
      stack,
      preview,
      config: Object.fromEntries(Object.entries(config).map(([key, value]) => [qualified(key), value])),
      live: mockCluster(options.live ?? []),
      mocks: {
        newResource: (args) =>
          options.newResource?.(args) ?? {
            id: preview ? undefined : args.name,
            state: defaultOutputs(args, saved, earlier),
          },
        call: options.call ?? (({ inputs }) => inputs as pulumi.runtime.MockCallResult),
      },
      onResource: (request, urn) => resources.push(describeResource(request, urn)),
      onWarning: (message) => warnings.push(message),
    },
    program,
  );

  const objects = resources
    .filter(({ type, inputs }) => type.startsWith("kubernetes:") && inputs.kind)
    .map(({ inputs }) => inputs as Manifest);
  const object = <T>(kind: string, name?: string) => onlyObject(objects, kind, name) as T;
  const run = { result, resources, objects, warnings, object };
  savedBy.set(run, saved);
  return run;
}

/** The value of an Output, with secrets in clear, or undefined if it is unknown. */
export const valueOf = <T>(output: pulumi.Input<T>): Promise<pulumi.Unwrap<T> | undefined> => settle(output);

/**
 * Runs a program on `pulumi.runtime.setMocks`, with what that lacks: hooks that register, and settings that end
 * with the run. This needs members that the SDK leaves out of its types. tests/components/runtime/sdk.test.ts fails
 * if one of them moves.
 */
import { setImmediate as nextTurn } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import type { RegisterResourceRequest } from "@pulumi/pulumi/proto/resource_pb";
import * as sdkState from "@pulumi/pulumi/runtime/state";
import type { LiveCluster } from "../live/cluster";
import { replacements } from "../runtime/mocks";

type Reply = (error: Error | null, response?: { getUrn(): string }) => void;

interface Monitor {
  registerResource(request: RegisterResourceRequest, reply: Reply): unknown;
}

const state = sdkState as unknown as {
  withLocalStorage<T>(run: () => T): T;
  getStore(): { callbacks?: object; settings: { options: { rootDirectory?: string } } };
};

export interface MockEngine {
  readonly mocks: pulumi.runtime.Mocks;
  readonly live: LiveCluster;
  readonly project: string;
  readonly stack: string;
  readonly preview: boolean;
  readonly config: Readonly<Record<string, string>>;
  /** Mocks are told neither a resource's URN nor its options. */
  onResource(request: RegisterResourceRequest, urn: string): void;
  readonly onWarning: (message: string) => void;
}

function refuseTransforms(): never {
  throw new Error("Only the engine applies transforms. Leave them out under mocks, or use transformations.");
}

async function install(engine: MockEngine, fail: (error: Error) => void): Promise<void> {
  await pulumi.runtime.setMocks(engine.mocks, engine.project, engine.stack, engine.preview);
  pulumi.runtime.setAllConfig(engine.config);
  // The SDK's mocks name a folder that does not exist, and the fleet program looks for its files from there.
  state.getStore().settings.options.rootDirectory = process.cwd();
  Object.assign(replacements(), { live: engine.live, warn: engine.onWarning, fail });

  const monitor = pulumi.runtime.getMonitor() as unknown as Monitor;
  const register = monitor.registerResource.bind(monitor);
  monitor.registerResource = (request, reply) =>
    register(request, (error, response) => {
      if (response) engine.onResource(request, response.getUrn());
      reply(error, response);
    });

  const accept = () => Promise.resolve();
  // The SDK's own would open a port, for an engine to call hooks on.
  state.getStore().callbacks = {
    registerResourceHook: accept,
    registerErrorHook: accept,
    registerTransform: refuseTransforms,
    registerStackTransform: refuseTransforms,
    awaitStackRegistrations: accept,
    shutdown: () => undefined,
  };
}

/**
 * An error inside an `apply` surfaces only as unhandled rejections, one for each Output that follows from it. The
 * `pulumi` command fails the program on the first. So does this, and it keeps the rest from the test runner.
 */
async function untilFirstFailure<T>(run: (fail: (error: unknown) => void) => Promise<T>): Promise<T> {
  let fail!: (error: unknown) => void;
  const failed = new Promise<never>((_, reject) => (fail = reject));
  const listeners = process.rawListeners("unhandledRejection") as NodeJS.UnhandledRejectionListener[];
  process.removeAllListeners("unhandledRejection").on("unhandledRejection", fail);
  try {
    return await Promise.race([failed, run(fail)]);
  } finally {
    // Mocks answer without I/O, so what a failed program had started is over by the next turn of the event loop.
    await nextTurn();
    process.off("unhandledRejection", fail);
    for (const listener of listeners) process.on("unhandledRejection", listener);
  }
}

async function runToEnd<T>(program: () => T | Promise<T>): Promise<T> {
  const { result } = await new Promise<{ result: T }>((resolve, reject) => {
    const main = async () => resolve({ result: await program() });
    pulumi.runtime.runInPulumiStack(main).catch(reject);
  });
  await nextTurn();
  // This waits until every resource has been registered. The turn after it lets rejections surface.
  await pulumi.runtime.disconnect();
  await nextTurn();
  return result;
}

/** An unhandled rejection does not say which run it came from, so runs take turns. */
let lastRun: Promise<unknown> = Promise.resolve();

export function runOn<T>(engine: MockEngine, program: () => T | Promise<T>): Promise<T> {
  const run = lastRun.then(() =>
    state.withLocalStorage(async () => {
      const rootOfCaller = globalThis.stackResource;
      try {
        return await untilFirstFailure((fail) => install(engine, fail).then(() => runToEnd(program)));
      } finally {
        // The SDK keeps the last mocks and the last root resource for the whole process, too.
        pulumi.runtime.disconnectSync();
        globalThis.stackResource = rootOfCaller;
      }
    }),
  );
  lastRun = run.catch(() => undefined);
  return run;
}

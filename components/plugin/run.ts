/**
 * One preview or update, as the plugin sees it. The engine asks for each component in a call of its own, and the SDK
 * shares nothing between those calls. The components count on all of a run being one program.
 */
import { AsyncLocalStorage } from "node:async_hooks";
import * as pulumi from "@pulumi/pulumi";
import { Refusal } from "../runtime/arguments";
import { replacements } from "../runtime/mocks";
import { settle } from "../runtime/outputs";
import { joinRun } from "../runtime/per-run";
import { refused } from "../runtime/refuse-change";
import { monitorAddress, waitForRpcs } from "../runtime/sdk";

/** Takes the error with which the component that is being made fails the program. */
const failures = new AsyncLocalStorage<(error: Error) => void>();

const runs = new Map<string, Run>();

export class Run {
  /** By URN. */
  private readonly components = new Map<string, pulumi.ComponentResource>();
  private readonly providers = new Map<string, pulumi.ProviderResource>();
  /** Each ends when a call has registered all that it will. */
  private readonly working = new Set<Promise<unknown>>();

  /** The run that the present call belongs to. */
  static current(): Run {
    const run = runs.get(monitorAddress()) ?? new Run();
    runs.set(monitorAddress(), run);
    joinRun(run);
    replacements().fail = (error) => failures.getStore()!(error);
    return run;
  }

  /** A component that is passed to another arrives as a URN. */
  component(urn: string): pulumi.ComponentResource {
    const found = this.components.get(urn);
    if (found) return found;
    const remedy = "Declare it in this program, and give neither component a talos-fleet provider of its own.";
    throw new Refusal(`${urn} is passed as an argument, but this run has not made it. ${remedy}`);
  }

  /** The options as a TypeScript program would have given them. */
  async options(given: pulumi.ComponentResourceOptions): Promise<pulumi.ComponentResourceOptions> {
    // Hooks are registered once for each provider object, and every call brings new ones.
    const providers = Object.values(given.providers ?? {}).map(async (provider: pulumi.ProviderResource) => {
      const urn = (await settle(provider.urn))!;
      if (!this.providers.has(urn)) this.providers.set(urn, provider);
      return this.providers.get(urn)!;
    });
    // With any `dependsOn`, a preview does not look for the namespace.
    const isEmpty = Array.isArray(given.dependsOn) && given.dependsOn.length === 0;
    return { ...given, providers: await Promise.all(providers), dependsOn: isEmpty ? undefined : given.dependsOn };
  }

  /**
   * Makes a component and waits for its resources. Only a call that fails keeps the engine from deleting what the
   * program has dropped, and it also ends the run. So a refused change fails its call once the others have finished.
   */
  async construct<Made extends pulumi.ComponentResource>(make: () => Made): Promise<Made> {
    let isRefused = false;
    const work = new Promise<Made>((resolve, reject) => {
      // After any other failure, the component's resources wait for ever.
      const fail = (error: Error) => (error === refused ? (isRefused = true) : reject(error));
      failures.run(fail, () => this.register(make)).then(resolve, reject);
    });
    this.working.add(work);
    const made = await work.finally(() => this.working.delete(work));
    if (!isRefused) return made;
    while (this.working.size > 0) await Promise.allSettled(this.working);
    throw refused;
  }

  private async register<Made extends pulumi.ComponentResource>(make: () => Made): Promise<Made> {
    const made = make();
    this.components.set((await settle(made.urn))!, made);
    await waitForRpcs();
    return made;
  }
}

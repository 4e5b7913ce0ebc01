import type { TenantApis } from "../cluster/tenant-apis";
import type { Faults } from "../faults";
import { ApiError } from "../kube/client";
import type { KubeObject } from "../kube/objects";
import type { Store } from "../kube/store";

/** Everything that a simulator can see. */
export interface World {
  readonly store: Store;
  readonly faults: Faults;
  readonly tenants: TenantApis;
  /** The stored API version of each custom kind. */
  readonly versions: ReadonlyMap<string, string>;
  /** Asks for another pass, for a state that no watch will report. */
  readonly lookAgain: (milliseconds: number) => void;
}

/** Brings each object of one kind a step closer to what its real controller would make of it. */
export interface Simulator<T extends KubeObject = KubeObject> {
  readonly kind: string;
  /** The other custom kinds that it reads or writes. Only kinds that some simulator names are watched. */
  readonly reads?: readonly string[];
  /** Whether it also sees objects that are being deleted. */
  readonly finalizes?: boolean;
  reconcile(object: T, world: World): Promise<void>;
}

const BATCH_MILLISECONDS = 50;
const RETRY_MILLISECONDS = 1000;

/**
 * Shows every object to its simulators after any change. Passes read from memory and write only differences, so
 * this is cheap, and no simulator has to list what it depends on.
 */
export class Loop {
  private timer?: NodeJS.Timeout;
  private due = Infinity;
  private pass?: () => void;
  /** The reconciles under way, and whether anything has changed since each began. */
  private readonly busy = new Map<string, boolean>();

  readonly wake = (milliseconds = BATCH_MILLISECONDS): void => {
    const due = Date.now() + milliseconds;
    if (due >= this.due) return;
    clearTimeout(this.timer);
    this.due = due;
    this.timer = setTimeout(() => {
      this.due = Infinity;
      this.pass?.();
    }, milliseconds);
  };

  run(simulators: readonly Simulator[], world: World, afterPass: () => void): void {
    this.pass = () => {
      for (const [index, simulator] of simulators.entries()) {
        for (const object of world.store.list(simulator.kind)) {
          if (object.metadata.deletionTimestamp && !simulator.finalizes) continue;
          void this.reconcile(`${index}/${object.metadata.uid}`, simulator, object, world);
        }
      }
      afterPass();
    };
    this.wake();
  }

  private async reconcile(key: string, simulator: Simulator, object: KubeObject, world: World): Promise<void> {
    if (this.busy.has(key)) return void this.busy.set(key, true);
    this.busy.set(key, false);
    try {
      await simulator.reconcile(object, world);
    } catch (error) {
      const { namespace, name } = object.metadata;
      const lostRace = error instanceof ApiError && [404, 409].includes(error.code);
      if (!lostRace) console.error(new Date(), `${object.kind} ${namespace}/${name}: ${String(error)}`);
      this.wake(RETRY_MILLISECONDS);
    } finally {
      if (this.busy.get(key)) this.wake();
      this.busy.delete(key);
    }
  }
}

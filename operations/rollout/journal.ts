/** Keeps the waves, and how far the last has come, in the environment's record on the cluster. */
import * as z from "zod";
import type { LiveCluster } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import { readRolloutRecord, writeRolloutRecord } from "../../components/live/rollout-record";
import type { WaveRecord } from "../../components/model/rollout/record";
import type { PlanFinding, TenantChange } from "../plan/model";
import { failedParts, partsOf, type WaveFinding } from "./fixes";
import type { Watching } from "./watch";
import type { Wave } from "./waves";

/** A stored format. Times are milliseconds since 1970. */
const notesSchema = z.object({
  /** The digest of the files that `up --defer` last accepted. */
  handedOver: z.string().optional(),
  watching: z
    .object({
      soak: z
        .object({
          since: z.number(),
          workers: z.record(z.string(), z.object({ tenant: z.string(), readySince: z.string().optional() })),
        })
        .optional(),
      brokenSince: z.number().optional(),
      ailingSince: z.number().optional(),
    })
    .optional(),
});

interface Kept extends z.output<typeof notesSchema> {
  readonly waves: readonly WaveRecord[];
}

export interface Store {
  read(): Promise<Kept>;
  write(kept: Kept): Promise<void>;
}

/**
 * @param owner The environment, as `project/stack`.
 * @param onRefused Given by a run that can do without the record, which is then kept in memory only.
 */
export function clusterStore(live: LiveCluster, owner: string, onRefused?: (reason: string) => void): Store {
  let inMemory: Kept | undefined;
  const tolerate = (kept: Kept) => (error: unknown) => {
    if (!onRefused || !(error instanceof ClusterError && error.status === 403)) throw error;
    onRefused(error.message);
    return (inMemory = kept);
  };
  const read = async () => {
    const { waves, notes } = await readRolloutRecord(live, owner);
    return { waves, ...notesSchema.safeParse(notes).data };
  };
  return {
    read: async () => inMemory ?? read().catch(tolerate({ waves: [] })),
    async write(kept) {
      const { waves, ...notes } = kept;
      if (inMemory) inMemory = kept;
      else await writeRolloutRecord(live, owner, { waves, notes }).catch(tolerate(kept));
    },
  };
}

export const isOpen = (wave: WaveRecord | undefined): boolean => wave?.state === "rolling" || wave?.state === "soaking";

const linesOf = (problems: readonly PlanFinding[]) =>
  problems.slice(0, 20).map(({ subject, message }) => [subject, message.split("\n")[0]].filter(Boolean).join(": "));

export class Journal {
  constructor(
    private readonly store: Store,
    private readonly now: () => number,
  ) {}

  private get time(): string {
    return new Date(this.now()).toISOString();
  }

  read(): Promise<Kept> {
    return this.store.read();
  }

  private async amend(fields: Partial<WaveRecord>, watching?: Watching): Promise<void> {
    const kept = await this.read();
    const last = kept.waves.at(-1);
    if (last) await this.store.write({ ...kept, waves: kept.waves.with(-1, { ...last, ...fields }), watching });
  }

  /** A `resume` of the wave that is open goes on with it. @returns How far the watch of that has come. */
  async begin({ kind, ring, tenants, replaced }: Wave, changes: readonly TenantChange[] = []): Promise<Watching> {
    const { waves, watching = {} } = await this.read();
    const last = waves.at(-1);
    if (isOpen(last) && kind === "resume" && tenants.every((tenant) => last!.tenants.includes(tenant))) return watching;
    await this.abandon();
    const kept = await this.read();
    const wave = { kind, ring, tenants: [...tenants], replaced, state: "rolling" as const, startedAt: this.time };
    const changed = Object.fromEntries(changes.map((change) => [change.tenant, partsOf(change)]));
    await this.store.write({ ...kept, waves: [...kept.waves, { ...wave, changed }], watching: undefined });
    return {};
  }

  save(watching: Watching): Promise<void> {
    const soakingSince = watching.soak && new Date(watching.soak.since).toISOString();
    return this.amend({ state: soakingSince ? "soaking" : "rolling", soakingSince }, watching);
  }

  end(problems: readonly WaveFinding[]): Promise<void> {
    const endedAt = this.time;
    if (problems.length === 0) return this.amend({ state: "done", endedAt, changed: undefined });
    return this.amend({ state: "halted", endedAt, problems: linesOf(problems), failed: failedParts(problems) });
  }

  /** Closes a wave that no run will go on with, as when its tenants have been paused. */
  async abandon(): Promise<void> {
    if (isOpen((await this.read()).waves.at(-1)))
      await this.amend({ state: "halted", endedAt: this.time, problems: ["It was left unfinished."] });
  }

  reverted(hasPools: boolean): Promise<void> {
    return this.amend({ revertedAt: this.time, ...(hasPools && { state: "reverted" as const }) });
  }

  async handOver(digest: string): Promise<void> {
    await this.store.write({ ...(await this.read()), handedOver: digest });
  }
}

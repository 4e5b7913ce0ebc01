/** What rollouts have done. It is a stored format: fields may be added, and must then be optional. */
import * as z from "zod";

const time = z.iso.datetime();
const partsByTenant = z.record(z.string(), z.array(z.string()));

export const waveRecordSchema = z.object({
  /** A `remedy` changes the tenants of a wave that halted. A `resume` only watches tenants that were found rolling. */
  kind: z.enum(["remedy", "resume", "ring"]),
  ring: z.string().optional(),
  /** Each as `namespace/name`. */
  tenants: z.array(z.string()),
  /** How many VMs it replaces. */
  replaced: z.number(),
  state: z.enum(["rolling", "soaking", "done", "halted", "reverted"]),
  startedAt: time,
  soakingSince: time.optional(),
  endedAt: time.optional(),
  /** When a revert was made of it, even one that found no pool to take back. */
  revertedAt: time.optional(),
  /** Why it halted, one line for each cause. */
  problems: z.array(z.string()).optional(),
  /** The parts of each tenant that it changed, such as `pool md0`, until it is done. */
  changed: partsByTenant.optional(),
  /** The parts at which it halted. */
  failed: partsByTenant.optional(),
});

export type WaveRecord = z.output<typeof waveRecordSchema>;

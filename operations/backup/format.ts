/**
 * What an archive holds. It is a stored format: lines of JSON, compressed with gzip and encrypted with age. The first line
 * is the header, the last counts the keys, and each line between is one key. A reader ignores a field that it does not know.
 */
import * as z from "zod";
import { clusterRefSchema } from "../../components/model/cluster/schema";

export const formatName = "talos-fleet-backup";

/** Rises only with a change that an older reader would get wrong. */
export const formatVersion = 1;

const data = z.record(z.string(), z.unknown());
const labels = z.record(z.string(), z.string());
const count = z.int().min(0);

const objectNameSchema = z.object({ kind: z.enum(["Secret", "ConfigMap"]), name: z.string() });

const objectSchema = objectNameSchema.extend({
  type: z.string().optional(),
  labels: labels.optional(),
  annotations: labels.optional(),
  data: labels.optional(),
  binaryData: labels.optional(),
});

/** A Secret or ConfigMap of the tenant's namespace. */
export type SavedObject = z.output<typeof objectSchema>;

export const headerSchema = z.object({
  format: z.literal(formatName),
  version: z.literal(formatVersion),
  tenant: clusterRefSchema,
  takenAt: z.iso.datetime(),
  source: z.object({ dataStore: z.string(), schema: z.string(), clusterId: z.string(), revision: count }),
  /** What the keys were written under, which the files may since have left. */
  running: z.object({
    version: z.string(),
    network: z.object({ pods: z.string(), services: z.string() }),
    tokens: z.object({ bootstrapGeneration: count, talosGeneration: count }),
    /** The object with the keys that the API server encrypted values with, if it did. */
    encryption: objectNameSchema.optional(),
  }),
  /** The parts of the fleet as they were written, with anchors and pasted pools worked in. */
  fleet: z.object({ entry: data, platform: data.optional(), catalog: data.optional() }),
  /** The entry with every default filled in. */
  resolved: data,
  /** The stack's Stashes, decrypted, by their names within the tenant. */
  saved: data,
  objects: z.array(objectSchema),
});

export type Header = z.output<typeof headerSchema>;

export const keyLineSchema = z.object({
  /** Without the tenant's prefix. Each character is one byte. */
  key: z.string().regex(/^[^\u0100-\uffff]*$/),
  /** In base64. */
  value: z.string(),
  revision: count,
  /** The seconds that its lease had left. */
  ttl: count.optional(),
});

export const lastLineSchema = z.object({ keys: count });

export interface ArchivedKey {
  readonly name: string;
  readonly value: Buffer;
  readonly revision: number;
  readonly ttl?: number;
}

export interface Totals {
  readonly keys: number;
  /** Of the keys and their values. */
  readonly bytes: number;
}

import { pipeline, type Transform } from "node:stream";
import { createGunzip, createGzip } from "node:zlib";
import type { Chunks } from "./age";

const chunkSize = 2 ** 16;

/** An error of the source comes out of the transform, so the callback has nothing to do. */
async function* through(chunks: Chunks, transform: Transform): AsyncGenerator<Uint8Array> {
  yield* pipeline(chunks, transform, () => undefined) as Chunks;
}

/** At the fastest level, since a backup must end before etcd compacts. */
export const gzip = (chunks: Chunks): Chunks => through(chunks, createGzip({ level: 1, chunkSize }));

export const gunzip = (chunks: Chunks): Chunks => through(chunks, createGunzip({ chunkSize }));

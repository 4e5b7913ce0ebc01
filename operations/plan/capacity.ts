import type { WorkerSize } from "../../components/model/pool/deployment";
import { peakOf, type Roll } from "../impact/peak";
import type { Extra } from "./model";

/** The most that a roll needs beyond what the pool has now, in the terms of its guests. */
export function peakExtra({ oldSize, newSize, ...roll }: Roll & { oldSize: WorkerSize; newSize: WorkerSize }): Extra {
  const of = (key: keyof WorkerSize) => newSize[key] && peakOf(roll, oldSize[key] ?? newSize[key], newSize[key]);
  return { vms: peakOf(roll, 1, 1), cores: of("cores"), memory: of("memory"), disk: of("disk") };
}

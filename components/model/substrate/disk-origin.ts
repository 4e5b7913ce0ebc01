/**
 * The `osImage` entry of a MachineDeployment's `built-from` annotation. It is a stored format, and the only record of a
 * pool's golden once its template is gone. This file alone writes and reads it.
 */
import type { Address } from "../../base/kubernetes/live-object";

/** Where a worker's boot disk comes from. At most one field is set. */
export interface DiskOrigin {
  readonly golden?: Address;
  /** The disk image that each worker imports. */
  readonly url?: string;
}

const clonePrefix = "clone of ";

export const encodeDiskOrigin = ({ golden, url }: DiskOrigin): string | undefined =>
  golden ? `${clonePrefix}${golden.namespace}/${golden.name}` : url;

export function decodeDiskOrigin(osImage: string | undefined): DiskOrigin {
  if (!osImage?.startsWith(clonePrefix)) return osImage ? { url: osImage } : {};
  const [namespace, name] = osImage.slice(clonePrefix.length).split("/");
  return namespace && name ? { golden: { namespace, name } } : {};
}

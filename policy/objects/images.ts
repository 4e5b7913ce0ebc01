import { qualifyImage } from "../../components/model/platform/air-gap";

export interface ImageReference {
  readonly host: string;
  /** The last part of the path. */
  readonly name: string;
  readonly tag?: string;
}

const reference = /^([\w.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?\/(?:[\w.-]+\/)*([\w.-]+)(?::([\w.-]+))?(?:@\w+:\w+)?$/;

/** Undefined for anything else, such as a reference with a password in it. */
export function parseImage(image: string): ImageReference | undefined {
  const [, host, name, tag] = reference.exec(qualifyImage(image)) ?? [];
  return host && name ? { host, name, tag } : undefined;
}

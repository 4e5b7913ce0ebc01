export interface ImageReference {
  readonly host: string;
  /** The last part of the path. */
  readonly name: string;
  readonly tag?: string;
  readonly digest?: string;
}

/** As container runtimes tell a registry from the first folder of a path on Docker Hub. */
export const looksLikeHost = (part: string): boolean => /[.:]/.test(part) || part === "localhost";

const reference =
  /^(?:([\w.-]+(?::\d{1,5})?|\[[0-9a-f:]+\](?::\d{1,5})?)\/)?(?:[\w.-]+\/)*([\w.-]+)(?::([\w.-]+))?(?:@(\w+:\w+))?$/;

/** Undefined for anything else, such as a reference with a password in it. */
export function parseImage(image: string): ImageReference | undefined {
  const [, first, name, tag, digest] = reference.exec(image) ?? [];
  return name ? { host: first && looksLikeHost(first) ? first : "docker.io", name, tag, digest } : undefined;
}

export interface Version {
  readonly major: number;
  readonly minor: number;
  readonly patch?: number;
}

/** Reads `v1.35`, `1.35`, `v1.35.6` and `v1.14.0-rc.1`. */
export function parseVersion(text: string): Version | undefined {
  const match = /^v?(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4})(?:-[0-9a-z]+(?:[.-][0-9a-z]+)*)?)?$/.exec(text);
  if (!match) return undefined;
  return { major: Number(match[1]), minor: Number(match[2]), patch: match[3] ? Number(match[3]) : undefined };
}

/** `v1.35` for any spelling of a version in that minor. */
export function minorOf(text: string): string {
  const version = parseVersion(text);
  return version ? `v${version.major}.${version.minor}` : text;
}

/** How many minors `a` is ahead of `b`. NaN if either cannot be read. */
export function minorsAhead(a: string, b: string): number {
  const rank = (version?: Version) => (version ? version.major * 10_000 + version.minor : NaN);
  return rank(parseVersion(a)) - rank(parseVersion(b));
}

export const withPrefix = (version: string): string => (version.startsWith("v") ? version : `v${version}`);

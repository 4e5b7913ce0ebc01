import { remembered } from "./remembered";

const secondsIn = { h: 3600, m: 60, s: 1 } as const;

/** Seconds in a duration such as `20m` or `1h30m0s`, or undefined if it is not one that every controller reads. */
export const parseDuration = remembered((text): number | undefined => {
  if (!/^(\d{1,5}[smh]){1,3}$/.test(text)) return undefined;
  return [...text.matchAll(/(\d+)([smh])/g)].reduce(
    (sum, [, count, unit]) => sum + Number(count) * secondsIn[unit as keyof typeof secondsIn],
    0,
  );
});

/** Seconds in a duration that has already been checked. */
export function seconds(text: string): number {
  const value = parseDuration(text);
  if (value === undefined) throw new RangeError(`${JSON.stringify(text)} is not a duration`);
  return value;
}

/** The spelling that Go controllers write back, such as `20m0s`. Any other shows as a diff in every preview. */
export function formatDuration(total: number): string {
  const hours = Math.floor(total / 3600);
  const minutes = Math.floor(total / 60) % 60;
  return `${hours ? `${hours}h` : ""}${hours || minutes ? `${minutes}m` : ""}${total % 60}s`;
}

/** A list as wrapped text, which takes a quarter of the lines that an array would. */
export function words(key: string, names: readonly string[]): string {
  const lines =
    [...new Set(names)]
      .sort()
      .join(" ")
      .match(/\S.{0,110}(?= |$)/g) ?? [];
  return `    ${key}: ${lines.length === 0 ? '""' : `\`${lines.map((line) => `\n      ${line}`).join("")}\``},\n`;
}

/** Ends this plugin once the engine that started it is gone, which a killed engine cannot ask for. */
export function exitWithEngine(): void {
  const engine = process.ppid;
  setInterval(() => process.ppid !== engine && process.exit(1), 1000).unref();
}

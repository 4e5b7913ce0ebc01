/**
 * Pulumi's SDK formats a stack trace for each of its promises, which is a quarter of the program's time, and one for each
 * resource, which every checkpoint stores again. This affects the whole process, so no component calls it.
 * `TALOS_FLEET_DEBUG` keeps the traces.
 */
export function skipStackTraces(): void {
  if (process.env.TALOS_FLEET_DEBUG) return;
  Error.stackTraceLimit = 0;
  Error.prepareStackTrace = (error) => String(error);
}

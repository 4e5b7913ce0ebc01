/** Passes the process's signals on to Pulumi while it runs. At any other time they end the command, as usual. */
import type { ChildProcess } from "node:child_process";
import { setMaxListeners } from "node:events";
import type { EngineControl } from "../operations/pulumi/engine";

export const stopSignals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export function interruptible(): EngineControl {
  const stop = new AbortController();
  const running = new Set<ChildProcess>();
  // The first signal lets Pulumi save its state. One more is the user's wish to end it without that.
  const interrupt = () => (stop.signal.aborted ? running.forEach((engine) => engine.kill("SIGINT")) : stop.abort());
  // Each stack that is running listens, and `--parallel` has no upper bound.
  setMaxListeners(0, stop.signal);
  return {
    signal: stop.signal,
    onEngine(engine) {
      if (running.size === 0) for (const signal of stopSignals) process.on(signal, interrupt);
      running.add(engine);
      engine.once("close", () => {
        running.delete(engine);
        if (running.size === 0) for (const signal of stopSignals) process.off(signal, interrupt);
      });
    },
  };
}

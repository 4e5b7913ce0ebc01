import * as pulumi from "@pulumi/pulumi";

const outsideAnyRun = {};

/** The run that each of a plugin's connections belongs to. */
const joined = new WeakMap<object, object>();

const connection = (): object => pulumi.runtime.getMonitor() ?? outsideAnyRun;

/** A plugin connects to the engine anew for each component. This makes the present connection a part of that run. */
export function joinRun(run: object): void {
  joined.set(connection(), run);
}

/**
 * A value of which each run of a program has its own. One process holds several runs under mocks and under the
 * Automation API, and each has its own connection to the engine, which is the key here.
 */
export function perRun<T>(create: () => T): () => T {
  const values = new WeakMap<object, T>();
  return () => {
    const run = joined.get(connection()) ?? connection();
    if (!values.has(run)) values.set(run, create());
    return values.get(run)!;
  };
}

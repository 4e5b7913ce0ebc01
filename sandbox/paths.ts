import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";

const parent = dirname(__dirname);

/** The checkout, whether this module runs from its source or from dist/. */
export const projectRoot = basename(parent) === "dist" ? dirname(parent) : parent;

/** The compiled form of a sandbox module. Child processes run these, as they have no TypeScript loader. */
export const compiled = (module: string): string => join(projectRoot, "dist", "sandbox", `${module}.js`);

/** Where programs are installed. Every checkout and sandbox of one user shares it. */
export function cacheDir(): string {
  const { TALOS_FLEET_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(TALOS_FLEET_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "talos-fleet"));
}

/** The files of one sandbox. All lie under `run`, so that the cluster and Pulumi's state are discarded together. */
export function layout(dir: string) {
  const run = join(resolve(dir), "run");
  return {
    run,
    settings: join(run, "settings.json"),
    control: join(run, "control.json"),
    failure: join(run, "failure.txt"),
    kubeconfig: join(run, "kubeconfig"),
    bin: join(run, "bin"),
    logs: join(run, "logs"),
    pulumiHome: join(run, "pulumi-home"),
    pulumiState: join(run, "pulumi-state"),
  };
}

export type Layout = ReturnType<typeof layout>;

import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { liveAddress, send, type Address } from "./control";
import { temporaryFolder, variables } from "./environment";
import type { Fault, FaultKind } from "./faults";
import { launch, readSettings, shutDown } from "./lifecycle";
import { partsOf, type Parts } from "./parts";
import { layout, projectRoot } from "./paths";
import { CONTEXT, type Profile } from "./settings";
import { ensureTools } from "./tools";

export { FAULTS, type Fault, type FaultKind } from "./faults";
export { describeParts, type Parts } from "./parts";
export type { Profile } from "./settings";
export { ensureTools, type ToolName, type Tools } from "./tools";

export interface SandboxOptions {
  /** Where the sandbox keeps its files. It replaces the folder `run` in there, and leaves the rest alone. */
  readonly dir: string;
  /** @default "cozystack" */
  readonly profile?: Profile;
  /**
   * A folder of the providers' CRDs, or false to declare every kind without a schema.
   * @default $TALOS_FLEET_CRDS, or else the conventional folder beside the checkout if it exists
   */
  readonly crds?: string | false;
  /**
   * How many tenants at a time get an API server. The others become ready too, but no worker joins them.
   * @default 4
   */
  readonly tenantApis?: number;
  /**
   * Keeps the sandbox running after this process has ended.
   * @default false
   */
  readonly detach?: boolean;
}

export interface Sandbox {
  readonly dir: string;
  readonly profile: Profile;
  /** The path of the management cluster's admin kubeconfig. */
  readonly kubeconfig: string;
  readonly context: string;
  /** The whole environment for running pulumi, kubectl or talosctl against this sandbox. */
  readonly env: Record<string, string>;
  readonly parts: Parts;
  /** The path of an admin kubeconfig for a tenant, once its API server has started. */
  tenantKubeconfig(namespace: string, name: string): Promise<string>;
  /** Starts another etcd, and creates the DataStore that describes it. */
  addDataStore(name: string): Promise<void>;
  /** The names of the keys that begin with `prefix` in a DataStore's etcd. A tenant's are under `/<schema>/`. */
  dataStoreKeys(name: string, prefix: string): Promise<string[]>;
  faults(): Promise<readonly Fault[]>;
  setFault(fault: Fault): Promise<void>;
  /** Clears the faults of one kind, or all of them. */
  clearFaults(kind?: FaultKind): Promise<void>;
  /** Kills the management API server, and brings it back on the same port with the same objects. */
  restartApiServer(downSeconds?: number): Promise<void>;
  stop(): Promise<void>;
}

/** Starts an empty sandbox, or returns the one that is already running in that folder. */
export async function startSandbox(options: SandboxOptions): Promise<Sandbox> {
  const dir = resolve(options.dir);
  const address = await launch({
    dir,
    profile: options.profile ?? "cozystack",
    crds: crdFolder(options.crds),
    tenantApis: options.tenantApis ?? 4,
    tethered: !options.detach,
    passphrase: randomBytes(24).toString("base64url"),
    tools: await ensureTools(),
  });
  const sandbox = handle(dir, address);
  if (options.profile && options.profile !== sandbox.profile) {
    throw new Error(`A sandbox with the ${sandbox.profile} profile is already running in ${dir}: stop it first.`);
  }
  return sandbox;
}

/** The sandbox that is running in a folder, if there is one. */
export async function findSandbox(dir: string): Promise<Sandbox | undefined> {
  const address = await liveAddress(dir);
  if (!address) return undefined;
  await send(address, "ready");
  return handle(resolve(dir), address);
}

function crdFolder(choice: string | false | undefined): string | undefined {
  const named = choice ?? process.env.TALOS_FLEET_CRDS;
  if (named === false) return undefined;
  const folder = named ? resolve(named) : resolve(projectRoot, "..", "shared", "crds");
  if (existsSync(folder)) return folder;
  if (named) throw new Error(`The folder of CRDs ${folder} does not exist.`);
  return undefined;
}

function handle(dir: string, address: Address): Sandbox {
  const settings = readSettings(dir);
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("PULUMI_"));
  return {
    dir,
    profile: settings.profile,
    kubeconfig: layout(dir).kubeconfig,
    context: CONTEXT,
    env: {
      ...(Object.fromEntries(inherited) as Record<string, string>),
      ...variables(settings),
      TMPDIR: temporaryFolder(dir),
    },
    parts: partsOf(settings),
    tenantKubeconfig: (namespace, name) => send(address, "tenantKubeconfig", namespace, name),
    addDataStore: (name) => send(address, "addDataStore", name),
    dataStoreKeys: (name, prefix) => send(address, "dataStoreKeys", name, prefix),
    faults: () => send(address, "faults"),
    setFault: (fault) => send(address, "setFault", fault),
    clearFaults: (kind) => send(address, "clearFaults", kind),
    restartApiServer: (downSeconds = 0) => send(address, "restartApiServer", downSeconds),
    stop: async () => void (await shutDown(dir)),
  };
}

// The channel to a running supervisor. An answer on it is the only proof that a sandbox is alive.
import { randomUUID } from "node:crypto";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer, request, type IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { listenOnLoopback } from "./cluster/ports";
import type { Fault, FaultKind } from "./faults";
import { layout } from "./paths";

export interface Commands {
  ping(): void;
  /** Answers once the sandbox has started. */
  ready(): Promise<void>;
  faults(): readonly Fault[];
  setFault(fault: Fault): void;
  clearFaults(kind?: FaultKind): void;
  tenantKubeconfig(namespace: string, name: string): Promise<string>;
  addDataStore(name: string): Promise<void>;
  dataStoreKeys(name: string, prefix: string): Promise<string[]>;
  restartApiServer(downSeconds: number): Promise<void>;
  stop(): void;
}

export interface Address {
  readonly port: number;
  readonly token: string;
  /** The supervisor's process id, which is also the id of the group that holds all its programs. */
  readonly pid: number;
}

interface Answer {
  readonly result?: unknown;
  readonly error?: string;
}

export async function serveCommands(dir: string, commands: Commands): Promise<void> {
  const token = randomUUID();
  const execute = async (incoming: IncomingMessage): Promise<unknown> => {
    if (incoming.headers.authorization !== token) throw new Error("This port belongs to another sandbox.");
    const [name, ...args] = (await json(incoming)) as [keyof Commands, ...unknown[]];
    return (commands[name] as (...args: unknown[]) => unknown)(...args);
  };
  const server = createServer((incoming, response) => {
    void execute(incoming)
      .then(
        (result): Answer => ({ result }),
        (error: Error): Answer => ({ error: error.message }),
      )
      .then((answer) => response.end(JSON.stringify(answer)));
  });
  const address: Address = { port: await listenOnLoopback(server), token, pid: process.pid };
  const file = layout(dir).control;
  writeFileSync(`${file}.partial`, JSON.stringify(address));
  renameSync(`${file}.partial`, file);
}

export function readAddress(dir: string): Address | undefined {
  try {
    return JSON.parse(readFileSync(layout(dir).control, "utf8")) as Address;
  } catch {
    return undefined;
  }
}

export async function send<Name extends keyof Commands>(
  { port, token }: Address,
  name: Name,
  ...args: Parameters<Commands[Name]>
): Promise<Awaited<ReturnType<Commands[Name]>>> {
  const signal = AbortSignal.timeout(name === "ping" || name === "stop" ? 20_000 : 600_000);
  const options = { host: "127.0.0.1", port, method: "POST", headers: { authorization: token }, agent: false, signal };
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    request(options, resolve)
      .on("error", reject)
      .end(JSON.stringify([name, ...args])),
  );
  const { result, error } = (await json(response)) as Answer;
  if (error !== undefined) throw new Error(error);
  return result as Awaited<ReturnType<Commands[Name]>>;
}

/** The address of the sandbox in `dir`, if it is running. */
export async function liveAddress(dir: string): Promise<Address | undefined> {
  const address = readAddress(dir);
  if (!address) return undefined;
  return send(address, "ping").then(
    () => address,
    () => undefined,
  );
}

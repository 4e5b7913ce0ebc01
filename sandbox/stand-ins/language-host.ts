// Stands in for pulumi-language-nodejs: it starts the SDK's own runners for programs, policy packs and plugins.
import { spawn, type ChildProcess, type SpawnOptions } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import * as grpc from "@grpc/grpc-js";
import { LanguageRuntimeService } from "@pulumi/pulumi/proto/language_grpc_pb";
import {
  GetRequiredPackagesResponse,
  RunPluginResponse,
  RunResponse,
  type InstallDependenciesRequest,
  type InstallDependenciesResponse,
  type ProgramInfo,
  type RunPluginRequest,
  type RunRequest,
} from "@pulumi/pulumi/proto/language_pb";
import { PluginInfo } from "@pulumi/pulumi/proto/plugin_pb";
import { exitWithEngine } from "./lifetime";

/** The exit status with which the SDK says that it has already shown the error. */
const ALREADY_REPORTED = 32;

const engineAddress = process.argv.slice(2).findLast((argument) => /:\d+$/.test(argument)) ?? "";
const children = new Set<ChildProcess>();

/** Starts a runner from the program's own copy of the SDK, which holds the state that the program will read. */
function startRunner(runner: string, info: ProgramInfo, args: string[], { env, ...options }: SpawnOptions) {
  const cwd = info.getProgramDirectory();
  const script = require.resolve(`@pulumi/pulumi/cmd/${runner}`, { paths: [realpathSync(cwd)] });
  const child = spawn(process.execPath, [script, ...args], { cwd, env: { ...process.env, ...env }, ...options });
  children.add(child);
  return child.once("exit", () => children.delete(child));
}

function infoOf(request: RunRequest | RunPluginRequest | InstallDependenciesRequest): ProgramInfo {
  const info = request.getInfo();
  if (!info) throw new Error("The engine did not say where the program is.");
  return info;
}

function run(call: grpc.ServerUnaryCall<RunRequest, RunResponse>, reply: grpc.sendUnaryData<RunResponse>): void {
  const { request } = call;
  const info = infoOf(request);
  const options = info.getOptions()?.toJavaScript() ?? {};
  const flags = {
    monitor: request.getMonitorAddress(),
    engine: engineAddress,
    organization: request.getOrganization(),
    project: request.getProject(),
    stack: request.getStack(),
    "root-directory": info.getRootDirectory(),
    pwd: info.getProgramDirectory(),
    parallel: request.getParallel(),
    "dry-run": request.getDryrun(),
  };
  const args = Object.entries(flags).flatMap(([name, value]) => (value ? [`--${name}=${value}`] : []));
  const env = {
    PULUMI_CONFIG: JSON.stringify(Object.fromEntries(request.getConfigMap().toArray())),
    PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(request.getConfigsecretkeysList()),
    PULUMI_NODEJS_TYPESCRIPT: String(options.typescript !== false),
    ...(typeof options.tsconfig === "string" && { PULUMI_NODEJS_TSCONFIG_PATH: options.tsconfig }),
  };
  const child = startRunner("run", info, [...args, info.getEntryPoint(), ...request.getArgsList()], {
    env,
    stdio: "inherit",
  });
  call.once("cancelled", () => child.kill());
  child.once("exit", (code, signal) => {
    const response = new RunResponse();
    if (code === ALREADY_REPORTED) response.setBail(true);
    else if (code !== 0) response.setError(`The program ended with ${signal ?? `exit status ${code}`}`);
    reply(null, response);
  });
}

function runPlugin(call: grpc.ServerWritableStream<RunPluginRequest, RunPluginResponse>): void {
  const { request } = call;
  const info = infoOf(request);
  const env = Object.fromEntries(request.getEnvList().map((entry) => entry.split(/=(.*)/s, 2) as [string, string]));
  const [folder, args] = [info.getProgramDirectory(), request.getArgsList()];
  const child =
    request.getKind() === "analyzer"
      ? startRunner("run-policy-pack", info, [...args, folder], { env })
      : startRunner("run-plugin", info, [folder, ...args], { env, cwd: request.getPwd() || undefined });
  child.stdout?.on("data", (chunk: Buffer) => call.write(new RunPluginResponse().setStdout(chunk)));
  child.stderr?.on("data", (chunk: Buffer) => call.write(new RunPluginResponse().setStderr(chunk)));
  call.once("cancelled", () => child.kill());
  child.once("close", (code) => call.end(new RunPluginResponse().setExitcode(code ?? 1)));
}

/** It installs nothing, so it serves only a folder that has no dependencies of its own. */
function installDependencies(
  call: grpc.ServerWritableStream<InstallDependenciesRequest, InstallDependenciesResponse>,
): void {
  const manifest = join(infoOf(call.request).getProgramDirectory(), "package.json");
  const fields = existsSync(manifest) && Object.keys(JSON.parse(readFileSync(manifest, "utf8")) as object);
  if (fields && !fields.some((field) => /dependencies$/i.test(field))) call.end();
  else
    call.emit("error", { code: grpc.status.UNIMPLEMENTED, details: "The stand-in installs nothing: run npm install." });
}

const answer =
  <T>(response: T): grpc.handleUnaryCall<unknown, T> =>
  (_call, reply) =>
    reply(null, response);

const server = new grpc.Server({ "grpc.max_receive_message_length": -1 });
server.addService(LanguageRuntimeService, {
  getPluginInfo: answer(new PluginInfo()),
  getRequiredPackages: answer(new GetRequiredPackagesResponse()),
  installDependencies,
  run,
  runPlugin,
});
server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  process.stdout.write(`${port}\n`);
});

exitWithEngine();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));
process.on("exit", () => children.forEach((child) => child.kill()));

import { join } from "node:path";
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { shellQuote, STAND_INS, variables } from "./environment";
import { FAULTS, type Fault, type FaultKind } from "./faults";
import { findSandbox, startSandbox, type Sandbox, type SandboxOptions } from "./index";
import { describeInventory, takeInventory } from "./inventory";
import { canRunKubelet } from "./kubelet/confinement";
import { readSettings, shutDown } from "./lifecycle";
import { describeParts, WITHOUT_CLUSTER_API } from "./parts";
import { projectRoot } from "./paths";
import { prepareStack, quickstart } from "./quickstart";
import { ensureTools } from "./tools";
import { ensureKubelet } from "./tools/kubelet";
import { ensureLanguages } from "./tools/languages";

type StartOptions = Pick<SandboxOptions, "profile" | "crds" | "tenantApis">;

const PROJECT_SANDBOX = join(projectRoot, ".sandbox");

const program = new Command("sandbox")
  .description("A management cluster on this machine, with no containers and no hypervisor")
  .option("--dir <folder>", "where the sandbox keeps its files (default: .sandbox in the project)");

const dir = () => program.opts<{ dir?: string }>().dir ?? PROJECT_SANDBOX;

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

const startingCommand = (name: string) =>
  program
    .command(name)
    .addOption(
      new Option("--profile <name>", "the platform to imitate (default: cozystack)").choices(["cozystack", "generic"]),
    )
    .option("--crds <folder>", "the providers' CRDs; without them their kinds accept any content")
    .option("--tenant-apis <count>", "how many tenants get an API server (default: 4)", wholeNumber);

async function start(options: StartOptions): Promise<Sandbox> {
  console.error((await findSandbox(dir())) ? "The sandbox is already running" : "Starting an empty sandbox");
  return startSandbox({ ...options, dir: dir(), detach: true });
}

async function running(): Promise<Sandbox> {
  const sandbox = await findSandbox(dir());
  if (!sandbox) throw new Error("The sandbox is not running: start it with `npm run sandbox -- start`.");
  return sandbox;
}

program
  .command("tools")
  .description("install or build the programs, and start nothing")
  .action(async () => {
    const { programs, clusterApiManifests } = await ensureTools({ actionlint: true });
    const kubelet = canRunKubelet() ? await ensureKubelet() : undefined;
    for (const [name, path] of Object.entries({ ...programs, ...(await ensureLanguages()), kubelet })) {
      console.log(`${name.padEnd(28)}${path ?? (STAND_INS.some(([known]) => known === name) ? "stand-in" : "absent")}`);
    }
    if (!clusterApiManifests) console.log(WITHOUT_CLUSTER_API);
  });

startingCommand("start")
  .description("start an empty sandbox, unless one is running")
  .action(async (options: StartOptions) => {
    const sandbox = await start(options);
    // The project has one config file for the stack, and it belongs to the project's own sandbox.
    if (sandbox.dir === PROJECT_SANDBOX) prepareStack(sandbox);
    console.log(`${describeParts(sandbox.parts)}\n\nTo use it from this shell: eval "$(npm run -s sandbox -- env)"`);
  });

startingCommand("quickstart")
  .description("start the sandbox and deploy stacks/sandbox to it")
  .action(async (options: StartOptions) => {
    const sandbox = await start(options);
    prepareStack(sandbox);
    if (!(await quickstart(sandbox))) process.exitCode = 1;
  });

program
  .command("stop")
  .description("stop the sandbox, which discards its cluster and its Pulumi state")
  .action(async () =>
    console.log((await shutDown(dir())) ? "The sandbox has stopped." : "The sandbox was not running."),
  );

program
  .command("status")
  .description("show what the sandbox holds; exits with 1 if it is not running")
  .action(async () => {
    const sandbox = await running();
    console.log(`The sandbox is running in ${sandbox.dir}, with the ${sandbox.profile} profile.\n`);
    console.log(`${describeInventory(await takeInventory(sandbox))}\n\n${describeParts(sandbox.parts)}`);
    for (const fault of await sandbox.faults()) console.log(`Fault:     ${JSON.stringify(fault)}`);
  });

program
  .command("env")
  .description("print the shell exports that aim pulumi and kubectl at the sandbox")
  .action(async () => {
    const exported = variables(readSettings((await running()).dir));
    for (const [name, value] of Object.entries(exported)) console.log(`export ${name}=${shellQuote(value)}`);
  });

program
  .command("datastore")
  .description("add a DataStore with an etcd of its own")
  .argument("<name>")
  .action(async (name: string) => (await running()).addDataStore(name));

const fault = program.command("fault").description("make a simulated part stall or fail");
const faultList = Object.entries(FAULTS).map(([kind, effect]) => `  ${kind.padEnd(23)}${effect}`);
fault.addHelpText("afterAll", `\nFaults:\n${faultList.join("\n")}`);

fault
  .command("set")
  .description("add a fault, for the objects that match every filter given")
  .addArgument(new Argument("<fault>").choices(Object.keys(FAULTS)))
  .option("--namespace <namespace>", "the object's namespace")
  .option("--name <name>", "the object's name, in which * stands for any text")
  .option("--url <text>", "part of an import's URL")
  .option("--seconds <count>", "clear the fault after this long", wholeNumber)
  .action(async (kind: FaultKind, filters: Omit<Fault, "kind">) => (await running()).setFault({ kind, ...filters }));

fault
  .command("clear")
  .description("remove the faults of one kind, or all of them")
  .addArgument(new Argument("[fault]").choices(Object.keys(FAULTS)))
  .action(async (kind?: FaultKind) => (await running()).clearFaults(kind));

program.parseAsync().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});

import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Sandbox } from "./index";
import { describeInventory, poolsAreReady, takeInventory } from "./inventory";
import { describeParts } from "./parts";
import { projectRoot } from "./paths";

const STACK = "sandbox";
const WORKER_WAIT_SECONDS = 90;

const NEXT_STEPS = `Try next:
  npm run fleet -- validate stacks/sandbox   check the fleet files; needs no cluster
  eval "$(npm run -s sandbox -- env)"        aim this shell's pulumi, kubectl and fleet at the sandbox
  kubectl get machines --all-namespaces      see the workers
  npm run fleet -- plan --stack sandbox      after editing stacks/sandbox, see which VMs would be replaced
  npm start                                  apply the edit
  npm stop                                   stop the sandbox`;

function pulumi({ env }: Sandbox, ...args: string[]): void {
  const { status, stderr } = spawnSync("pulumi", [...args, "--non-interactive"], {
    cwd: projectRoot,
    env,
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(`pulumi ${args.slice(0, 2).join(" ")} failed: ${stderr}`);
}

/** Creates or selects the stack `sandbox`, and aims it at this sandbox. */
export function prepareStack(sandbox: Sandbox): void {
  const config = join(projectRoot, "stacks", `Pulumi.${STACK}.yaml`);
  const selected = spawnSync("pulumi", ["stack", "select", STACK, "--non-interactive"], {
    cwd: projectRoot,
    env: sandbox.env,
  });
  if (selected.status !== 0) {
    // A file from an earlier sandbox holds the salt of a passphrase that is gone.
    rmSync(config, { force: true });
    pulumi(sandbox, "stack", "init", STACK, "--secrets-provider=passphrase");
  }
  const values = [`context=${sandbox.context}`, `kubeconfig=${sandbox.kubeconfig}`];
  pulumi(sandbox, "config", "set-all", "--stack", STACK, ...values.flatMap((value) => ["--plaintext", value]));
}

/** Deploys the sandbox fleet and reports on it. Returns whether `pulumi up` succeeded. */
export async function quickstart(sandbox: Sandbox): Promise<boolean> {
  const up = ["up", "--yes", "--continue-on-error", "--stack", STACK];
  console.log(`\n$ pulumi ${up.join(" ")}`);
  const succeeded = spawnSync("pulumi", up, { cwd: projectRoot, env: sandbox.env, stdio: "inherit" }).status === 0;

  let inventory = await takeInventory(sandbox);
  if (succeeded && sandbox.parts.clusterApi && !poolsAreReady(inventory)) {
    console.log("Waiting for the workers to join");
    const deadline = Date.now() + WORKER_WAIT_SECONDS * 1000;
    while (!poolsAreReady(inventory) && Date.now() < deadline) {
      await sleep(1000);
      inventory = await takeInventory(sandbox);
    }
  }
  const ending = succeeded ? NEXT_STEPS : "pulumi up failed; its errors are above. The sandbox runs until `npm stop`.";
  console.log(`\n${describeInventory(inventory)}\n\n${describeParts(sandbox.parts)}\n\n${ending}`);
  return succeeded;
}

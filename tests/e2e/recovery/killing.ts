/** Waits for a point in a running command. No wait outlasts the command, and no failed wait leaves it running. */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { killTree } from "../support/processes";
import { eventually } from "../support/run";

/** Repeats a check until it passes. It fails, with what the command printed, as soon as that has ended. */
export async function whileRunning(running, check) {
  const hasEnded = () => running.child.exitCode !== null || running.child.signalCode !== null;
  try {
    await eventually(() => hasEnded() || check(), 600);
  } catch (error) {
    await killTree(running);
    throw error;
  }
  if (hasEnded()) assert.fail(`It ended too early:\n${(await running).output}`);
}

/** Kills a command and all that it started, once `reached` has resolved. */
export async function killWhen(running, reached) {
  await reached().finally(() => killTree(running));
  const { status, output } = await running;
  assert.equal(status, null, output);
}

/** Before it writes a state, Pulumi copies the old one to a temporary file, and then writes `<state>.bak.attrs`. */
export function assertIsSaving(stateFile) {
  const isCopy = (name) => name.startsWith(`${basename(stateFile)}.bak`) && name.endsWith(".tmp");
  assert.ok(readdirSync(dirname(stateFile)).some(isCopy), `Pulumi has not begun to write ${stateFile}.`);
}

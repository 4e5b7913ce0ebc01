/**
 * Frees a stack that a killed run has left locked. Pulumi has no command that lists locks, so its error message is the
 * only source, and this is the only module that reads it.
 */
import { hasEnded } from "../../components/live/processes";
import { CannotRun } from "../common/outcome";
import { pulumi } from "./commands";
import { shortName } from "./target";

/** Whether Pulumi's complaint lists only locks that processes of this machine took, and all of those have ended. */
export function locksAreStale(complaint: string): boolean {
  const count = Number(/locked by (\d+) lock/.exec(complaint)?.[1]);
  const holders = [...complaint.matchAll(/created by \S*@([^\s@]+) \(pid (\d+)\)/g)];
  return holders.length === count && holders.every(([, host, pid]) => hasEnded(host!, Number(pid)));
}

/** An empty lock file names no holder, so it cannot be judged. This is all that Pulumi says of one. */
const mayBeEmptyLock = ({ message }: Error) => /unexpected end of JSON input$/.test(message);

/** Tries once more if a run that was killed has left one of the stacks locked. */
export async function despiteStaleLocks<T>(
  projectDir: string,
  stacks: readonly string[],
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof CannotRun)) throw error;
    if (mayBeEmptyLock(error)) {
      const commands = stacks.map((stack) => `\`pulumi cancel --stack ${stack}\``).join(" and ");
      const remedy = `A run that was killed while it took Pulumi's lock can cause this. If none is under way, run ${commands}.`;
      throw new CannotRun(`${error.message}\n${remedy}`, { cause: error });
    }
    if (!locksAreStale(error.message)) throw error;
    // Each lock is a file in a folder that is named after its stack.
    const folders = [...error.message.matchAll(/(?<![^/\s])([^/\s]+)\/[^/\s]+\.json\S{0,500} created by/g)].map(
      ([, name]) => name,
    );
    const locked = stacks.filter((stack) => stacks.length === 1 || folders.includes(shortName(stack)));
    if (locked.length === 0) throw error;
    for (const stack of locked) await pulumi(projectDir, "cancel", "--yes", `--stack=${stack}`);
    const others = stacks.filter((stack) => !locked.includes(stack));
    return despiteStaleLocks(projectDir, others, work);
  }
}

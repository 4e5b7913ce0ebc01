import { readFileSync } from "node:fs";
import { hostname } from "node:os";

/** A killed process keeps its ID until its parent collects it. In a container, that can be late or never. */
const awaitsCollection = (pid: number): boolean =>
  // The state follows the program's name, which is in brackets and may hold any character.
  process.platform === "linux" && /\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

/** Whether a process is known to have ended. Of another machine's processes nothing is known. */
export function hasEnded(host: string, pid: number): boolean {
  if (host !== hostname()) return false;
  try {
    return process.kill(pid, 0) && awaitsCollection(pid);
  } catch (error) {
    // ENOENT: it was collected between the two questions.
    return ["ESRCH", "ENOENT"].includes((error as NodeJS.ErrnoException).code ?? "");
  }
}

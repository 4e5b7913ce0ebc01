import { execFileSync } from "node:child_process";
import { tmpdir } from "node:os";

/** The folder of a Go module, given as `path@version`. It is downloaded if need be. */
export function goModule(wanted: string): string {
  const answer = execFileSync("go", ["mod", "download", "-json", wanted], { cwd: tmpdir(), encoding: "utf8" });
  return (JSON.parse(answer) as { Dir: string }).Dir;
}

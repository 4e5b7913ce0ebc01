import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Makes a folder, and returns a function that writes a private file there and gives its path. */
export function filesIn(folder: string): (name: string, content: string) => string {
  mkdirSync(folder, { recursive: true });
  return (name, content) => {
    writeFileSync(join(folder, name), content, { mode: 0o600 });
    return join(folder, name);
  };
}

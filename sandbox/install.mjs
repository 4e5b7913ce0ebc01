// Runs `npm ci` unless node_modules already matches the lock file. It runs before any dependency exists.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const packagesIn = (file) => JSON.parse(readFileSync(join(root, file), "utf8")).packages;

function upToDate() {
  // npm writes this record last, so an interrupted install has none.
  const record = "node_modules/.package-lock.json";
  if (!existsSync(join(root, record))) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn("package-lock.json")).every(([path, wanted]) => {
    if (path === "") return true;
    if (!installed[path]) return wanted.optional === true;
    return installed[path].version === wanted.version && existsSync(join(root, path));
  });
}

if (!upToDate()) {
  console.error("Installing npm packages");
  // The install script of @pulumi/kubernetes would write a plugin into the user's own Pulumi home.
  const flags = ["--ignore-scripts", "--include=dev", "--no-audit", "--no-fund"];
  const { status, error } = spawnSync("npm", ["ci", ...flags], { cwd: root, stdio: "inherit" });
  if (error) console.error(`Could not run npm (${error.message}): install Node.js 20.19 or later, which includes it.`);
  process.exitCode = status ?? 1;
}

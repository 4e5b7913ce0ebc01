import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dump } from "js-yaml";
import { projectRoot } from "./paths";

interface Project {
  readonly name: string;
  readonly stack: string;
  /** The text of `index.js`. */
  readonly program: string;
}

/** Writes a Pulumi project that runs on this checkout's code, with the config that aims one stack at a sandbox. */
export function writeProject(
  dir: string,
  { name, stack, program }: Project,
  { context, kubeconfig }: { readonly context: string; readonly kubeconfig?: string },
): void {
  const at = (...path: string[]) => join(dir, ...path);
  mkdirSync(at("stacks", stack), { recursive: true });
  mkdirSync(at("node_modules"));
  symlinkSync(join(projectRoot, "node_modules", "@pulumi"), at("node_modules", "@pulumi"));
  symlinkSync(projectRoot, at("node_modules", "pulumi-talos-fleet"));
  writeFileSync(at("index.js"), program);
  const runtime = { name: "nodejs", options: { typescript: false } };
  writeFileSync(at("Pulumi.yaml"), dump({ name, runtime, main: "index.js", stackConfigDir: "stacks" }));
  const config = { [`${name}:context`]: context, ...(kubeconfig && { [`${name}:kubeconfig`]: kubeconfig }) };
  writeFileSync(at("stacks", `Pulumi.${stack}.yaml`), dump({ config }));
}

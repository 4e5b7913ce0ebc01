/** The hosts of Python and Pulumi YAML, which only the tests of the Pulumi package need. */
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exclusively } from "../lock";
import { cacheDir } from "../paths";
import { runWithProgress } from "./commands";
import { cachedProgram, installEnvironment } from "./conda";
import { build, findBuilt, PULUMI_VERSION } from "./go";
import { sdkVersion } from "./official";

const python = {
  folder: join("languages", "conda"),
  packages: ["pulumi-sdk-python=3.125", "python=3.12", "pip", "setuptools"],
};

export interface Languages {
  /** A Python that has the SDKs of Pulumi and of its Kubernetes provider. */
  readonly python: string;
  readonly "pulumi-language-python": string;
  /** Undefined where Go is not installed. */
  readonly "pulumi-language-yaml": string | undefined;
}

async function ensurePython(): Promise<void> {
  const complete = join(cacheDir(), python.folder, "complete");
  if (existsSync(complete)) return;
  await installEnvironment(python, "Python and its language host");
  // conda-forge's package holds the host alone.
  const sdks = [`pulumi==${PULUMI_VERSION}`, `pulumi-kubernetes==${sdkVersion("kubernetes")}`];
  const args = ["-m", "pip", "install", "--no-compile", ...sdks];
  await runWithProgress("Installing Pulumi's Python SDKs", cachedProgram(python, "python")!, args);
  writeFileSync(complete, "");
}

/** Finds each program in the cache, and installs the rest. */
export const ensureLanguages = (): Promise<Languages> =>
  exclusively(join(cacheDir(), "languages"), async () => {
    await ensurePython();
    return {
      python: cachedProgram(python, "python")!,
      "pulumi-language-python": cachedProgram(python, "pulumi-language-python")!,
      "pulumi-language-yaml": findBuilt("pulumi-language-yaml") ?? (await build("pulumi-language-yaml")),
    };
  });

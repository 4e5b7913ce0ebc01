import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { sha256 } from "../../components/base/values/canonical";

/**
 * The variables that send a run's temporary files to a folder that goes with the run. The Kubernetes provider writes a
 * configured kubeconfig to such a file, and never removes it.
 */
export const temporaryFilesIn = (folder: string): NodeJS.ProcessEnv => ({
  TMPDIR: folder,
  TMP: folder,
  // A compiled TypeScript program stays cached where a plain `pulumi` would keep it.
  TS_NODE_CACHE_DIRECTORY: process.env.TS_NODE_CACHE_DIRECTORY ?? join(tmpdir(), `ts-node-${sha256(homedir())}`),
});

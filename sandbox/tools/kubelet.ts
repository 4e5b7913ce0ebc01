/** The kubelet, which only tests need. It has a folder of its own, so that installing it disturbs no sandbox. */
import { join } from "node:path";
import { exclusively } from "../lock";
import { cacheDir } from "../paths";
import { cachedProgram, installEnvironment } from "./conda";

const environment = { folder: join("kubelet", "conda"), packages: ["kubernetes-node=1.34"] };

/** The path of the kubelet in the cache, where it is installed if need be. It exists for Linux only. */
export const ensureKubelet = (): Promise<string> =>
  exclusively(join(cacheDir(), "kubelet"), async () => {
    if (!cachedProgram(environment, "kubelet")) await installEnvironment(environment, "the kubelet");
    return cachedProgram(environment, "kubelet")!;
  });

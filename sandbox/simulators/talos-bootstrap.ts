import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { dump, loadAll } from "js-yaml";
import { childOf, CLUSTER_LABEL, condition, ownerOf, secret, type KubeObject } from "../kube/objects";
import type { Settings } from "../settings";
import type { Simulator } from "./loop";
import { isPaused } from "./paused";

type TalosConfig = KubeObject<{ generateType?: string; data?: string }, { ready?: boolean }>;

/** The Talos bootstrap provider, for configs that are given whole. It writes each Machine's Secret once. */
export const talosConfigs: Simulator<TalosConfig> = {
  kind: "TalosConfig",
  async reconcile(config, { store, tenants }) {
    const machine = ownerOf(config, "Machine");
    const clusterName = config.metadata.labels?.[CLUSTER_LABEL] ?? "";
    const cluster = store.get("Cluster", config.metadata.namespace, clusterName);
    if (!machine || config.status?.ready || !cluster || isPaused(cluster, config)) return;
    const value = await reencoded(config, tenants.settings);
    if (value instanceof Error) {
      const failed = condition(config, "DataSecretAvailable", false, "DataSecretGenerationFailed", value.message);
      await store.setStatus(config, { conditions: [failed] });
      return;
    }
    const dataSecretName = `${machine.name}-bootstrap-data`;
    const labels = { [CLUSTER_LABEL]: clusterName };
    await store.ensure(secret({ ...childOf(config, dataSecretName), labels }, { value }));
    const conditions = ["Ready", "DataSecretAvailable"].map((type) => condition(config, type, true, "Generated"));
    await store.setStatus(config, { ready: true, dataSecretName, conditions });
  },
};

/** By the config's text, which all the workers of a pool share. */
const verdicts = new Map<string, boolean>();

/** The provider loads a config with Talos's own types, and the worker validates it. `talosctl` does both. */
async function talosAccepts(text: string, { dir, tools }: Settings): Promise<boolean> {
  const folder = await mkdtemp(join(dir, "machine-config-"));
  const file = join(folder, "config.yaml");
  try {
    await writeFile(file, text);
    await promisify(execFile)(tools.programs.talosctl ?? "talosctl", ["validate", "--mode", "cloud", "--config", file]);
    return true;
  } catch (error) {
    if ((error as { code?: unknown }).code !== 1) throw error;
    return false;
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function reencoded({ spec }: TalosConfig, settings: Settings): Promise<string | Error> {
  if (spec?.generateType !== "none" || !spec.data) return new Error("Only generateType none, with data, is simulated");
  const accepted = verdicts.get(spec.data) ?? (await talosAccepts(spec.data, settings));
  verdicts.set(spec.data, accepted);
  // Talos's own message may quote the text, which holds tokens.
  if (!accepted) return new Error("`talosctl validate --mode cloud` refuses the data");
  return loadAll(spec.data)
    .map((document) => dump(document, { lineWidth: -1 }))
    .join("---\n");
}

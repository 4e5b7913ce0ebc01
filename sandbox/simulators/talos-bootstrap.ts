import { dump, loadAll } from "js-yaml";
import { childOf, CLUSTER_LABEL, condition, ownerOf, secret, type KubeObject } from "../kube/objects";
import type { Simulator } from "./loop";

type TalosConfig = KubeObject<{ generateType?: string; data?: string }, { ready?: boolean }>;

/** The Talos bootstrap provider, for configs that are given whole. It writes each Machine's Secret once. */
export const talosConfigs: Simulator<TalosConfig> = {
  kind: "TalosConfig",
  async reconcile(config, { store }) {
    const machine = ownerOf(config, "Machine");
    if (!machine || config.status?.ready) return;
    const value = reencoded(config);
    if (value instanceof Error) {
      const failed = condition(config, "DataSecretAvailable", false, "DataSecretGenerationFailed", value.message);
      await store.setStatus(config, { conditions: [failed] });
      return;
    }
    const dataSecretName = `${machine.name}-bootstrap-data`;
    const labels = { [CLUSTER_LABEL]: config.metadata.labels?.[CLUSTER_LABEL] ?? "" };
    await store.ensure(secret({ ...childOf(config, dataSecretName), labels }, { value }));
    const conditions = ["Ready", "DataSecretAvailable"].map((type) => condition(config, type, true, "Generated"));
    await store.setStatus(config, { ready: true, dataSecretName, conditions });
  },
};

function reencoded({ spec }: TalosConfig): string | Error {
  if (spec?.generateType !== "none" || !spec.data) return new Error("Only generateType none, with data, is simulated");
  try {
    return loadAll(spec.data)
      .map((document) => dump(document, { lineWidth: -1 }))
      .join("---\n");
  } catch {
    // The parser's own message quotes the text, which holds tokens.
    return new Error("The data is not valid YAML");
  }
}

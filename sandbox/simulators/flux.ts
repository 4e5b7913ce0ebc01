import { condition } from "../kube/objects";
import type { Simulator } from "./loop";

const FINALIZER = "finalizers.fluxcd.io";

/** Reports each HelmRelease as installed, and holds its deletion as Flux does. No chart is fetched. */
export const helmReleases: Simulator = {
  kind: "HelmRelease",
  finalizes: true,
  async reconcile(release, { store, faults }) {
    if (release.metadata.deletionTimestamp) {
      if (!faults.hit("helm-release-stuck", release)) await store.setFinalizer(release, FINALIZER, false);
      return;
    }
    const observedGeneration = release.metadata.generation;
    const ready = condition(release, "Ready", true, "InstallSucceeded", "Simulated: no chart was installed");
    await store.setStatus(await store.setFinalizer(release, FINALIZER, true), {
      observedGeneration,
      conditions: [{ ...ready, observedGeneration }],
    });
  },
};

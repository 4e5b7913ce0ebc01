/** Cozystack's chart misplaces ingress-nginx's node selector, so its pods run on every node whatever the pools' roles. */
import { kinds } from "../../components/base/kubernetes/kinds";
import { isKind } from "../../components/base/kubernetes/live-object";
import type { ClusterRef, Manifest } from "../../components/base/kubernetes/manifest";
import { roleLabel } from "../../components/base/kubernetes/names";
import { dig } from "../../components/base/values/data";
import type { LiveCluster } from "../../components/live/cluster";
import { ingressRole } from "../../components/model/addons/values";
import { serviceManifests } from "../../components/model/tenant/manifests";
import type { Draft } from "../change/draft";
import type { Notes } from "./notes";

const key = ["addons", "ingressNginx", "onEveryNode"];

const selectsRole = (release: Manifest) =>
  isKind(release, kinds.HelmRelease) &&
  dig(release.spec?.values, "ingress-nginx", "controller", "nodeSelector", roleLabel(ingressRole)) !== undefined;

/** Keeps the pods where they run. The pools with the role may be empty, and a DaemonSet makes none of them grow. */
export async function pinIngress(live: LiveCluster, draft: Draft, tenant: ClusterRef, notes: Notes): Promise<void> {
  const wanted = serviceManifests(draft.tenant(tenant)!).find(selectsRole);
  const running = wanted && (await live.get(kinds.HelmRelease, wanted.metadata));
  if (!running || selectsRole(running)) return;
  if (draft.written(tenant, key) === false) {
    notes.changes.push(
      `ingress-nginx leaves every node but those of the pools with its role, as ${key.join(".")} is false. If those are empty, ingress stops.`,
    );
    return;
  }
  draft.set(tenant, key, true);
  notes.changes.push(
    `ingress-nginx stays on every node, by ${key.join(".")}. Remove that key to keep it to the pools with its role.`,
  );
}

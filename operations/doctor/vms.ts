/** What a pool's VMs need of the management cluster, beyond their size and their disks. */
import type { Taint, Toleration } from "kubernetes-types/core/v1";
import { machineTemplate, templateNames } from "../../components/model/pool/templates";
import { vmSpecOf } from "../../components/model/substrate/kubevirt/disks";
import { groupBy, some } from "../common/lists";
import { type Check, error, poolTitle, warning } from "./check";

const tolerates = (tolerations: readonly Toleration[], taint: Taint) =>
  taint.effect === "PreferNoSchedule" ||
  tolerations.some(
    ({ key, operator, value = "", effect }) =>
      (key ?? taint.key) === taint.key &&
      (effect ?? taint.effect) === taint.effect &&
      (operator === "Exists" || value === (taint.value ?? "")),
  );

/** Only warnings, since hosts come and go, and may be added for a pool that is still empty. */
export const checkPlacement: Check = async function* (cluster, { pools }) {
  for (const pool of pools) {
    const { nodeSelector: labels, zone, spread } = pool.settings.placement;
    if (!zone && spread.length + Object.keys(labels).length === 0) continue;
    const vm = vmSpecOf(machineTemplate(pool, templateNames(pool)))?.template.spec;
    const nodes = vm ? await cluster.list("Node") : [];
    if (!vm || nodes.length === 0) continue;

    const subject = `Pool ${poolTitle(pool)}`;
    const wanted = Object.entries(vm.nodeSelector ?? {});
    const selected = nodes.filter(({ metadata }) => wanted.every(([key, value]) => metadata.labels?.[key] === value));
    const obstacles = selected.map(({ spec }) =>
      spec?.taints?.find((taint) => !tolerates(vm.tolerations ?? [], taint)),
    );
    if (selected.length === 0) {
      const asked = wanted.map((label) => label.join("=")).join(" and ");
      yield warning(subject, `No Node has ${asked}, so no VM starts. Label a host, or correct the pool's placement.`);
    } else if (obstacles.every((taint) => taint !== undefined)) {
      const taints = some([...new Set(obstacles.map(({ key }) => key))]);
      yield warning(
        subject,
        `Every Node that it selects is tainted, so no VM starts. Tolerate ${taints} in its placement.`,
      );
    } else {
      for (const key of spread.filter((name) => !selected.some(({ metadata }) => metadata.labels?.[name]))) {
        yield warning(subject, `No Node that it selects has the label ${key}, so its VMs are not spread by that.`);
      }
    }
  }
};

export const checkAttachments: Check = async function* (cluster, { pools }) {
  const needs = pools.flatMap((pool) => (pool.machine.networkObjects ?? []).map((object) => ({ ...object, pool })));
  for (const [subject, alike] of groupBy(
    needs,
    (it) => `${it.kind} ${it.namespace ? `${it.namespace}/` : ""}${it.name}`,
  )) {
    const { kind, namespace, name } = alike[0];
    if (await cluster.get(kind, namespace, name)) continue;
    const provider = kind === "NetworkAttachmentDefinition" ? "Multus" : "the in-cluster IPAM provider";
    const remedy = (await cluster.served(kind)) ? "Create it" : `Install ${provider} and create it`;
    const who = some([...new Set(alike.map(({ pool }) => poolTitle(pool)))]);
    yield error(subject, `It does not exist, so no VM starts for ${who}. ${remedy}, or correct the pool's networks.`);
  }
};

/** Each of these mistakes would otherwise be accepted, and show only as a worker that never joins. */
import { type Report, show } from "../../../base/checks/problems";
import type { ClusterSettings } from "../../cluster/schema";
import type { PoolSettings } from "../../pool/schema";
import type { TenantSettings } from "../../tenant/schema";
import { repeats } from "../../../base/values/data";
import { addressSpan, overlap, within } from "./addresses";
import { checkRoom } from "./room";
import { clusterSettings, type ProxmoxPool } from "./schema";

const rule = "proxmox";

function need(value: string | number | readonly unknown[] | undefined, what: string, report: Report): void {
  if (Array.isArray(value) ? value.length === 0 : !value) report.error(rule, `Proxmox needs this field. Give ${what}.`);
}

function refuseRepeats(items: readonly string[], report: Report): void {
  for (const i of repeats(items)) report.at(i).error("duplicate", `${show(items[i])} is listed twice. Remove one.`);
}

function checkAddresses(cluster: ClusterSettings, report: Report): void {
  const { addresses, gateway, prefix } = clusterSettings(cluster).ipv4Config;
  need(addresses, "the workers' addresses, like [10.0.0.10-10.0.0.50]", report.at("addresses"));
  need(gateway, "the address of the workers' gateway", report.at("gateway"));
  const subnet = `${gateway}/${prefix}`;
  addresses.forEach((text, i) => {
    const span = addressSpan(text)!;
    const at = report.at("addresses", i);
    if (gateway && !within(span, addressSpan(subnet)!)) {
      at.error(
        rule,
        `${show(text)} is outside the gateway's network ${subnet}. Correct it, the gateway or the prefix.`,
      );
    }
    for (const [name, range] of Object.entries(cluster.network)) {
      if (!overlap(span, addressSpan(range)!)) continue;
      at.error("network-overlap", `${show(text)} overlaps network.${name}, ${range}. Move one.`);
    }
  });
}

export function checkCluster(cluster: ClusterSettings, report: Report): void {
  const { dnsServers, allowedNodes } = clusterSettings(cluster);
  const at = report.at("proxmox");
  checkAddresses(cluster, at.at("ipv4Config"));
  need(dnsServers, "the addresses of DNS servers that the workers can reach", at.at("dnsServers"));
  refuseRepeats(dnsServers, at.at("dnsServers"));
  refuseRepeats(allowedNodes, at.at("allowedNodes"));
}

export function checkTenant(tenant: TenantSettings, report: Report): void {
  const { ccm, csi } = clusterSettings(tenant);
  const at = report.at("proxmox");
  checkRoom(tenant, at.at("ipv4Config", "addresses"));
  const secret = "a Secret with the keys url, token_id, token_secret and region";
  need(
    ccm.credentialsSecretName,
    `${secret}. Without the cloud controller, every Node keeps its startup taint`,
    at.at("ccm", "credentialsSecretName"),
  );
  if (csi.enabled) {
    need(csi.credentialsSecretName, `${secret}, or set csi.enabled: false`, at.at("csi", "credentialsSecretName"));
  }
  refuseRepeats(
    csi.storageClasses.map(({ name }) => name),
    at.at("csi", "storageClasses"),
  );
  if (tenant.deleteVolumes) {
    report
      .at("deleteVolumes")
      .error(rule, "Teardown cannot reach volumes on Proxmox. Remove this, and delete the tenant's claims beforehand.");
  }
}

function refuseKubevirtFields(pool: PoolSettings, report: Report): void {
  for (const key of ["osImage", "image"] as const) {
    if (!pool[key]?.builtin && !pool[key]?.factory) continue;
    report
      .at(key)
      .error(
        rule,
        "A Proxmox worker boots a clone of its VM template, so this would move the installer but not the disk. Remove " +
          "it, and choose the template with proxmox.templateTags.",
      );
  }
  const given = {
    gpus: pool.gpus.length > 0,
    logSerialConsole: pool.logSerialConsole,
    podCpuLimit: (pool.podCpuLimit ?? "") !== "",
    podCpuRequest: (pool.podCpuRequest ?? "") !== "",
  };
  for (const [key, isGiven] of Object.entries(given)) {
    if (isGiven) report.at(key).error(rule, "This exists only on KubeVirt, and the pool is on Proxmox. Remove it.");
  }
}

export function checkPool(pool: PoolSettings, own: ProxmoxPool, report: Report): void {
  refuseKubevirtFields(pool, report);
  for (const key of ["cpu", "memory"] as const) {
    need(pool.resources[key], `the VM's ${key}, as there are no instance types`, report.at("resources", key));
  }
  const at = report.at("proxmox");
  need(own.templateTags, "every tag of the VM template", at.at("templateTags"));
  need(own.network.bridge, "the bridge to attach the VM to, like vmbr0", at.at("network", "bridge"));
  refuseRepeats(own.templateTags, at.at("templateTags"));
  refuseRepeats(own.dnsServers, at.at("dnsServers"));
  const { mtu = 1 } = own.network;
  if (mtu > 1 && mtu < 1280) {
    at.at("network", "mtu").error(rule, `${mtu} is too small. Give at least 1280, or 1 for the bridge's MTU.`);
  }
  if (own.storage && !own.full) {
    at.at("storage").error(
      rule,
      `A linked clone stays on its template's storage, and cannot go to ${show(own.storage)}. Set full: true, or remove this.`,
    );
  }
}

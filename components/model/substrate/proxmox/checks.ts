/** Each of these mistakes would otherwise be accepted, and show only as a worker that never joins. */
import { type Report, show } from "../../../base/checks/problems";
import { repeats, unlessEmpty } from "../../../base/values/data";
import type { SubstrateSettings, SubstrateTenant, VmSettings } from "../inputs";
import { addressSpan, overlap, within } from "./addresses";
import { checkRoom } from "./room";
import { clusterSettings, type ProxmoxPool } from "./schema";

const rule = "proxmox";

const onlyKubevirt = "This exists only on KubeVirt, and the pool is on Proxmox.";

function need(value: string | number | readonly unknown[] | undefined, what: string, report: Report): void {
  if (Array.isArray(value) ? value.length === 0 : !value) report.error(rule, `Proxmox needs this field. Give ${what}.`);
}

function refuseRepeats(items: readonly string[], report: Report): void {
  for (const i of repeats(items)) report.at(i).error("duplicate", `${show(items[i])} is listed twice. Remove one.`);
}

function checkAddresses(cluster: SubstrateSettings, report: Report): void {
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

export function checkCluster(cluster: SubstrateSettings, report: Report): void {
  const { dnsServers, allowedNodes } = clusterSettings(cluster);
  const at = report.at("proxmox");
  checkAddresses(cluster, at.at("ipv4Config"));
  need(dnsServers, "the addresses of DNS servers that the workers can reach", at.at("dnsServers"));
  refuseRepeats(dnsServers, at.at("dnsServers"));
  refuseRepeats(allowedNodes, at.at("allowedNodes"));
}

export function checkTenant(tenant: SubstrateTenant, report: Report): void {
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

function refuseKubevirtFields(pool: VmSettings, report: Report): void {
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
    if (isGiven) report.at(key).error(rule, `${onlyKubevirt} Remove it.`);
  }
  if (pool.disks.length > 0) {
    report
      .at("disks")
      .error(
        rule,
        "The Proxmox provider cannot add a disk to a VM. Remove this, and use a volume of proxmox.csi, or add the disk " +
          "to the VM template and mount it with talos.patches.",
      );
  }
}

function checkMtu({ mtu = 1 }: { readonly mtu?: number }, report: Report): void {
  if (mtu === 1 || mtu >= 1280) return;
  report.at("mtu").error(rule, `${mtu} is too small. Give at least 1280, or 1 for the bridge's MTU.`);
}

function checkNetworks({ networks }: VmSettings, report: Report): void {
  networks.forEach((network, i) => {
    const at = report.at(i);
    for (const key of ["name", "subnet"] as const) {
      if (!network[key]) continue;
      at.at(key).error(rule, `${onlyKubevirt} Describe the network with bridge and addressPool.`);
    }
    if (network.name) return;
    need(network.bridge, "the bridge to attach the VM to, like vmbr1", at.at("bridge"));
    need(network.addressPool?.name, "the name of an IPAM pool, as the provider has no DHCP mode", at.at("addressPool"));
    checkMtu(network, at);
  });
}

function checkPlace({ placement, labels }: VmSettings, own: ProxmoxPool, report: Report): void {
  const remedies = {
    nodeSelector: "List the hypervisor's nodes in proxmox.allowedNodes.",
    tolerations: "Proxmox nodes have no taints. Remove it.",
    spread: "The provider spreads a tenant's VMs over proxmox.allowedNodes by itself. Remove it.",
  };
  for (const key of ["nodeSelector", "tolerations", "spread"] as const) {
    if (unlessEmpty(placement[key])) report.at("placement", key).error(rule, `${onlyKubevirt} ${remedies[key]}`);
  }
  if (placement.zone && own.allowedNodes.length > 0) {
    const message = `${show(placement.zone)} names the one node to run on, and proxmox.allowedNodes names nodes too. Remove one.`;
    report.at("placement", "zone").error(rule, message);
  }
  for (const key of Object.keys(labels).filter((name) => /^topology\.kubernetes\.io\//.test(name))) {
    report
      .at("labels", key)
      .error(rule, "The cloud controller sets this label, and volumes follow it. Remove it, or use placement.zone.");
  }
}

export function checkPool(pool: VmSettings, own: ProxmoxPool, report: Report): void {
  refuseKubevirtFields(pool, report);
  for (const key of ["cpu", "memory"] as const) {
    need(pool.resources[key], `the VM's ${key}, as there are no instance types`, report.at("resources", key));
  }
  const at = report.at("proxmox");
  need(own.templateTags, "every tag of the VM template", at.at("templateTags"));
  need(own.network.bridge, "the bridge to attach the VM to, like vmbr0", at.at("network", "bridge"));
  refuseRepeats(own.templateTags, at.at("templateTags"));
  refuseRepeats(own.dnsServers, at.at("dnsServers"));
  refuseRepeats(own.allowedNodes, at.at("allowedNodes"));
  checkMtu(own.network, at.at("network"));
  checkNetworks(pool, report.at("networks"));
  checkPlace(pool, own, report);
  if (own.storage && !own.full) {
    at.at("storage").error(
      rule,
      `A linked clone stays on its template's storage, and cannot go to ${show(own.storage)}. Set full: true, or remove this.`,
    );
  }
}

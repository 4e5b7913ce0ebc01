import type { Spelling } from "../../base/checks/spellings";

/** Cozystack's chart once forwarded a single `host`. */
export const singleHost: Spelling = (addon) => {
  const host = addon.get("host");
  if (host === undefined) return;
  addon
    .at("host")
    .warn("earlier-key", "Cozystack's chart has made a list of this key. It is read as hosts: write that.");
  if (host !== null && host !== "") {
    const hosts = addon.get("hosts") ?? [];
    if (Array.isArray(hosts) && !hosts.includes(host)) {
      addon.trace(["hosts", hosts.length], ["host"]);
      addon.set(["hosts"], [...(hosts as unknown[]), host]);
    }
  }
  addon.remove("host");
};

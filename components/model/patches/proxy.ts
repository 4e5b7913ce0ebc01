/** Keeps a patch from sending a worker's traffic for its own cluster through a proxy. */
import type { Path, Report } from "../../base/checks/problems";
import { type Data, dig, digText, isData } from "../../base/values/data";
import type { Patch } from "./patch";
import { kindOf, mainKind } from "./types";

/** Where each kind of document keeps the workers' environment. */
const environments: Readonly<Record<string, Path>> = {
  [mainKind]: ["machine", "env"],
  EnvironmentConfig: ["variables"],
};

/** Go reads both cases, and prefers capitals. */
const [proxy, exceptions] = [/^(https?_proxy|HTTPS?_PROXY)$/, /^(no_proxy|NO_PROXY)$/];

function variablesIn(document: unknown, kind: string, name: RegExp): Path[] {
  const path = environments[kind];
  const all = path && dig(document, ...path);
  return isData(all) ? Object.keys(all).flatMap((key) => (name.test(key) ? [[...path!, key]] : [])) : [];
}

/**
 * @param hasProxy Whether the tenant has `proxy`.
 * @param result The config after every patch.
 */
export function checkProxy(
  { kind, body, deletions }: Patch,
  hasProxy: boolean,
  result: readonly Data[],
  report: Report,
): void {
  const isInResult = (name: RegExp) =>
    result.some((document) => variablesIn(document, kindOf(document), name).length > 0);
  if (hasProxy && isInResult(proxy)) {
    const deleted = deletions.map(({ path }) => path).filter((path) => path[1] === "env" && path[2] === "no_proxy");
    for (const path of [...variablesIn(body, kind, exceptions), ...deleted]) {
      const message =
        "This would take the cluster's own ranges and names out of no_proxy. Remove it, and list hosts in proxy.noProxy.";
      report.at(...path).error("patch-guarded", message);
    }
  }
  for (const path of variablesIn(body, kind, proxy)) {
    // A proxy's address needs no scheme, and without one it does not pass for a URL with a password.
    if (digText(body, ...path)?.includes("@")) {
      const message =
        "This holds a login, which would be in clear in the file. Use proxy, and name a Secret in proxy.credentials.";
      report.at(...path).error("patch-guarded", message);
    } else if (!isInResult(exceptions)) {
      const message =
        "With no no_proxy, workers would ask this proxy for their own control plane. Use the key proxy, which sets both.";
      report.at(...path).warn("patch", message);
    }
  }
}

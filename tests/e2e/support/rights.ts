/** Makes the calls of tests/rights/api-calls.ts with a ServiceAccount's own token. */
import * as https from "node:https";
import { KubeConfig } from "@kubernetes/client-node";

const methods = { create: "POST", update: "PUT", patch: "PATCH", delete: "DELETE" };

/** A write is a dry run with an empty body, which the server reads only after it has authorised the call. */
export function requestFor(call, podNamespace) {
  const { verb, apiVersion, plural, subresource, name, namespace = podNamespace } = call;
  const method = methods[verb] ?? "GET";
  if (call.path) return { method, path: call.path };
  const isCollection = ["list", "watch", "create"].includes(verb);
  const steps = [
    apiVersion.includes("/") ? "apis" : "api",
    apiVersion,
    namespace && `namespaces/${namespace}`,
    plural,
    !isCollection && (name ?? "any"),
    subresource,
  ];
  const query = new URLSearchParams({
    ...(method !== "GET" && { dryRun: "All" }),
    ...(verb === "watch" && { watch: "true" }),
    ...(isCollection && name && { fieldSelector: `metadata.name=${name}` }),
  });
  return { method, path: `/${steps.filter(Boolean).join("/")}?${query}` };
}

/** Returns a function that sends a request as the account, and gives the status of the answer. */
export async function logIn(lab, namespace, account) {
  const tokenPath = `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`;
  const { status } = await lab.live.request("POST", tokenPath, { spec: {} });
  const config = new KubeConfig();
  config.loadFromFile(lab.sandbox.kubeconfig);
  const { server, caData } = config.getCurrentCluster();
  return ({ method, path }) =>
    new Promise((resolve, reject) => {
      const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
      const headers = { Authorization: `Bearer ${status.token}`, "Content-Type": type };
      https
        .request(server + path, { method, headers, ca: Buffer.from(caData, "base64") }, (response) => {
          resolve(response.statusCode);
          if (path.includes("watch=")) response.destroy();
          else response.resume();
        })
        .on("error", reject)
        .end(["GET", "DELETE"].includes(method) ? undefined : "{}");
    });
}

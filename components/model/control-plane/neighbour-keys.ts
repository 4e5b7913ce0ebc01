/** A pod may mount any Secret of its namespace, and several tenants may share one. */
import { type Path, show } from "../../base/checks/problems";
import { keySecrets } from "../../base/kubernetes/names";
import type { ControlPlaneSettings } from "./schema";

const suffixes = keySecrets({ name: "" });

/** The names of the other tenants that would keep keys in this Secret, if they existed. */
export function possibleKeyOwners(secretName: string, mounter: string): string[] {
  if (keySecrets({ name: mounter }).includes(secretName)) return [];
  return suffixes.filter((suffix) => secretName.endsWith(suffix)).map((suffix) => secretName.slice(0, -suffix.length));
}

/** The Secrets that a tenant's settings put in its API server, each with the path of its name. */
export function chosenSecrets({ controlPlane, oidc }: ControlPlaneSettings): { name: string; path: Path }[] {
  const volumes = controlPlane.apiServer.extraVolumes.map(({ secret }, i) => ({
    name: secret?.secretName ?? "",
    path: ["controlPlane", "apiServer", "extraVolumes", i, "secret", "secretName"],
  }));
  const config = {
    name: oidc.mode === "CustomConfig" ? (oidc.customConfig.secretRef.name ?? "") : "",
    path: ["oidc", "customConfig", "secretRef", "name"],
  };
  return [...volumes, config].filter(({ name }) => name !== "");
}

/** @param owner As `namespace/name`. */
export const neighbourKeyProblem = (secretName: string, owner: string): string =>
  `Secret ${show(secretName)} holds the keys of tenant ${owner} and may not be mounted. Use a Secret of your own.`;

import type { Field } from "./field";
import { anyVersion, type KubeObject } from "./object";

export const controlPlaneKinds = [anyVersion.KamajiControlPlane, anyVersion.TenantControlPlane];

export interface ControlPlaneFields {
  readonly version: Field;
  readonly replicas: Field;
  readonly registry: Field;
  readonly addons: Field;
  readonly volumes: Field;
  readonly apiServerMounts: Field;
  readonly containerLists: readonly Field[];
}

/** Where a KamajiControlPlane of either version, or the TenantControlPlane that it stands for, keeps each setting. */
export function controlPlaneFields(object: KubeObject): ControlPlaneFields {
  const spec = object.at("spec");
  if (object.is(anyVersion.TenantControlPlane)) {
    const deployment = spec.at("controlPlane", "deployment");
    return {
      version: spec.at("kubernetes", "version"),
      replicas: deployment.at("replicas"),
      registry: deployment.at("registrySettings", "registry"),
      addons: spec.at("addons"),
      volumes: deployment.at("additionalVolumes"),
      apiServerMounts: deployment.at("additionalVolumeMounts", "apiServer"),
      containerLists: [deployment.at("additionalContainers"), deployment.at("additionalInitContainers")],
    };
  }
  return {
    version: spec.at("version"),
    replicas: spec.at("replicas"),
    registry: spec.at("registry"),
    addons: spec.at("addons"),
    volumes: spec.at("deployment", "extraVolumes"),
    apiServerMounts: spec.at("apiServer", "extraVolumeMounts"),
    containerLists: [spec.at("deployment", "extraContainers"), spec.at("deployment", "extraInitContainers")],
  };
}

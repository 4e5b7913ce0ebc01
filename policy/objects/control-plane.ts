import type { Container, Volume, VolumeMount } from "kubernetes-types/core/v1";
import type { KamajiAddons } from "../../components/base/kubernetes/groups/kamaji";
import type { Named } from "../../components/base/kubernetes/kinds";
import type { Field } from "./field";
import { anyVersion, type KubeObject } from "./object";

export const controlPlaneKinds = [anyVersion.KamajiControlPlane, anyVersion.TenantControlPlane];

export interface ControlPlaneFields {
  readonly version: Field;
  readonly replicas: Field;
  readonly registry: Field;
  readonly addons: Field<KamajiAddons>;
  readonly volumes: Field<readonly Volume[]>;
  readonly apiServerMounts: Field<readonly VolumeMount[]>;
  readonly containerLists: readonly Field<readonly Container[]>[];
}

/** Where a KamajiControlPlane of either version, or the TenantControlPlane that it stands for, keeps each setting. */
export function controlPlaneFields(object: KubeObject): ControlPlaneFields {
  if (object.is(anyVersion.TenantControlPlane)) {
    const spec = object.at("spec");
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
  const spec = object.readAs<Named<"KamajiControlPlane">>().at("spec");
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

import { dnsName } from "../../base/checks/fields";
import type { Report } from "../../base/checks/problems";
import type { Cluster } from "../cluster/cluster";
import { resolveCluster } from "../cluster/resolve";
import { checkOidc } from "./oidc/checks";
import { type Images, resolveImages } from "../platform/images";
import type { Platform } from "../platform/resolve";
import { dataStoreSchema } from "../../base/kubernetes/names";
import { checkExtras, keySecretProblem } from "./extras";
import type { ControlPlaneSettings } from "./schema";

export interface ControlPlane {
  readonly cluster: Cluster;
  readonly settings: ControlPlaneSettings;
  readonly dataStore: string;
  /** Unset only on an adopted control plane that runs with Kamaji's default. */
  readonly dataStoreSchema?: string;
  readonly dataStoreUsername?: string;
  /** The public name of the API. Without one it is reachable only inside the management cluster. */
  readonly host?: string;
  readonly images: Images;
}

export function resolveControlPlane(settings: ControlPlaneSettings, platform: Platform, report: Report): ControlPlane {
  const cluster = resolveCluster(settings, platform, report);
  if (!platform.dataStore) {
    report
      .at("platform", "dataStore")
      .error("data-store", "No DataStore is named for this tenant. Set platform.dataStore to one that Kamaji has.");
  }
  const host = settings.host || (platform.host ? `${settings.name}.${platform.host}` : undefined);
  report.at("host").error("name-too-long", host && dnsName(host));

  const { oidc } = settings;
  checkExtras(settings.controlPlane.apiServer, cluster, oidc.mode !== "None", report.at("controlPlane", "apiServer"));
  checkOidc(oidc, platform, host, report.at("oidc"));
  report
    .at("oidc", "customConfig", "secretRef", "name")
    .error("key-secret", keySecretProblem(cluster, oidc.customConfig.secretRef.name));

  const own = dataStoreSchema(cluster);
  const stored = settings.adopted ?? { dataStoreSchema: own, dataStoreUsername: own };
  return {
    cluster,
    settings,
    dataStore: platform.dataStore ?? "",
    dataStoreSchema: stored.dataStoreSchema,
    dataStoreUsername: stored.dataStoreUsername,
    host,
    images: resolveImages(settings.images, platform.images),
  };
}

import { dnsName } from "../../base/checks/fields";
import type { Report } from "../../base/checks/problems";
import { dataStoreSchema } from "../../base/kubernetes/names";
import type { Cluster } from "../cluster/cluster";
import { resolveCluster } from "../cluster/resolve";
import { type Images, resolveImages } from "../platform/images";
import type { Platform } from "../platform/resolve";
import { checkApiServerLimits } from "./api-server-limits";
import { type Attachment, checkAttachment } from "./attachment";
import { auditAttachment, resolveAudit } from "./audit";
import type { AuditPolicy } from "./audit-policy";
import { resolveCompanion } from "./companions";
import { encryptionAttachment, type KeyMode } from "./encryption";
import { checkExposure, type Exposure, resolveExposure } from "./exposure";
import { checkExtras, keySecretProblem } from "./extras";
import { checkFlags } from "./flags/check";
import { checkGates, withGates } from "./gates";
import { checkOidc } from "./oidc/checks";
import { withOidcFlags } from "./oidc/manifests";
import { type Placement, resolvePlacement } from "./placement";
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
  readonly exposure: Exposure;
  readonly placement: Placement;
  readonly audit?: AuditPolicy;
  /** Absent if the tenant has no key. */
  readonly encryption?: KeyMode;
  readonly attachments: readonly Attachment[];
  /** Every flag that Kamaji is given for each program. */
  readonly flags: Readonly<Record<"apiServer" | "controllerManager" | "scheduler", readonly string[]>>;
  readonly images: Images;
}

/** What the three programs run with. */
function resolvePrograms(settings: ControlPlaneSettings, cluster: Cluster, report: Report) {
  const { oidc } = settings;
  const { apiServer } = settings.controlPlane;
  const at = report.at("controlPlane", "apiServer");
  // OIDC does without the flag for UIDs if its gate is off.
  const needy = [...apiServer.extraArgs, ...(oidc.mode === "None" ? [] : ["--authentication-config"])];
  const gates = checkGates(cluster, needy, report);
  const own = withGates(apiServer.extraArgs, gates);
  checkApiServerLimits(cluster, { ...apiServer, extraArgs: own }, report);
  checkExtras(apiServer, cluster, oidc.mode !== "None", at);
  const withOidc = withOidcFlags(own, cluster, oidc);
  checkFlags(withOidc, apiServer.extraArgs.length, cluster.version, at.at("extraArgs"));

  const audit = resolveAudit(settings, cluster, report);
  const mode = (settings.encryption ?? cluster.platform.encryption)?.mode;
  const encryption = mode === "None" ? undefined : mode;
  const attachments = [
    ...(audit ? [auditAttachment(cluster, own)] : []),
    ...(encryption ? [encryptionAttachment(cluster, encryption)] : []),
  ];
  for (const attachment of attachments) checkAttachment(attachment, apiServer, at);
  const flags = {
    apiServer: [...withOidc, ...attachments.flatMap((attachment) => attachment.flags)],
    controllerManager: resolveCompanion("controllerManager", settings, cluster, gates, report),
    scheduler: resolveCompanion("scheduler", settings, cluster, gates, report),
  };
  return { audit, encryption, attachments, flags };
}

export function resolveControlPlane(settings: ControlPlaneSettings, platform: Platform, report: Report): ControlPlane {
  const cluster = resolveCluster(settings, platform, report);
  if (!platform.dataStore) {
    report
      .at("platform", "dataStore")
      .error("data-store", "No DataStore is named for this tenant. Set platform.dataStore to one that Kamaji has.");
  }
  const exposure = resolveExposure(settings, cluster);
  const named = settings.host || (platform.host ? `${settings.name}.${platform.host}` : undefined);
  const host = exposure.type === "None" ? undefined : named;
  checkExposure(settings, { cluster, exposure, host }, report);
  report.at("host").error("name-too-long", host && dnsName(host));

  const { oidc } = settings;
  const programs = resolvePrograms(settings, cluster, report);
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
    exposure,
    placement: resolvePlacement(settings, cluster, report),
    ...programs,
    images: resolveImages(settings.images, platform.images),
  };
}

/** The host that Kamaji knows, serves with its Ingress, and writes into kubeconfigs and the infrastructure cluster. */
export const ingressHost = ({ host, exposure }: ControlPlane): string | undefined =>
  exposure.type === "Ingress" ? host : undefined;

/** The host that a Gateway or a load balancer serves, and that Kamaji's kubeconfigs therefore lack. */
export const hostBeyondKamaji = ({ host, exposure }: ControlPlane): string | undefined =>
  exposure.type === "Ingress" ? undefined : host;

/** The parts of a Talos machine config that a worker is given. A config is the main document and any number of others. */
import type { Labels } from "../../base/kubernetes/common";

/** The kubelet's thresholds, by the signal that each is for. */
type BySignal = Partial<
  Record<"memory.available" | "nodefs.available" | "imagefs.available" | "nodefs.inodesFree", string>
>;

interface Reserved {
  readonly cpu: string;
  readonly memory: string;
}

export interface KubeletSection {
  readonly image: string;
  readonly extraArgs?: Labels;
  readonly nodeIP?: { readonly validSubnets: readonly string[] };
  readonly extraMounts?: readonly {
    readonly destination: string;
    readonly type: "bind";
    readonly source: string;
    readonly options: readonly string[];
  }[];
  /** Fields of the kubelet's own KubeletConfiguration. */
  readonly extraConfig: {
    readonly systemReserved: Reserved;
    readonly kubeReserved: Reserved;
    readonly evictionHard: BySignal;
    readonly evictionSoft: BySignal;
    readonly evictionSoftGracePeriod: BySignal;
    readonly evictionMinimumReclaim: BySignal;
  };
}

export interface TimeSection {
  readonly disabled?: boolean;
  readonly servers?: readonly string[];
}

interface Tls {
  /** PEM in a document of its own, and base64 of PEM in `machine.registries`. */
  readonly ca?: string;
  readonly insecureSkipVerify?: boolean;
}

interface Auth {
  readonly username: string;
  readonly password: string;
}

interface Mirror {
  readonly endpoints: readonly string[];
  readonly overridePath?: boolean;
  readonly skipFallback?: boolean;
}

/** `machine.registries`, which is used before Talos 1.12. */
export interface RegistriesSection {
  readonly mirrors?: Readonly<Record<string, Mirror>>;
  readonly config?: Readonly<Record<string, { readonly tls?: Tls; readonly auth?: Auth }>>;
}

export interface NetworkInterface {
  readonly deviceSelector: { readonly busPath: string };
  readonly dhcp: boolean;
  readonly dhcpOptions?: { readonly routeMetric: number };
}

export interface MainDocument {
  readonly version: "v1alpha1";
  readonly persist: boolean;
  readonly machine: {
    readonly type: "worker";
    readonly token: string;
    readonly ca: { readonly crt: string };
    readonly network: {
      readonly interfaces?: readonly NetworkInterface[];
      readonly nameservers: readonly string[];
      readonly searchDomains: readonly string[];
      readonly extraHostEntries: readonly { readonly ip: string; readonly aliases: readonly string[] }[];
    };
    readonly nodeLabels?: Labels;
    readonly sysctls?: Labels;
    /** Used before Talos had user volumes. */
    readonly disks?: readonly {
      readonly device: string;
      readonly partitions: readonly { readonly mountpoint: string }[];
    }[];
    readonly kernel?: {
      readonly modules: readonly { readonly name: string; readonly parameters?: readonly string[] }[];
    };
    readonly kubelet: KubeletSection;
    readonly install: { readonly disk: string; readonly wipe: boolean; readonly image: string };
    readonly features: { readonly rbac: boolean; readonly kubePrism: { readonly enabled: boolean } };
    readonly registries?: RegistriesSection;
    readonly time?: TimeSection;
    readonly env?: Labels;
  };
  readonly cluster: {
    readonly id: string;
    readonly secret: string;
    readonly token: string;
    readonly clusterName: string;
    readonly controlPlane: { readonly endpoint: string };
    readonly ca: { readonly crt: string };
    readonly network: {
      readonly dnsDomain: string;
      readonly podSubnets: readonly string[];
      readonly serviceSubnets: readonly string[];
    };
    readonly discovery: {
      readonly enabled: boolean;
      readonly registries: Readonly<Record<"kubernetes" | "service", { readonly disabled: boolean }>>;
    };
  };
}

export interface RegistryMirrorConfig {
  readonly apiVersion: "v1alpha1";
  readonly kind: "RegistryMirrorConfig";
  /** The registry that is mirrored. */
  readonly name: string;
  readonly endpoints: readonly { readonly url: string; readonly overridePath?: boolean }[];
  readonly skipFallback?: boolean;
}

export interface RegistryTLSConfig extends Tls {
  readonly apiVersion: "v1alpha1";
  readonly kind: "RegistryTLSConfig";
  /** The host that is trusted. */
  readonly name: string;
}

export interface RegistryAuthConfig extends Auth {
  readonly apiVersion: "v1alpha1";
  readonly kind: "RegistryAuthConfig";
  /** The host that is logged in to. */
  readonly name: string;
}

export type RegistryDocument = RegistryMirrorConfig | RegistryTLSConfig | RegistryAuthConfig;

export interface TrustedRootsConfig {
  readonly apiVersion: "v1alpha1";
  readonly kind: "TrustedRootsConfig";
  readonly name: string;
  /** PEM. */
  readonly certificates: string;
}

export interface UserVolumeConfig {
  readonly apiVersion: "v1alpha1";
  readonly kind: "UserVolumeConfig";
  /** It is mounted at `/var/mnt/<name>`. */
  readonly name: string;
  readonly provisioning: {
    readonly diskSelector: { readonly match: string };
    readonly minSize: string;
    readonly grow: boolean;
  };
}

export type MachineConfig = [MainDocument, ...(RegistryDocument | TrustedRootsConfig | UserVolumeConfig)[]];

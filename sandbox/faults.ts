/** What can be made to go wrong, and the object whose name and namespace a fault is matched against. */
export const FAULTS = {
  "import-404": "DataVolume: an unfinished import gets a 404 and restarts every second",
  "import-held": "DataVolume: an unfinished import stays in progress, with no restarts",
  "import-failed": "DataVolume: an import, finished or not, loses its claim and becomes Failed",
  "clone-copies": "DataVolume: a new clone falls back to a copy",
  "certificate-stalls": "Certificate: it is not issued",
  "control-plane-stalls": "KamajiControlPlane: its new pods do not start",
  "tenant-api-down": "KamajiControlPlane: its API server drops every connection",
  "autoscaler-stalls": "KamajiControlPlane: its autoscaler grows no pool",
  "machine-stalls": "Machine: its VM does not start",
  "node-not-ready": "Machine: its Node is not Ready",
  "drain-blocked": "Machine: its Node runs a pod that a PodDisruptionBudget protects",
  "helm-release-stuck": "HelmRelease: it keeps its finalizer when deleted",
  "migration-stalls": "TenantControlPlane: each try at copying its data to another DataStore hangs until it times out",
  "migration-fails": "TenantControlPlane: each try at copying its data to another DataStore fails",
  "kamaji-deletion-stuck": "TenantControlPlane: it and its datastore Secret keep their finalizers when deleted",
} as const;

export type FaultKind = keyof typeof FAULTS;

/** A fault applies to the objects that match all of the filters it has. */
export interface Fault {
  readonly kind: FaultKind;
  readonly namespace?: string;
  /** The object's whole name, in which `*` stands for any text. */
  readonly name?: string;
  /** Part of an import's URL. */
  readonly url?: string;
  /** Clears the fault after this long, which turns a stall into slowness. */
  readonly seconds?: number;
}

/** The faults in force in one sandbox. */
export class Faults {
  private faults: Fault[] = [];

  constructor(private readonly onChange: () => void) {}

  list(): readonly Fault[] {
    return this.faults;
  }

  set(fault: Fault): void {
    if (!Object.hasOwn(FAULTS, fault.kind)) {
      throw new Error(`There is no fault "${fault.kind}". Choose from: ${Object.keys(FAULTS).join(", ")}.`);
    }
    this.replace([...this.faults, fault]);
    if (fault.seconds === undefined) return;
    setTimeout(() => this.replace(this.faults.filter((other) => other !== fault)), fault.seconds * 1000);
  }

  clear(kind?: FaultKind): void {
    this.replace(kind ? this.faults.filter((fault) => fault.kind !== kind) : []);
  }

  hit(kind: FaultKind, { metadata }: { metadata: { name: string; namespace?: string } }, url = ""): boolean {
    return this.faults.some(
      (fault) =>
        fault.kind === kind &&
        (fault.namespace === undefined || fault.namespace === metadata.namespace) &&
        (fault.name === undefined || wildcard(fault.name).test(metadata.name)) &&
        url.includes(fault.url ?? ""),
    );
  }

  private replace(faults: Fault[]): void {
    this.faults = faults;
    this.onChange();
  }
}

const wildcard = (pattern: string) => new RegExp(`^${pattern.replace(/[^\w*-]/g, "\\$&").replaceAll("*", ".*")}$`);

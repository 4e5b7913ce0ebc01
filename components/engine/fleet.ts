import type * as pulumi from "@pulumi/pulumi";
import { GoldenImageCatalog } from "../catalog/component";
import { UnreadableFleet } from "../fleet/files";
import { type Fleet, loadFleet } from "../fleet/load";
import { TenantCluster } from "../tenant/component";
import { tenantId } from "../values/names";
import { enableTeardown } from "./anchor";
import { Checked, Gate, InvalidInput, refuseErrors } from "./arguments";

export interface DeployedFleet {
  readonly catalog?: GoldenImageCatalog;
  /** By `namespace/name`. */
  readonly tenants: Readonly<Record<string, TenantCluster>>;
}

/** Loads a fleet inside a Pulumi program: warnings are logged, and any error stops the program with all of them. */
export function requireFleet(path: string): Fleet {
  const subject = `The fleet ${path}`;
  try {
    const { fleet, problems } = loadFleet(path);
    refuseErrors(subject, problems);
    return fleet!;
  } catch (error) {
    if (!(error instanceof UnreadableFleet)) throw error;
    throw new InvalidInput(subject, [{ severity: "error", rule: "unreadable", path: "", message: error.message }]);
  }
}

/** Declares a fleet's catalog and tenants on the management cluster that the provider reaches. */
export function deployFleet(fleet: Fleet, provider: pulumi.ProviderResource): DeployedFleet {
  enableTeardown(provider);
  const opts = { providers: [provider] };
  const { platform } = fleet;
  const catalog =
    fleet.catalog && new GoldenImageCatalog("catalog", new Checked({ catalog: fleet.catalog, platform }), opts);
  const link = catalog?.link ?? { resourcesOf: () => [] };
  // One gate for all, so that a mistake which shows only with a stamp still stops the whole stack before any change.
  const gate = new Gate("With the values stamped in this stack, the fleet");
  const tenants = fleet.tenants.map(({ tenant, section }) => {
    const id = tenantId(tenant.controlPlane.cluster);
    const plan = new Checked({ tenant, catalog: link, gate, locate: section.locate });
    return [id, new TenantCluster(id, plan, opts)] as const;
  });
  return { catalog, tenants: Object.fromEntries(tenants) };
}

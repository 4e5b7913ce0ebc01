/** What the test covers: a company's own rules for a team's cluster. */
import { TenantCluster } from "pulumi-talos-fleet";

export function teamCluster(team: string, tier: "trial" | "production"): TenantCluster {
  const production = tier === "production";
  return new TenantCluster(team, {
    name: team,
    namespace: `tenant-${team}`,
    platform: { dataStore: "tenant-root", host: "example.org", ingressClass: "tenant-root" },
    deletionProtection: production,
    nodeGroups: { main: { minReplicas: 2, maxReplicas: production ? 20 : 3, maxUnavailable: 0 } },
  });
}

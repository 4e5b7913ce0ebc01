import { withoutTrailingSlash } from "../../base/checks/url";
import { exactly } from "../../base/kubernetes/exact";
import { kinds } from "../../base/kubernetes/kinds";
import { manifest } from "../../base/kubernetes/manifest";
import { ownMetadata } from "../controllers/controller";
import { redirectChartRepository } from "../platform/air-gap";
import type { ChartSource, ChartSpec } from "./addon";

/** A chart from its own repository. Each addon has a HelmRepository of its own, so no two tenants share an object. */
export const publicSource: ChartSource = ({ name, publicChart, repositorySecret }, { cluster }) => {
  const chart = publicChart!;
  // It gets none of the release's labels: Cozystack's source-controller skips whatever has the label of a shard.
  const metadata = ownMetadata(cluster, name);
  const url = redirectChartRepository(cluster.platform.airGap, chart.repository);
  // A password for one server is not sent to another.
  const secretRef = repositorySecret && url === chart.repository ? { name: repositorySecret } : undefined;
  const sourceRef = { kind: kinds.HelmRepository.kind, name: metadata.name };
  return {
    spec: exactly<ChartSpec>()({ chart: { spec: { chart: chart.name, version: chart.version, sourceRef } } }),
    objects: [
      manifest(kinds.HelmRepository, metadata, {
        // Versions are pinned, so the index is seldom needed again, and hundreds of tenants would each fetch it.
        spec: url.startsWith("oci://")
          ? { type: "oci", url: withoutTrailingSlash(url), secretRef }
          : { url, interval: "24h0m0s", secretRef },
      }),
    ],
  };
};

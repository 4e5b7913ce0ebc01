import { examples } from "./library/examples";
import { installedPackage } from "./library/installed";
import { upgrades } from "./library/upgrade";
import { useLab } from "./support/lab";

describe("the library", function () {
  const lab = useLab(this, { tenantApis: 2 });

  describe("upgrading from a release", () => upgrades(lab));
  // The first two tenants to be made get API servers.
  describe("the examples", () => examples(lab));
  describe("installed outside the checkout", () => installedPackage(lab));
});

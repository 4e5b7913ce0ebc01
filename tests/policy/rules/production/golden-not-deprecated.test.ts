import { schematicID } from "../../../support/fleets";
import { rule } from "../../support/engine";
import { golden, machine, tenant } from "../../support/hand-written";

describe("policy golden-not-deprecated", () => {
  const { passes, fails } = rule("golden-not-deprecated");
  const daysFromNow = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
  const until = (date) => golden({ annotations: { "talos-fleet/deprecated-after": date } });

  it("passes a golden with no date, a later one, or days of grace left", () => {
    passes(tenant());
    passes([until(daysFromNow(2)), machine()]);
    passes([until(daysFromNow(-3)), machine()], { graceDays: 5 });
  });

  it("accepts the last day to its end, in UTC", () => {
    const { now } = Date;
    try {
      Date.now = () => Date.parse("2027-06-30T23:59:59Z");
      passes(until("2027-06-30"));
      Date.now = () => Date.parse("2027-07-01T00:00:00Z");
      fails(until("2027-06-30"), /deprecated after 2027-06-30/);
    } finally {
      Date.now = now;
    }
  });

  it("names the golden and each template that clones it, also from another stack", () => {
    fails(
      [until("2020-01-31"), machine()],
      [/^DataVolume .*after 2020-01-31/, /^KubevirtMachineTemplate .*Move the pool/],
    );
    fails(machine(), /after "2020-01-31"/, {
      catalog: { images: [{ schematicID, version: "v1.13.6", deprecatedAfter: "2020-01-31" }] },
    });
  });

  it("refuses a date that it cannot read", () => {
    fails(until("next June"), /"next June" is not a date/);
  });
});

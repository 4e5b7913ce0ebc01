import assert from "node:assert/strict";
import fc from "fast-check";
import { nextWindow } from "../../../../components/model/maintenance/calendar";
import { resolveMaintenance } from "../../../../components/model/maintenance/resolve";
import { fleetOf, refuses, resolved } from "../../../support/fleets";

const iso = (time) => (time === undefined ? "never" : new Date(time).toISOString().slice(0, 16));

/** As `start end` in UTC. */
function next(maintenance, now) {
  const { start, end } = nextWindow(maintenance, Date.parse(`${now}Z`));
  return `${iso(start)} ${iso(end)}`;
}

const daily = (timeZone, start, end, days?) => resolveMaintenance({ timeZone, windows: [{ days, start, end }] });

describe("a maintenance window", () => {
  // Berlin's clocks go from 02:00 to 03:00 on 28 March 2027, and from 03:00 to 02:00 on 31 October, both at 01:00 UTC.
  const berlin = (...window) => daily("Europe/Berlin", ...window);

  it("keeps its local time across a change of daylight saving", () => {
    assert.equal(next(berlin("22:00", "04:00"), "2027-03-26T12:00"), "2027-03-26T21:00 2027-03-27T03:00");
    assert.equal(next(berlin("22:00", "04:00"), "2027-03-27T12:00"), "2027-03-27T21:00 2027-03-28T02:00");
    assert.equal(next(berlin("22:00", "04:00"), "2027-03-28T12:00"), "2027-03-28T20:00 2027-03-29T02:00");
    assert.equal(next(berlin("22:00", "04:00"), "2027-10-30T12:00"), "2027-10-30T20:00 2027-10-31T03:00");
  });

  it("moves a time on that the clocks skip, and stays shut if they skip all of it", () => {
    assert.equal(next(berlin("02:30", "05:00", ["sun"]), "2027-03-27T12:00"), "2027-03-28T01:30 2027-03-28T03:00");
    assert.equal(next(berlin("02:00", "03:00", ["sun"]), "2027-03-21T12:00"), "2027-04-04T00:00 2027-04-04T01:00");
  });

  it("opens once in an hour that the clocks repeat", () => {
    assert.equal(next(berlin("02:00", "02:30"), "2027-10-30T12:00"), "2027-10-31T00:00 2027-10-31T00:30");
    assert.equal(next(berlin("02:00", "02:30"), "2027-10-31T00:30"), "2027-11-01T01:00 2027-11-01T01:30");
  });

  it("belongs to the day on which it opens, includes its start but not its end, and joins one that it touches", () => {
    const friday = daily("UTC", "22:00", "04:00", ["Friday"]);
    assert.equal(nextWindow(friday, Date.parse("2027-01-08T22:00Z")).open, true);
    assert.equal(next(friday, "2027-01-09T03:59"), "2027-01-09T03:59 2027-01-09T04:00");
    assert.equal(next(friday, "2027-01-09T04:00"), "2027-01-15T22:00 2027-01-16T04:00");
    assert.equal(
      next(daily("UTC", "0:00", "24:00", ["sat", "sun"]), "2027-01-04T00:00"),
      "2027-01-09T00:00 2027-01-11T00:00",
    );
    assert.equal(next(berlin("00:00", "24:00"), "2027-03-27T00:00"), "2027-03-27T00:00 never");
  });

  it("is cut short by a freeze, and waits for freezes that follow one another", () => {
    const freezes = [{ from: "2026-12-24", to: "2026-12-26", reason: "holidays" }, { from: "2026-12-27" }];
    const calendar = resolveMaintenance({
      timeZone: "Europe/Berlin",
      windows: [{ start: "22:00", end: "04:00" }],
      freezes,
    });
    assert.equal(next(calendar, "2026-12-23T12:00"), "2026-12-23T21:00 2026-12-23T23:00");
    assert.equal(next(calendar, "2026-12-23T23:00"), "2026-12-27T23:00 2026-12-28T03:00");
    assert.equal(nextWindow(calendar, Date.parse("2026-12-25T12:00Z")).freeze.reason, "holidays");
  });

  it("is open exactly when the wall clock is in it, in zones whose clocks change in other ways", () => {
    const zones = [
      "America/New_York",
      "America/Santiago",
      "Australia/Lord_Howe",
      "Asia/Kathmandu",
      "Pacific/Kiritimati",
    ];
    const form = { weekday: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
    // The days around the changes of 2027, with times of day that none of those changes touches.
    const around = ["03-14", "04-04", "09-05", "10-03", "11-07"].map((day) => Date.parse(`2027-${day}T00:00Z`));
    const time = fc.integer({ min: 4, max: 22 }).map((hour) => `${String(hour).padStart(2, "0")}:30`);
    const cases = [
      fc.constantFrom(...zones),
      fc.constantFrom(...around),
      fc.integer({ min: -48, max: 96 }),
      time,
      time,
    ];
    const property = fc.property(...cases, (timeZone, day, halfHours, start, end) => {
      fc.pre(start !== end);
      const now = day + halfHours * 1_800_000;
      const [weekday, clock] = new Intl.DateTimeFormat("en-US", { timeZone, ...form }).format(now).split(" ");
      const today = weekday === "Sat" && clock >= start && (clock < end || end < start);
      const overnight = weekday === "Sun" && end < start && clock < end;
      assert.equal(nextWindow(daily(timeZone, start, end, ["sat"]), now).open, today || overnight);
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });
});

describe("the keys of rings and windows", () => {
  const window = { start: "02:00", end: "04:00" };
  const platform = {
    maintenance: { timeZone: "America/New_York", windows: [window], freezes: [{ from: "2027-01-05" }] },
  };
  const of = (tenant, rest = {}) => resolved(fleetOf(tenant, { platform, ...rest })).tenants[0].tenant.maintenance;

  it("give a tenant the platform's windows in its own zone, and the platform's freezes in the platform's", () => {
    assert.equal(next(of({}), "2027-01-04T12:00"), "2027-01-06T07:00 2027-01-06T09:00");
    const tokyo = of({ class: "east" }, { classes: { east: { maintenance: { timeZone: "Asia/Tokyo" } } } });
    assert.equal(next(tokyo, "2027-01-04T12:00"), "2027-01-04T17:00 2027-01-04T19:00");
    assert.equal(next(tokyo, "2027-01-05T00:00"), "2027-01-06T17:00 2027-01-06T19:00");
    assert.equal(
      next(of({ maintenance: { windows: [], freezes: [] } }), "2027-01-04T12:00"),
      "2027-01-04T12:00 2027-01-05T05:00",
    );
  });

  it("take times and dates without quotes", () => {
    const text = `platform: {dataStore: a}
tenants:
  - name: a
    namespace: a
    maintenance:
      windows:
        - days: [Sat, sunday]
          start: 22:00
          end: 4:30
      freezes:
        - from: 2027-01-09`;
    assert.equal(
      next(resolved(text).tenants[0].tenant.maintenance, "2027-01-04T12:00"),
      "2027-01-10T00:00 2027-01-10T04:30",
    );
  });

  it("refuse what is wrong or ambiguous, with the remedy", () => {
    const cases = [
      [{ timeZone: "Europe/Berln" }, "timeZone", /such as Europe\/Berlin/],
      [{ timeZone: "tokyo" }, "timeZone", /such as Asia\/Tokyo/],
      [{ timeZone: "BST" }, "timeZone", /a region and a city/],
      [{ windows: [{ ...window, days: ["mon-fri"] }] }, "windows[0].days[0]", /List each by its name/],
      [{ windows: [{ ...window, days: [] }] }, "windows[0].days", /never opens/],
      [{ windows: [{ ...window, start: "2am" }] }, "windows[0].start", /24-hour clock/],
      [{ windows: [{ ...window, start: "24:00" }] }, "windows[0].start", /name the next day/],
      [{ windows: [{ ...window, end: "2:00" }] }, "windows[0].end", /also its start/],
      [{ freezes: [{ from: "2027-02-29" }] }, "freezes[0].from", /not a date/],
      [{ freezes: [{ from: "2027-01-02", to: "2027-01-01" }] }, "freezes[0].to", /before the first day/],
    ];
    for (const [maintenance, path, message] of cases) {
      refuses(fleetOf({ maintenance }), `tenants[0].maintenance.${path}`, message);
      refuses(fleetOf({}, { platform: { maintenance } }), `platform.maintenance.${path}`, message);
    }
  });

  it("refuse a ring that is not declared once some are, and one that is declared twice", () => {
    const rings = [{ name: "canary" }, { name: "all" }];
    resolved(fleetOf({ ring: "canery" }));
    refuses(fleetOf({ ring: "canery" }, { platform: { rings } }), "tenants[0].ring", /"canery" .* nearest is canary/);
    refuses(fleetOf({}, { platform: { rings: [...rings, rings[0]] } }), "platform.rings[2].name", /declared twice/);
  });
});

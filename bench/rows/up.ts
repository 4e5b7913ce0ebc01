/** The rows of `talos-fleet up`. Each enters the race of its size, so that they share one deployment on each side. */
import { counted } from "../../operations/common/outcome";
import { unchangedUp } from "../contenders";
import { alternate } from "../measure";
import type { Leg } from "../races";
import type { Row } from "./row";

const row = (leg: Leg, sizes: readonly number[]): Row => ({
  sizes,
  prepare: ({ races }, tenants) => void races.at(tenants).legs.add(leg),
});

export const up = row("first", [10, 100]);
export const noop = row("unchanged", [10, 100]);
export const edit = row("edited", [10, 100]);
export const floor = row("floor", [20]);

/** Nothing changed in a fleet of one stack, which is the one that the `preview` row deploys. */
export const unsharded: Row = {
  sizes: [10],
  async prepare({ workshop, races, report, repeatSeconds }, tenants) {
    const job = unchangedUp(await workshop.deployed("fleet", tenants), `${counted(tenants, "tenant")} in one stack`);
    return async () => {
      const [timing] = await alternate([job], repeatSeconds);
      report.timed(timing);
      races.at(tenants).unsharded = timing;
    };
  },
};

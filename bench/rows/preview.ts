/** A preview of one stack in which nothing changes, with the mandatory pack. The floor runs no pack. */
import { counted } from "../../cli/outcome";
import { packDirectory } from "../../policy/config";
import { alternate } from "../measure";
import { setUp } from "../workshop";
import type { Bench, Measurement, Row } from "./row";

async function prepare({ workshop, report, repeatSeconds }: Bench, tenants: number): Promise<Measurement> {
  const size = counted(tenants, "tenant");
  const bare = await workshop.floor(`floor${tenants}`, tenants);
  await setUp(bare.pulumiUp(`the floor of ${size}`));
  const fleet = await workshop.fleet(`fleet${tenants}`, tenants);
  await setUp(fleet.pulumiUp(`one stack of ${size}`));

  const noOp = ["preview", "--expect-no-changes"];
  return async () => {
    const [floor, ours] = await alternate(
      bare.pulumi(`floor of preview, ${size}`, ...noOp),
      {
        ...fleet.pulumi(`preview, ${size}`, ...noOp, `--policy-pack=${packDirectory("invariants")}`),
        didWork: (output) => output.includes("talos-fleet-invariants"),
      },
      repeatSeconds,
    );
    report.timed(floor, ours);
    report.target(`${ours.label}: time over the floor's`, ours.seconds / floor.seconds, 1.5);
    report.target(`${ours.label}: memory over the floor's`, ours.peakMiB / floor.peakMiB, 1.5);
  };
}

export const preview: Row = { sizes: [10, 50], prepare };

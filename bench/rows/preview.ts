/** A preview of one stack in which nothing changes, with the mandatory pack. The floor runs no pack. */
import { counted } from "../../operations/common/outcome";
import { packDirectory } from "../../policy/config";
import { alternate, type Job } from "../measure";
import type { Workshop } from "../workshop";
import type { Bench, Measurement, Row } from "./row";

const noOp = ["preview", "--expect-no-changes"];

export const floorPreview = async (workshop: Workshop, tenants: number): Promise<Job> =>
  (await workshop.deployed("floor", tenants)).pulumi(`floor of preview, ${counted(tenants, "tenant")}`, ...noOp);

async function prepare({ workshop, report, repeatSeconds }: Bench, tenants: number): Promise<Measurement> {
  const size = counted(tenants, "tenant");
  const bare = await floorPreview(workshop, tenants);
  const fleet = await workshop.deployed("fleet", tenants);
  return async () => {
    const [floor, ours] = await alternate(
      [
        bare,
        {
          ...fleet.pulumi(`preview, ${size}`, ...noOp, `--policy-pack=${packDirectory("invariants")}`),
          didWork: (output) => output.includes("talos-fleet-invariants"),
        },
      ],
      repeatSeconds,
    );
    report.timed(floor, ours);
    report.target(`${ours.label}: time over the floor's`, ours.seconds / floor.seconds, 1.5);
    report.target(`${ours.label}: memory over the floor's`, ours.peakMiB / floor.peakMiB, 1.5);
  };
}

export const preview: Row = { sizes: [10, 50], prepare };

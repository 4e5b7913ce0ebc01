import * as z from "zod";
import * as field from "../../../components/base/checks/fields";
import { show } from "../../../components/base/checks/problems";
import { keys } from "../../../components/base/kubernetes/names";
import { goldenSchema } from "../../../components/model/catalog/schema";
import { cloneOf } from "../../objects/goldens";
import { anyVersion } from "../../objects/object";
import { talosVolumeKinds } from "../../objects/volumes";
import { stackRule } from "../rule";

const dayMilliseconds = 86_400_000;

/** The date is the last day that is accepted, in UTC. */
const isPast = (date: string, graceDays: number) => Date.now() >= Date.parse(date) + (graceDays + 1) * dayMilliseconds;

export const goldenNotDeprecated = stackRule({
  name: "golden-not-deprecated",
  description: "No golden is kept or cloned after its `deprecatedAfter` date, so that old images are retired on time.",
  kinds: talosVolumeKinds,
  settings: z.strictObject({ graceDays: field.count().default(0).describe("How many more days are accepted.") }),
  *judge(object, stack, { graceDays }) {
    if (object.is(anyVersion.DataVolume)) {
      const date = object.annotation(keys.deprecatedAfter).text();
      if (!date) return;
      const unreadable = goldenSchema.shape.deprecatedAfter.safeParse(date).error?.issues[0]?.message;
      if (unreadable) yield `In the annotation ${keys.deprecatedAfter}, ${unreadable}`;
      else if (isPast(date, graceDays)) yield `It was deprecated after ${date}. Move its pools, then remove it.`;
      return;
    }
    const clone = cloneOf(object, stack);
    const date = clone?.golden?.deprecatedAfter;
    if (!date || !isPast(date, graceDays)) return;
    yield `The boot disk clones ${show(clone.id)}, which was deprecated after ${show(date)}. Move the pool to a newer golden.`;
  },
});

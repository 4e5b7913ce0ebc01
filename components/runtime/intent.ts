/** How the program behaves while an intent exists. See `live/intents.ts`. */
import * as pulumi from "@pulumi/pulumi";
import type { Manifest } from "../base/kubernetes/manifest";
import type { LiveCluster } from "../live/cluster";
import { ifReadable, unreadable } from "../live/errors";
import { Intents, openIntentProblem } from "../live/intents";
import { stackOf } from "../live/objects";
import { failProgram, Refusal } from "./arguments";
import { isCatchUp, isUnderIntent } from "./catch-up";
import { never } from "./outputs";
import { stackIdentity } from "./scope";

/** Whether this run is to take a live object for one that the killed update made. */
export const isLeftover = (object: Manifest | undefined): boolean => isCatchUp() && stackOf(object) === stackIdentity();

/** Fails the program, and stays pending, if an intent concerns this stack or one of its tenants. */
export async function refuseOpenIntents(live: LiveCluster, tenants: ReadonlySet<string>): Promise<void> {
  if (isUnderIntent()) return;
  const stack = pulumi.getStack();
  const open = await ifReadable(new Intents(live, pulumi.getProject()).list(stack));
  const problem = open && open !== unreadable && openIntentProblem(open, stack, tenants);
  if (!problem) return;
  failProgram(new Refusal(problem));
  return never();
}

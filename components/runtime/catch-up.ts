/** What the command line has told this run about an intent. See `live/intents.ts`. */
import { readFileSync } from "node:fs";
import type { Manifest } from "../base/kubernetes/manifest";
import { titleOf } from "../live/objects";
import { intentVariable, type UnderIntent } from "../model/fleet/creation";
import { perRun } from "./per-run";

const underIntent = perRun(() => {
  const file = process.env[intentVariable];
  return { given: file ? (JSON.parse(readFileSync(file, "utf8")) as UnderIntent) : undefined };
});

export const isUnderIntent = (): boolean => underIntent().given !== undefined;

/** Whether this run only puts into state what a killed update has created. */
export const isCatchUp = (): boolean => underIntent().given?.catchUp !== undefined;

/** A catch-up does not wait for such an object. The next update takes the annotation off again, and waits then. */
export const isLeftUnready = (object: Manifest): boolean =>
  underIntent().given?.catchUp?.unready.includes(titleOf(object)) ?? false;

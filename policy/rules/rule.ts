/** Rules are plain functions over objects. `policy/pack.ts` joins them to the engine. */
import * as z from "zod";
import type { Kind } from "../../components/base/kubernetes/manifest";
import { Undecidable } from "../objects/field";
import { isKind, type KubeObject } from "../objects/object";
import type { Stack } from "../objects/stack";

/** A message for each violation. A shared check's verdict, which is undefined for none, can be given as it is. */
type Verdicts = Iterable<string | undefined>;

interface Common<Settings extends z.ZodObject> {
  /** Users' policy config refers to it, so it never changes. */
  readonly name: string;
  /** What must hold, and why. The engine prints it above each message. */
  readonly description: string;
  /** The kinds that it judges. By default all. */
  readonly kinds?: readonly Kind[];
  readonly settings: Settings;
}

/** Judges each object alone, before that object is written. */
export interface ObjectRule<Settings extends z.ZodObject = z.ZodObject> extends Common<Settings> {
  readonly scope: "object";
  judge(object: KubeObject, settings: z.output<Settings>): Verdicts;
}

/** Judges each object by others. The engine runs it last, so it stops an update only through the preview. */
export interface StackRule<Settings extends z.ZodObject = z.ZodObject> extends Common<Settings> {
  readonly scope: "stack";
  judge(object: KubeObject, stack: Stack, settings: z.output<Settings>): Verdicts;
}

export type Rule = ObjectRule | StackRule;

export const noSettings = z.strictObject({});

export const objectRule = <Settings extends z.ZodObject>(rule: Omit<ObjectRule<Settings>, "scope">): Rule => ({
  ...rule,
  scope: "object",
});

export const stackRule = <Settings extends z.ZodObject>(rule: Omit<StackRule<Settings>, "scope">): Rule => ({
  ...rule,
  scope: "stack",
});

export const concerns = (rule: Rule, type: Kind): boolean => rule.kinds?.some((kind) => isKind(type, kind)) ?? true;

/** The distinct messages about one object. Whatever kept it from being judged is one of them. */
export function messagesAbout(object: KubeObject, judge: () => Verdicts): string[] {
  const messages = new Set<string>();
  try {
    for (const verdict of judge()) if (verdict) messages.add(verdict);
  } catch (error) {
    if (!(error instanceof Undecidable)) throw error;
    messages.add(error.message.replace(` of ${object.owner}`, ""));
  }
  return [...messages].map((message) => `${object.owner}: ${message}`);
}

/** Rules are plain functions over objects. `policy/policies.ts` joins them to the engine. */
import * as z from "zod";
import type { Kind, ObjectOf, TypeMeta } from "../../components/base/kubernetes/kind";
import { Undecidable } from "../objects/field";
import { isKind, type KubeObject } from "../objects/object";
import type { Stack } from "../objects/stack";

/** A message for each violation. Undefined is skipped, so the result of a shared check can be yielded as it is. */
type Messages = Iterable<string | undefined>;

/** An object of one of a rule's kinds. A rule that lists none must ask for the kind before it reads a field. */
type Judged<K> = KubeObject<Kind extends K ? unknown : ObjectOf<K>>;

interface Common<Settings extends z.ZodObject, K extends Kind> {
  /** Users' policy config refers to it, so it never changes. */
  readonly name: string;
  /** What must hold, and why. The engine prints it above each message. */
  readonly description: string;
  /** The kinds that it judges. By default all. */
  readonly kinds?: readonly K[];
  readonly settings: Settings;
}

/** Judges each object alone, before that object is written. */
export interface ObjectRule<Settings extends z.ZodObject = z.ZodObject, K extends Kind = Kind> extends Common<
  Settings,
  K
> {
  readonly scope: "object";
  judge(object: Judged<K>, settings: z.output<Settings>): Messages;
}

/** Judges each object by others. The engine runs it last, so it stops an update only through the preview. */
export interface StackRule<Settings extends z.ZodObject = z.ZodObject, K extends Kind = Kind> extends Common<
  Settings,
  K
> {
  readonly scope: "stack";
  judge(object: Judged<K>, stack: Stack, settings: z.output<Settings>): Messages;
}

export type Rule = ObjectRule | StackRule;

export const noSettings = z.strictObject({});

export const objectRule = <Settings extends z.ZodObject, K extends Kind = Kind>(
  rule: Omit<ObjectRule<Settings, K>, "scope">,
): Rule => ({
  ...rule,
  scope: "object",
});

export const stackRule = <Settings extends z.ZodObject, K extends Kind = Kind>(
  rule: Omit<StackRule<Settings, K>, "scope">,
): Rule => ({
  ...rule,
  scope: "stack",
});

export const concerns = (rule: Rule, type: TypeMeta): boolean => rule.kinds?.some((kind) => isKind(type, kind)) ?? true;

/** The distinct messages about one object. Whatever kept it from being judged is one of them. */
export function messagesAbout(object: KubeObject, judge: () => Messages): string[] {
  const messages = new Set<string>();
  try {
    for (const message of judge()) if (message) messages.add(message);
  } catch (error) {
    if (!(error instanceof Undecidable)) throw error;
    messages.add(error.message.replace(` of ${object.owner}`, ""));
  }
  return [...messages].map((message) => `${object.owner}: ${message}`);
}

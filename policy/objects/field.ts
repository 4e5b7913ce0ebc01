import type Big from "big.js";
import { formatPath, type Path, show } from "../../components/base/checks/problems";
import { dig, isData } from "../../components/base/values/data";
import { parseQuantity } from "../../components/base/values/quantity";
import type { Item, Key, Under } from "./shape";

/** Stands where a value is known only once the update runs. */
export const unknown = Symbol("unknown");

/** Ends the judging of one object by one rule, and counts as a violation: what cannot be judged does not pass. */
export class Undecidable extends Error {}

/**
 * A place in an object. Reading one that is unknown, or lies under one that is, throws `Undecidable`.
 * `T` is the type that belongs there. It limits the keys that a rule may ask for, and promises nothing about the value,
 * because an object written by hand may hold anything.
 */
export class Field<T = unknown> {
  /** Only the compiler sees this. Methods take the type from `this`, so that every field is also a plain `Field`. */
  declare protected readonly expected: T;

  /** @param owner The object, as messages name it. */
  constructor(
    readonly raw: unknown,
    readonly owner = "the object",
    readonly path: Path = [],
  ) {}

  at<S, A extends Key<S>>(this: Field<S>, a: A): Field<Under<S, A>>;
  at<S, A extends Key<S>, B extends Key<Under<S, A>>>(this: Field<S>, a: A, b: B): Field<Under<Under<S, A>, B>>;
  at<S, A extends Key<S>, B extends Key<Under<S, A>>, C extends Key<Under<Under<S, A>, B>>>(
    this: Field<S>,
    a: A,
    b: B,
    c: C,
  ): Field<Under<Under<Under<S, A>, B>, C>>;
  at(...keys: Path): Field {
    return this.atPath(keys);
  }

  /** For a path that was found in the data. A path that a rule spells out goes to `at`, where the compiler checks it. */
  atPath(keys: Path): Field {
    return keys.reduce<Field>(
      (field, key) => (field.isUnknown ? field : new Field(dig(field.raw, key), this.owner, [...field.path, key])),
      this,
    );
  }

  get isUnknown(): boolean {
    return this.raw === unknown;
  }

  /** True for an unknown value too. */
  get isSet(): boolean {
    return this.raw !== undefined && this.raw !== null;
  }

  get place(): string {
    return formatPath(this.path);
  }

  /** Parts of it may still be unknown. */
  value(): unknown {
    if (!this.isUnknown) return this.raw ?? undefined;
    throw new Undecidable(
      `${this.place} of ${this.owner} is not known in this preview, so the rule cannot be judged. Give it as a plain ` +
        "value, or create what it depends on first.",
    );
  }

  text(): string | undefined {
    const value = this.value();
    return ["string", "number", "boolean"].includes(typeof value) ? String(value) : undefined;
  }

  size(): Big | undefined {
    const text = this.text();
    const size = text === undefined ? undefined : parseQuantity(text);
    if (size || text === undefined) return size;
    throw new Undecidable(`${this.place} of ${this.owner} is ${show(text)}, which is not a size. Write it like 20Gi.`);
  }

  items<S>(this: Field<S>): Field<Item<S>>[] {
    const value = this.value();
    return Array.isArray(value) ? value.map((_, index) => this.atPath([index]) as Field<Item<S>>) : [];
  }

  texts(): string[] {
    return this.items().flatMap((item) => item.text() ?? []);
  }

  /** The keys that it has, which may be others than its type declares. */
  keys<S>(this: Field<S>): Key<S>[] {
    const value = this.value();
    return isData(value) ? (Object.keys(value) as Key<S>[]) : [];
  }

  /** Every scalar and every unknown value at or under this place. It never throws. */
  *leaves(): Generator<Field> {
    if (Array.isArray(this.raw)) for (const item of this.items()) yield* item.leaves();
    else if (isData(this.raw)) for (const key of Object.keys(this.raw)) yield* this.atPath([key]).leaves();
    else if (this.isSet) yield this;
  }
}

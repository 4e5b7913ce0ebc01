import type Big from "big.js";
import { formatPath, type Path, show } from "../../components/base/checks/problems";
import { dig, isData } from "../../components/base/values/data";
import { parseQuantity } from "../../components/base/values/quantity";

/** Stands where a value is known only once the update runs. */
export const unknown = Symbol("unknown");

/** Ends the judging of one object by one rule, and counts as a violation: what cannot be judged does not pass. */
export class Undecidable extends Error {}

/** A place in an object. Reading one that is unknown, or lies under one that is, throws `Undecidable`. */
export class Field {
  /** @param owner The object, as messages name it. */
  constructor(
    readonly raw: unknown,
    readonly owner = "the object",
    readonly path: Path = [],
  ) {}

  at(...keys: Path): Field {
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

  items(): Field[] {
    const value = this.value();
    return Array.isArray(value) ? value.map((_, index) => this.at(index)) : [];
  }

  texts(): string[] {
    return this.items().flatMap((item) => item.text() ?? []);
  }

  keys(): string[] {
    const value = this.value();
    return isData(value) ? Object.keys(value) : [];
  }

  /** Every scalar and every unknown value at or under this place. It never throws. */
  *leaves(): Generator<Field> {
    if (Array.isArray(this.raw)) for (const item of this.items()) yield* item.leaves();
    else if (isData(this.raw)) for (const key of this.keys()) yield* this.at(key).leaves();
    else if (this.isSet) yield this;
  }
}

/**
 * TypeScript refuses an unknown field only in a literal that is written in place. One that comes from a variable, a
 * spread or a function would reach the API server, which drops it or fails the update. These types refuse it anywhere.
 */
import type { AnyKey, Same, ValueAt } from "./merged";

type ItemOf<List> = List extends readonly (infer Item)[] ? Item : never;
type Under<Key extends string, Path> = Path extends string ? `${Key}.${Path}` : never;

/** The paths, such as `spec.template.verison`, of the fields that `Given` has and `Wanted` lacks. */
type UnknownFields<Given, Wanted> = unknown extends Wanted ? never : UnknownInside<Given, Extract<Wanted, object>>;

/** A value that was declared with the wanted type is not walked, which spares the compiler types as large as a pod's. */
type UnknownInside<Given, Wanted> = Given extends object
  ? Same<Given, Wanted> extends true
    ? never
    : Given extends readonly (infer Item)[]
      ? UnknownFields<Item, ItemOf<Wanted>>
      : { [Key in keyof Given & string]: UnknownAt<Given[Key], Wanted, Key> }[keyof Given & string]
  : never;

type UnknownAt<Value, Wanted, Key extends string> =
  Key extends AnyKey<Wanted> ? Under<Key, UnknownFields<Value, ValueAt<Wanted, Key>>> : Key;

/**
 * The type of a parameter that takes a `Wanted` with no other fields. `Given` is a type parameter of the function, which
 * the compiler infers from the argument because it appears as a branch here. That branch is never taken.
 */
export type Exact<Given, Wanted> = [UnknownFields<Given, Wanted>] extends [never]
  ? Wanted
  : [Given] extends [never]
    ? Given
    : Wanted & { readonly "has no such field": UnknownFields<Given, Wanted> };

/**
 * Checks a part of an object as `manifest` checks a whole one: `exactly<Container>()({ name, ...more })`. Use it where a
 * declared type would hide the part's real fields from `manifest`.
 */
export const exactly =
  <Wanted>() =>
  <Given>(value: Exact<Given, Wanted>): Wanted =>
    value;

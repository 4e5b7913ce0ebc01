/** Types for an object that is one of several, where only the run can tell which. */

/** The keys that any member of a union has. */
export type AnyKey<T> = T extends unknown ? keyof T : never;

/** What the members of a union that have the key hold under it. */
export type ValueAt<T, Key> = T extends unknown ? (Key extends keyof T ? T[Key] : never) : never;

type KeyRequiredByAll<T> = { [Key in AnyKey<T>]: [T] extends [Record<Key, unknown>] ? Key : never }[AnyKey<T>];

/** `extends` would take two types for one if they differ only in optional fields. This comparison does not. */
export type Same<A, B> = (<X>() => X extends A ? 1 : 2) extends <X>() => X extends B ? 1 : 2 ? true : false;
type IsSingle<T, All = T> = T extends unknown ? Same<T, All> : never;

/**
 * One type with the fields of every member of the union `T`, at every depth. A field that some member lacks is optional.
 * It lets code read `spec.rollout?.strategy ?? spec.strategy` without first asking for the API version.
 */
export type Merged<T> = [T] extends [object]
  ? IsSingle<T> extends true
    ? T
    : [T] extends [readonly (infer Item)[]]
      ? readonly Merged<Item>[]
      : MergedFields<T, KeyRequiredByAll<T>>
  : T;

type MergedFields<T, Always extends PropertyKey> = { readonly [Key in Always]: Merged<ValueAt<T, Key>> } & {
  readonly [Key in Exclude<AnyKey<T>, Always>]?: Merged<Exclude<ValueAt<T, Key>, undefined>>;
};

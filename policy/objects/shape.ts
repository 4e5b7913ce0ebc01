/** Types that let a `Field` follow only the keys that its object's type has. */
import type { AnyKey, ValueAt } from "../../components/base/kubernetes/merged";

type Maps<T> = Exclude<Extract<T, object>, readonly unknown[]>;

/** The keys under a value of type `T`. A value whose type is not known has none. */
export type Key<T> = AnyKey<Maps<T>> & string;

/** The type under a key. */
export type Under<T, K> = NonNullable<ValueAt<Maps<T>, K>>;

/** The type of a list's items. */
export type Item<T> = T extends readonly (infer Each)[] ? Each : never;

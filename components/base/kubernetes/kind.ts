import type { KindName } from "./kinds";

/** The two fields that say what an object is. Kinds, manifests and live objects all have them. */
export interface TypeMeta {
  readonly apiVersion: string;
  readonly kind: string;
}

/** Only the compiler sees this class. A literal or a spread cannot supply its member, so neither passes for a kind. */
export declare class Carrier<T> {
  protected readonly objectType: T;
}

/** A kind at one API version. At run time it is only a `TypeMeta`; `T` is the type of its objects. */
export type Kind<T = { readonly apiVersion?: string; readonly kind?: KindName }> = TypeMetaOf<T> & Carrier<T>;

/** The type of a kind's objects. */
export type ObjectOf<K> = K extends Carrier<infer T> ? T : never;

/** Both names must be the ones that `T` declares. */
export function defineKind<T extends Partial<TypeMeta> = never>(
  apiVersion: NonNullable<T["apiVersion"]>,
  kind: NonNullable<T["kind"]>,
): Kind<T> {
  return { apiVersion, kind } as unknown as Kind<T>;
}

/** The `apiVersion` and `kind` of `T`, which `kubernetes-types` declares as optional. */
export type TypeMetaOf<T> = TypeMeta & Required<Pick<T, keyof T & keyof TypeMeta>>;

/** Empty for the core group. */
export const groupOf = ({ apiVersion }: TypeMeta): string =>
  apiVersion.includes("/") ? apiVersion.split("/")[0]! : "";

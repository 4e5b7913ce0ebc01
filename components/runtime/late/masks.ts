/**
 * Marks what an unknown or a secret argument reaches. The objects are rendered from plain values, and once more with
 * another value for that argument: the fields that differ are the ones that it decides.
 */
import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import type { Path } from "../../base/checks/problems";
import type { Manifest, Metadata } from "../../base/kubernetes/manifest";
import { type Data, dig, isData } from "../../base/values/data";
import { unknown } from "../sdk";
import { replacedAt } from "./values";

type Cover = (value: unknown) => pulumi.Output<unknown>;

export const asUnknown: Cover = () => pulumi.output(unknown);
export const asSecret: Cover = (value) => pulumi.secret(value);

const isContainer = (value: unknown): value is Data => isData(value) || Array.isArray(value);

function differences(one: unknown, other: unknown, path: Path): Path[] {
  if (isDeepStrictEqual(one, other)) return [];
  const keysOf = (value: Data) => Object.keys(value).sort();
  if (!isContainer(one) || !isContainer(other) || !isDeepStrictEqual(keysOf(one), keysOf(other))) return [path];
  return keysOf(one).flatMap((key) => differences(one[key], other[key], [...path, key]));
}

/** Where the path ends early, as at an Output, all that is there is covered. */
function covered(value: unknown, path: Path, cover: Cover): unknown {
  const end = path.findIndex((_, i) => !isContainer(dig(value, ...path.slice(0, i))));
  const reached = end < 0 ? path : path.slice(0, end);
  return replacedAt(value, reached, cover(dig(value, ...reached)));
}

export class Masks {
  private readonly fields: { readonly object: Manifest; readonly path: Path; readonly cover: Cover }[] = [];

  /** @param varied The same objects in the same order, from other values. */
  add(objects: readonly Manifest[], varied: readonly Manifest[], cover: Cover): void {
    objects.forEach((object, i) => {
      // An object with no counterpart owes all that it has to the argument.
      const isPaired = objects.length === varied.length;
      const twin = isPaired ? varied[i] : varied.find((other) => isSame(other, object.kind, object.metadata));
      for (const key of Object.keys(object).filter((name) => name !== "apiVersion" && name !== "kind")) {
        for (const path of differences(dig(object, key), dig(twin, key), [key]))
          this.fields.push({ object, path, cover });
      }
    });
  }

  readonly transformation: pulumi.ResourceTransformation = ({ props, opts }) => {
    const ofKind = this.fields.filter(({ object }) => object.kind === props.kind);
    if (ofKind.length === 0) return undefined;
    // A pool's objects come as promises.
    const masked = async (key: string) => {
      const [metadata, value] = (await Promise.all([props.metadata, props[key]])) as [Metadata, unknown];
      return ofKind
        .filter(({ object, path }) => path[0] === key && isSame(object, object.kind, metadata))
        .reduce((so, { path, cover }) => covered(so, path.slice(1), cover), value);
    };
    const keys = new Set(ofKind.map(({ path }) => String(path[0])));
    return { props: { ...props, ...Object.fromEntries([...keys].map((key) => [key, masked(key)])) }, opts };
  };
}

const isSame = (object: Manifest, kind: string, { namespace, name }: Metadata) =>
  object.kind === kind && object.metadata.name === name && object.metadata.namespace === namespace;

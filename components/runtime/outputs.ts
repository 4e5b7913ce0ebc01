import * as pulumi from "@pulumi/pulumi";
import { internalsOf, unknown } from "./sdk";

/**
 * The value of an input, or undefined while it is unknown. Unlike `apply` it always ends, which a hook needs. The
 * result carries neither dependencies nor secretness.
 */
export async function settle<T>(input: pulumi.Input<T>): Promise<pulumi.Unwrap<T> | undefined> {
  const output = internalsOf(pulumi.output(input));
  return (await output.isKnown) ? output.promise() : undefined;
}

/**
 * An update with `--target` skips the creation of every other resource, and then calls its outputs known and undefined.
 * This makes such an output unknown, as it is in a preview, so that nothing is computed from it.
 */
export const unlessSkipped = <T>(output: pulumi.Output<T>): pulumi.Output<T> =>
  output.apply<T>((value) => value ?? unknown);

/** A value that is known before the resource exists, but makes whatever uses it depend on the resource. */
export const dependingOn = <T>(resource: pulumi.CustomResource, value: T): pulumi.Output<T> =>
  resource.urn.apply(() => value);

/** A promise that stays pending, to stop whatever waits for it without an error of its own. */
export const never = <T>(): Promise<T> => new Promise<T>(() => undefined);

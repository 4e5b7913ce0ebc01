import * as pulumi from "@pulumi/pulumi";

/** The SDK has these on every Output, but leaves them out of its types. */
interface Settleable<T> {
  readonly isKnown: Promise<boolean>;
  promise(): Promise<T>;
}

/**
 * The value of an input, or undefined while it is unknown. Unlike `apply` it always ends, which a hook needs. The
 * result carries neither dependencies nor secretness.
 */
export async function settle<T>(input: pulumi.Input<T>): Promise<pulumi.Unwrap<T> | undefined> {
  const output = pulumi.output(input) as unknown as Settleable<pulumi.Unwrap<T>>;
  return (await output.isKnown) ? output.promise() : undefined;
}

/** A promise that stays pending, to stop whatever waits for it without an error of its own. */
export const never = <T>(): Promise<T> => new Promise<T>(() => undefined);

import * as pulumi from "@pulumi/pulumi";

/** The SDK exports this marker, but leaves it out of its types. */
const { unknown } = pulumi as unknown as { unknown: never };

/**
 * An update with `--target` skips the creation of every other resource, and then calls its outputs known and undefined.
 * This makes such an output unknown, as it is in a preview, so that nothing is computed from it.
 */
export const unlessSkipped = <T>(output: pulumi.Output<T>): pulumi.Output<T> =>
  output.apply<T>((value) => value ?? unknown);

/**
 * What the components need of Pulumi's SDK beyond its types. tests/components/runtime/sdk.test.ts fails if one of
 * these members moves.
 */
import type { Client } from "@grpc/grpc-js";
import * as pulumi from "@pulumi/pulumi";

interface OutputInternals<T> {
  readonly isKnown: Promise<boolean>;
  promise(withUnknowns?: boolean): Promise<T>;
}

export const internalsOf = <T>(output: pulumi.Output<T>) => output as unknown as OutputInternals<T>;

/** An `apply` that returns this gives an unknown Output. */
export const { unknown } = pulumi as unknown as { unknown: never };

/**
 * The value of a provider's setting, or `unknown`. A provider's inputs are also its outputs, though its type does not
 * say so. The promise itself is undefined if the provider's SDK has no such setting.
 */
export function providerSetting<T>(
  provider: pulumi.ProviderResource,
  name: string,
): Promise<T | undefined> | undefined {
  const output = (provider as unknown as Record<string, pulumi.Output<T> | undefined>)[name];
  // In a preview `isKnown` is false even for a setting that was left out. Only the value tells the two apart.
  return output && internalsOf(output).promise(true);
}

/** Whether `pulumi.runtime.setMocks` has replaced the engine. */
export const isMocked = (): boolean => "mocks" in (pulumi.runtime.getMonitor() ?? {});

/** Gives a resource that is never registered the providers that its children should inherit. */
export function shareProviders(from: pulumi.Resource, to: pulumi.Resource): void {
  Object.assign(to, { __providers: (from as unknown as { __providers: unknown }).__providers });
}

/** Ends once the engine knows the hook. */
export const registrationOf = (hook: pulumi.ResourceHook): Promise<void> =>
  (hook as unknown as { __registered: Promise<void> }).__registered;

/** Ends once every resource that has been declared on this connection is registered, and its outputs too. */
export const waitForRpcs = (): Promise<void> =>
  (pulumi.runtime as unknown as { waitForRPCs(): Promise<void> }).waitForRPCs();

/** Where the engine listens for this run's resources. */
export const monitorAddress = (): string => (pulumi.runtime.getMonitor() as unknown as Client).getChannel().getTarget();

import type { ClassArgs } from "./classes";
import type { PlatformInputs, PoolInputs, TenantInputs } from "./generated-inputs";

type Over<Args, Inputs> = Omit<Args, keyof Inputs> & {
  // Picking keeps the documentation of `Inputs`, and `Args` says which keys are required.
  [Key in keyof Pick<Inputs, keyof Inputs & keyof Args>]: Inputs[Key];
} & { [Key in keyof Args as Key extends keyof Inputs ? Key : never]: unknown };

interface Shared {
  /** The management cluster. */
  platform?: PlatformInputs | undefined;
  /**
   * The classes by name, as in a fleet file.
   * @default none
   */
  classes?: Record<string, ClassInputs> | undefined;
  /**
   * The pools by name, merged with those of the class. `false` drops one of those. With none, there is one named md0
   * that has the role `ingress-nginx`.
   * @default {}
   */
  nodeGroups?: Record<string, PoolInputs | false> | undefined;
}

/** A component's arguments, with the types of `Inputs` for the keys that both have. */
export type WithInputs<Args, Inputs> = Over<Args, Omit<Inputs, keyof Shared> & Shared>;

/** The keys of a class, with an Output allowed wherever one can be taken. */
export type ClassInputs = Over<
  ClassArgs,
  Omit<TenantInputs, "nodeGroups"> &
    Pick<Shared, "nodeGroups"> & {
      platform?: Pick<PlatformInputs, keyof NonNullable<ClassArgs["platform"]>> | undefined;
    }
>;

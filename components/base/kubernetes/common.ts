/** Parts that the objects of several API groups share. */

export type Labels = Record<string, string>;

/** A count, or text such as `25%`. Quantities have this type too, since the API server keeps `2` as a number. */
export type IntOrString = number | string;

/** A duration as Go writes it, such as `20m0s`. */
export type Duration = string;

/** A time in the form of RFC 3339. */
export type Time = string;

export interface Condition {
  readonly type: string;
  readonly status: "True" | "False" | "Unknown";
  readonly reason?: string;
  readonly message?: string;
  readonly lastTransitionTime?: Time;
}

export interface Conditions {
  readonly conditions?: readonly Condition[];
}

/** What a template passes on to the objects that are made from it. */
export interface TemplateMetadata {
  readonly labels?: Labels;
  readonly annotations?: Labels;
}

/** The requests or the limits of a container. */
export interface ResourceAmounts {
  readonly cpu?: IntOrString;
  readonly memory?: IntOrString;
  readonly "ephemeral-storage"?: IntOrString;
}

export interface Resources {
  readonly requests?: ResourceAmounts;
  readonly limits?: ResourceAmounts;
}

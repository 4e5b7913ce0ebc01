/** Kubernetes objects as users get them: of any kind, with any field. The types of single kinds stay inside. */
import type { Metadata } from "../base/kubernetes/manifest";
import type { Fleet } from "../model/fleet/load";
import * as typed from "../model/fleet/render";

/** A Kubernetes object as plain data. */
export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: Metadata;
  readonly [field: string]: unknown;
}

/** The objects that a first `up` creates, with placeholders for secrets and for values that exist only at run time. */
export const renderFleet = (fleet: Fleet): Manifest[] => typed.renderFleet(fleet).map((object) => ({ ...object }));

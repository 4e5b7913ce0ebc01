import { loadAll } from "js-yaml";
import { only, render } from "../../../support/fleets";

export const templateOf = (fleet) => only(render(fleet), "TalosConfigTemplate");

/** The documents of the one pool's machine config. */
export const configOf = (fleet) => loadAll(templateOf(fleet).spec.template.spec.data);

export const sysctls = (values) => ({ machine: { sysctls: values } });
export const documentOf = (kind, rest) => ({ apiVersion: "v1alpha1", kind, ...rest });
export const deleted = { $patch: "delete" };

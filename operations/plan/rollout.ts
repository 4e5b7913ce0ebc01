/** Whether a MachineDeployment rolls, and why. Each function reads both versions of Cluster API. */
import { groupOf } from "../../components/base/kubernetes/kind";
import type { Named } from "../../components/base/kubernetes/kinds";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { keys } from "../../components/base/kubernetes/names";
import { type Data, isData } from "../../components/base/values/data";
import { withPrefix } from "../../components/base/values/version";
import { unknown, unknownShown, withoutCredentials } from "../pulumi/events";
import type { FieldChange } from "./model";
import type { Deployment } from "./owners";

type Fields = Readonly<Record<string, string | undefined>>;

type MachineOwner = Manifest<Named<"MachineDeployment" | "MachineSet">>;

type Reference = NonNullable<Named<"Machine">["spec"]>["infrastructureRef"];

export function fieldChanges(before: Fields, after: Fields): FieldChange[] {
  const shown = (value?: string) => value && withoutCredentials(unknownShown(value));
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .sort()
    .filter((field) => before[field] !== after[field])
    .map((field) => ({ field, from: shown(before[field]), to: shown(after[field]) }));
}

/** The map that an annotation holds as JSON. Undefined if it is absent, or someone has put other text there. */
export function annotatedData({ metadata }: Manifest, key: string): Data | undefined {
  try {
    const value: unknown = JSON.parse(metadata.annotations?.[key] ?? "");
    return isData(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Cluster API ignores a reference's API version and namespace. */
function referenceText(reference: Reference | typeof unknown | undefined): string | undefined {
  if (!reference || typeof reference === "string") return reference ?? undefined;
  const { apiVersion = "", apiGroup, kind = "", name } = reference;
  return `${kind}.${apiGroup ?? groupOf({ apiVersion, kind })}/${name}`;
}

/** All that Cluster API compares between a MachineDeployment and a MachineSet. It never reads a template's content. */
function rolloutFields(owner: MachineOwner | undefined): Fields {
  const spec = owner?.spec?.template?.spec;
  const version = spec?.version;
  return {
    version: version && withPrefix(version),
    failureDomain: spec?.failureDomain || undefined,
    "bootstrap.configRef": referenceText(spec?.bootstrap?.configRef),
    "bootstrap.dataSecretName": spec?.bootstrap?.dataSecretName,
    infrastructureRef: referenceText(spec?.infrastructureRef),
  };
}

/** Empty if both make the same Machines. */
export const templateChanges = (before: MachineOwner | undefined, after: MachineOwner | undefined): FieldChange[] =>
  fieldChanges(rolloutFields(before), rolloutFields(after));

function requestedRollout(before: Deployment, after: Deployment): FieldChange[] {
  const time = ({ spec }: Deployment) => spec?.rolloutAfter ?? spec?.rollout?.after;
  return time(after) ? fieldChanges({ rolloutAfter: time(before) }, { rolloutAfter: time(after) }) : [];
}

/** Empty if it does not roll. The spec decides that; the built-from annotation only names the causes as fleet fields. */
export function rollCauses(before: Deployment, after: Deployment): FieldChange[] {
  const changed = templateChanges(before, after);
  const [old, next] = [before, after].map((of) => annotatedData(of, keys.builtFrom) as Fields | undefined);
  const inputs = changed.length > 0 && old && next ? fieldChanges(old, next) : [];
  return [...(inputs.length > 0 ? inputs : changed), ...requestedRollout(before, after)];
}

/** Whether a MachineDeployment rolls, and why. Each function reads both versions of Cluster API. */
import { type Data, dig, digText, isData } from "../../components/base/values/data";
import { groupOf } from "../../components/values/kinds";
import { keys } from "../../components/base/kubernetes/names";
import { withPrefix } from "../../components/base/values/version";
import { withoutCredentials } from "../pulumi/events";
import type { FieldChange } from "./model";

type Fields = Readonly<Record<string, string | undefined>>;

/** What the engine puts in place of a value that a preview cannot know. */
const unknown = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

export function fieldChanges(before: Fields, after: Fields): FieldChange[] {
  const shown = (value?: string) => value && withoutCredentials(value.replaceAll(unknown, "(not known yet)"));
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .sort()
    .filter((field) => before[field] !== after[field])
    .map((field) => ({ field, from: shown(before[field]), to: shown(after[field]) }));
}

/** The map that an annotation holds as JSON. */
export function annotatedData(object: unknown, key: string): Data | undefined {
  try {
    const value: unknown = JSON.parse(digText(object, "metadata", "annotations", key) ?? "");
    return isData(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Cluster API ignores a reference's API version and namespace. */
function referenceText(reference: unknown): string | undefined {
  if (!isData(reference)) return digText(reference);
  const { apiVersion = "", apiGroup, kind = "", name } = reference as Fields;
  return `${kind}.${apiGroup ?? groupOf({ apiVersion, kind })}/${name}`;
}

/** All that Cluster API compares between a MachineDeployment and a MachineSet. It never reads a template's content. */
function rolloutFields(owner: unknown): Fields {
  const spec = dig(owner, "spec", "template", "spec");
  const version = digText(spec, "version");
  return {
    version: version && withPrefix(version),
    failureDomain: digText(spec, "failureDomain") || undefined,
    "bootstrap.configRef": referenceText(dig(spec, "bootstrap", "configRef")),
    "bootstrap.dataSecretName": digText(spec, "bootstrap", "dataSecretName"),
    infrastructureRef: referenceText(dig(spec, "infrastructureRef")),
  };
}

/** Each may be a MachineDeployment or a MachineSet. */
export const templateChanges = (before: unknown, after: unknown): FieldChange[] =>
  fieldChanges(rolloutFields(before), rolloutFields(after));

function requestedRollout(before: unknown, after: unknown): FieldChange[] {
  const time = (of: unknown) => digText(of, "spec", "rolloutAfter") ?? digText(of, "spec", "rollout", "after");
  return time(after) ? fieldChanges({ rolloutAfter: time(before) }, { rolloutAfter: time(after) }) : [];
}

/** Empty if it does not roll. The annotation only puts a roll in users' terms, and never decides on one. */
export function rollCauses(before: unknown, after: unknown): FieldChange[] {
  const changed = templateChanges(before, after);
  const [old, next] = [before, after].map((of) => annotatedData(of, keys.builtFrom) as Fields | undefined);
  const inputs = changed.length > 0 && old && next ? fieldChanges(old, next) : [];
  return [...(inputs.length > 0 ? inputs : changed), ...requestedRollout(before, after)];
}

/** The schema of the Pulumi package, from which Pulumi generates each language's SDK. */
import { sharedArguments } from "./arguments";
import { offers } from "./components";
import { packageName, tokenOf, Types } from "./types";

export function packageSchema(version: string) {
  const types = new Types();
  const shared = sharedArguments(types);
  const resources = Object.entries(offers).map(([name, offer]) => {
    const keys = types.fieldsOf(offer.keys, { kind: offer.kind ?? "tenant", path: [], name });
    const properties = offer.outputs(shared, types);
    const resource = {
      isComponent: true,
      description: offer.description,
      inputProperties: { ...keys.properties, ...offer.inputs(shared, types) },
      requiredInputs: [...keys.required, ...(offer.required ?? [])],
      properties,
      required: Object.keys(properties),
    };
    return [tokenOf(name), resource] as const;
  });
  const versioned = { respectSchemaVersion: true };
  return {
    name: packageName,
    version,
    description: "Tenant Kubernetes clusters with Kamaji control planes and Talos workers",
    license: "Apache-2.0",
    resources: Object.fromEntries(resources),
    types: types.objects,
    language: {
      csharp: versioned,
      go: versioned,
      nodejs: versioned,
      python: { ...versioned, inputTypes: "classes-and-dicts", pyproject: { enabled: true } },
    },
  };
}

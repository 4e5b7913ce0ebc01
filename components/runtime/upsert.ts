/**
 * From 4.29 the Kubernetes provider creates an object with a plain POST, under a field manager of its own, unless it has
 * `upsertExistingObjects`. No annotation or resource option changes that, so the components can only say so.
 */
import { getVersion } from "@pulumi/kubernetes/utilities";
import * as pulumi from "@pulumi/pulumi";
import { minorsAhead } from "../base/values/version";
import { warn } from "./mocks";
import { perRun } from "./per-run";
import { providerSetting } from "./sdk";

const setting = "upsertExistingObjects";
const checked = perRun(() => new Set<pulumi.ProviderResource | undefined>());

/** Whether the provider is known to create without an upsert. */
async function lacksUpsert(provider: pulumi.ProviderResource | undefined): Promise<boolean> {
  const fromEnvironment = process.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS;
  if (!provider) {
    const hasSetting = minorsAhead(getVersion(), "4.29") >= 0;
    return hasSetting && (new pulumi.Config("kubernetes").get(setting) ?? fromEnvironment) !== "true";
  }
  const given = providerSetting<string | boolean>(provider, setting);
  // An SDK before 4.29 has no such setting.
  if (!given) return false;
  const value = await given;
  return !pulumi.isUnknown(value) && String(value ?? fromEnvironment) !== "true";
}

/** Warns once for each provider. */
export function warnUnlessUpserting(provider: pulumi.ProviderResource | undefined, component: pulumi.Resource): void {
  if (checked().has(provider)) return;
  checked().add(provider);
  const [subject, remedy] = provider
    ? [`The Kubernetes provider ${pulumi.resourceName(provider)}`, `Give it ${setting}: true.`]
    : ["The default Kubernetes provider", `Run: pulumi config set kubernetes:${setting} true`];
  const message =
    `${subject} does not set ${setting}, so it fails on any object that exists already: one that a killed run left, ` +
    `or one of a tenant that is taken over. ${remedy}`;
  // A provider that fails to register is reported by the engine.
  void lacksUpsert(provider).then(
    (lacks) => (lacks ? warn(message, component) : undefined),
    () => undefined,
  );
}

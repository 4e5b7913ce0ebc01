/** Serves the components to the engine, for programs in any language. */
// Only with the whole of this SDK loaded does a program's Kubernetes provider arrive with its name and its settings.
import "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Refusal } from "../runtime/arguments";
import { offers } from "./components";
import { componentArguments } from "./inputs";
import { Run } from "./run";
import { packageSchema } from "./schema";
import { packageName, tokenOf } from "./types";

async function construct(
  name: string,
  type: string,
  inputs: pulumi.Inputs,
  given: pulumi.ComponentResourceOptions,
): Promise<pulumi.provider.ConstructResult> {
  const [title, offer] = Object.entries(offers).find(([known]) => tokenOf(known) === type) ?? [];
  if (!offer) throw new Refusal(`${type} is not in this version of the package. Run pulumi package add again.`);
  const run = Run.current();
  const [args, options] = await Promise.all([componentArguments(`${title} ${name}`, inputs), run.options(given)]);
  const made = await run.construct(() => new offer.Component(name, args as never, options));
  return { urn: made.urn, state: offer.state(made, args) };
}

/** @param args The plugin's command line, which has the engine's address. */
export function serve(version: string, args: string[]): Promise<void> {
  pulumi.runtime.registerResourceModule(packageName, "index", {
    version,
    construct: (_name, _type, urn) => Run.current().component(urn),
  });
  const getSchema = () => Promise.resolve().then(() => JSON.stringify(packageSchema(version)));
  return pulumi.provider.main({ version, getSchema, construct }, args);
}

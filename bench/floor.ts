/**
 * The floor: a Pulumi program that registers the objects of `objects.json` as they are. Each waits for its namespace and
 * nothing else. It has no components, secrets, stamps, hooks or checks, and awaits no object's readiness.
 */
import { readFileSync } from "node:fs";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Manifest } from "../components/base/kubernetes/manifest";

const config = new pulumi.Config();
const provider = new k8s.Provider("management", {
  context: config.get("context"),
  kubeconfig: config.get("kubeconfig"),
});
const namespaces = new Map<string | undefined, pulumi.Resource>();

for (const object of JSON.parse(readFileSync("objects.json", "utf8")) as Manifest[]) {
  const { kind, metadata } = object;
  const annotations = { ...metadata.annotations, "pulumi.com/skipAwait": "true" };
  const args = { ...object, metadata: { ...metadata, annotations } };
  const name = `${metadata.namespace}/${metadata.name}`;
  // Cozystack rewrites this label. It is spelt out, since the floor loads none of the library.
  const ignoreChanges = kind === "HelmRelease" ? ['metadata.labels["sharding.fluxcd.io/key"]'] : undefined;
  const opts = { provider, ignoreChanges, dependsOn: namespaces.get(metadata.namespace) };
  const Resource = object.apiVersion === "v1" ? k8s.core.v1[kind as "Secret"] : k8s.apiextensions.CustomResource;
  const resource = new Resource(name, args as never, opts);
  if (kind === "Namespace") namespaces.set(metadata.name, resource);
}

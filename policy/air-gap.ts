/** Finds the public hosts that an object would make something reach. */
import { withoutTrailingSlash } from "../components/base/checks/url";
import type { TypeMeta } from "../components/base/kubernetes/kind";
import { keys } from "../components/base/kubernetes/names";
import { isData } from "../components/base/values/data";
import { hostsInText } from "../components/model/platform/hosts-in-text";
import { timeServersOf } from "../components/model/pool/config-facts";
import { controlPlaneFields, controlPlaneKinds } from "./objects/control-plane";
import { parseDocuments } from "./objects/documents";
import { Field } from "./objects/field";
import { bareHost, isPublic } from "./objects/hosts";
import { parseImage } from "./objects/images";
import { type ConfigSource, configSources } from "./objects/machine-config";
import { anyVersion, fromManifest, type KubeObject } from "./objects/object";

export interface HostUse {
  readonly host: string;
  /** The field that names the host, or whose default does. */
  readonly place: string;
}

/** Where Kamaji takes its images from, and Talos the image that holds each pod's namespaces. */
const kubernetesRegistry = "registry.k8s.io";

const imageKey = /^image$|[a-z]Image$|_IMAGE$/;
const registryKey = /^(image)?(registry|repository)$|[a-z](Registry|Repository)$/i;
/** Other unknown values, such as addresses and tokens, are judged when the update knows them. */
const mustBeKnown = [imageKey, registryKey, /url$|^(spec|values|(init)?containers)$/i];

/**
 * Annotations that are skipped, because they repeat what other fields say and also name the registries that are
 * mirrored.
 */
const records = new Set<unknown>([
  keys.builtFrom,
  keys.configFacts,
  "kubectl.kubernetes.io/last-applied-configuration",
]);

/** The host that a text has by the name of its field. An image that names none is on Docker Hub. */
function hostByKey(text: string, key: string, parent: Field): string | undefined {
  if (imageKey.test(key)) return parent.atPath(["repository"]).raw ? undefined : parseImage(text)?.host;
  const host = registryKey.test(key) ? parseImage(`${withoutTrailingSlash(text)}/name`)?.host : undefined;
  const isImage = key === "repository" && imageKey.test(String(parent.path.at(-1)));
  return host && (isImage || text.startsWith(host)) ? host : undefined;
}

/** The hosts in the values under a field. Keys are never hosts, which covers labels, annotations and mirrors' names. */
function* hostsUnder(root: Field, skip: (leaf: Field) => boolean = () => false): Generator<HostUse> {
  for (const leaf of root.leaves()) {
    const key = String(leaf.path.at(-1));
    if (records.has(key) || skip(leaf)) continue;
    const text = mustBeKnown.some((pattern) => pattern.test(key)) ? leaf.value() : leaf.raw;
    const parent = root.atPath(leaf.path.slice(root.path.length, -1));
    // Charts split an image over `registry`, `repository` and `image`, and only the first of them has the host.
    if (typeof text !== "string" || (/^(repository|image)$/.test(key) && parent.atPath(["registry"]).raw)) continue;

    const embedded = /^[[{]|\n/.test(text) ? parseDocuments(text)?.flat().filter(isData) : undefined;
    const inside = [...hostsUnder(new Field(embedded))].map(({ host }) => host);
    for (const host of [...hostsInText(text), ...inside, hostByKey(text, key, parent)]) {
      if (host) yield { host, place: leaf.place };
    }
  }
}

function* controlPlaneDefaults(controlPlane: KubeObject): Generator<HostUse> {
  const { registry, addons } = controlPlaneFields(controlPlane);
  const [konnectivity, coreDNS, kubeProxy] = [addons.at("konnectivity"), addons.at("coreDNS"), addons.at("kubeProxy")];
  const fields = [
    registry,
    ...(konnectivity.isSet ? [konnectivity.at("server", "image"), konnectivity.at("agent", "image")] : []),
    ...[coreDNS, kubeProxy].filter((addon) => addon.isSet).map((addon) => addon.at("imageRepository")),
  ];
  for (const field of fields) {
    if (field.text() || controlPlane.leavesAlone(field)) continue;
    yield { host: kubernetesRegistry, place: `the default of ${field.place}` };
  }
}

/** A worker never asks a registry whose mirror has `skipFallback`, so an image there is no use of that host. */
function* machineConfigHosts({ field, facts, documents, whole }: ConfigSource): Generator<HostUse> {
  const redirected = (host: string) => facts.skipFallback.includes(Object.hasOwn(facts.mirrors, host) ? host : "*");
  const images = [facts.kubeletImage, facts.installerImage];
  const pulled = [
    ...images.flatMap((image) => (image && parseImage(image)?.host) || []),
    ...(whole && !facts.kubeletImage ? ["ghcr.io"] : []),
  ];
  const others = hostsUnder(new Field(documents ?? Object.values(facts.mirrors)), ({ raw }) =>
    images.some((image) => image === raw),
  );
  const named = [...[...others].map(({ host }) => host), ...(facts.otherHosts ?? [])];
  for (const host of [...pulled.filter((host) => !redirected(host)), ...named]) {
    yield { host, place: field.place };
  }
  for (const host of documents ? timeServersOf(documents, whole) : (facts.timeServers ?? [])) {
    yield { host, place: "machine.time.servers, or its default" };
  }
  if (whole && !redirected(kubernetesRegistry)) {
    yield { host: kubernetesRegistry, place: "the pause image, for which no mirror has skipFallback" };
  }
}

function* hostsOf(object: KubeObject): Generator<HostUse> {
  const sources = object.is(anyVersion.TalosConfigTemplate) ? configSources(object) : [];
  for (const source of sources) yield* machineConfigHosts(source);
  const inSource = ({ path }: Field) => sources.some(({ field }) => field.path.every((key, i) => path[i] === key));
  yield* hostsUnder(object, (leaf) => inSource(leaf) || leaf.path[0] === "status");

  if (controlPlaneKinds.some((kind) => object.is(kind))) yield* controlPlaneDefaults(object);
  if (!object.is(anyVersion.Secret)) return;
  for (const { raw, path } of object.at("data").leaves()) {
    if (typeof raw === "string")
      yield* hostsUnder(new Field(Buffer.from(raw, "base64").toString(), object.owner, path));
  }
}

/** The same as `publicHosts`, for an object that may have unknown parts. */
export function publicHostsOf(object: KubeObject, allowedHosts: readonly string[]): HostUse[] {
  const uses = [...hostsOf(object)]
    .map((use) => ({ ...use, host: bareHost(use.host) }))
    .filter(({ host }) => isPublic(host, allowedHosts));
  return [...new Map(uses.map((use) => [`${use.host} ${use.place}`, use])).values()];
}

/**
 * The public hosts in a manifest's URLs and images, and in the defaults of the image fields that it leaves out.
 * @param allowedHosts Hosts that do not count, each perhaps starting with `*.`. Private names and addresses never do.
 */
export const publicHosts = (manifest: TypeMeta, allowedHosts: readonly string[] = []): HostUse[] =>
  publicHostsOf(fromManifest(manifest), allowedHosts);

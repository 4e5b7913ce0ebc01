/** Where each image, chart and disk image is found when nothing public can be reached. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { show } from "../../base/checks/problems";
import { withoutTrailingSlash } from "../../base/checks/url";
import { isAddress } from "../../base/values/network";
import type { Mirrors } from "./registries";
import { withApiPath } from "./registry-spellings";
import type { TimeSection } from "./talos-config";

/**
 * The registries that the addons' charts and the pause image come from. The list is hashed into every air-gapped
 * worker's config, so it is the same whichever addons are on, and it never changes.
 */
export const mirroredRegistries: readonly string[] = [
  "cr.fluentbit.io",
  "docker.io",
  "gcr.io",
  "ghcr.io",
  "mirror.gcr.io",
  "nvcr.io",
  "quay.io",
  "registry.k8s.io",
];

/** As a container runtime reads a reference: the first part is a host only if it looks like one. */
const isHost = (part: string) => /[.:]/.test(part) || part === "localhost";

const registry: field.TextRule = (value) => {
  const host = value.split("/")[0]!;
  return (
    field.repository(value) ??
    (isHost(host)
      ? undefined
      : `${show(host)} would be read as a name on Docker Hub. Give a host with a dot or a port.`)
  );
};

export const timeServer: field.TextRule = (value) => (isAddress(value) ? undefined : field.dnsName(value));

export const airGapSchema = z.strictObject({
  registry: field
    .text(registry)
    .describe("An HTTPS registry, with an optional path. It holds `<origin host>/<path>` and `charts/<name>`."),
  imageFactoryURL: field
    .text(field.httpUrl)
    .describe("An Image Factory, or a file server with its layout, that holds the disk images."),
  timeServers: z
    .array(field.text(timeServer))
    .default([])
    .describe("NTP servers for the workers. With none, workers do not synchronise and keep their VM's clock."),
});

export type AirGap = z.output<typeof airGapSchema>;

const registryOf = (airGap: AirGap) => withoutTrailingSlash(airGap.registry);

const serversOf = (airGap: AirGap) => [
  airGap.registry.split("/")[0]!.toLowerCase(),
  new URL(airGap.imageFactoryURL).host,
];

/** The hosts that `platform.airGap` names. They count as private even if their names look public. */
export const airGapHosts = (airGap: AirGap): string[] => [
  ...serversOf(airGap),
  ...airGap.timeServers.map((server) => (server.includes(":") ? `[${server.toLowerCase()}]` : server)),
];

/** Whatever is already on one of the gap's servers stays where it is. */
export const isBehindGap = (airGap: AirGap, host: string): boolean => serversOf(airGap).includes(host.toLowerCase());

/** The reference with its registry spelt out: `busybox` is `docker.io/library/busybox`. */
export function qualifyImage(image: string): string {
  const [first, ...rest] = image.split("/");
  const path = rest.length > 0 && isHost(first!) ? image : `docker.io/${image}`;
  return path.replace(/^docker\.io\/(?!.*\/)/, "docker.io/library/");
}

/** Where the images of one registry are kept. A path can hold neither a colon nor a capital. */
export function redirectRegistry(airGap: AirGap | undefined, host: string): string {
  if (!airGap || isBehindGap(airGap, host)) return host;
  return `${registryOf(airGap)}/${host.toLowerCase().replace(":", "-")}`;
}

/** Takes an image or a repository, and keeps its tag and digest. */
export function redirectImage(airGap: AirGap | undefined, image: string): string {
  if (!airGap) return image;
  const [host, ...path] = qualifyImage(image).split("/");
  return [redirectRegistry(airGap, host!), ...path].join("/");
}

export function redirectFactory(airGap: AirGap | undefined, url: string): string {
  return !airGap || isBehindGap(airGap, new URL(url).host) ? url : airGap.imageFactoryURL;
}

export function redirectChartRepository(airGap: AirGap | undefined, url: string): string {
  return !airGap || isBehindGap(airGap, new URL(url).host) ? url : `oci://${registryOf(airGap)}/charts`;
}

/**
 * Sends a worker's pulls from the public registries to the air gap's, which catches the images that only a chart names.
 * The pool's own mirrors are tried next, and the public registry never.
 */
export function withAirGapMirrors(airGap: AirGap | undefined, own: Mirrors): Mirrors {
  if (!airGap) return own;
  const redirected = mirroredRegistries.map((host): [string, Mirrors[string]] => {
    const first = `https://${`${registryOf(airGap)}/${host}`.replace("/", "/v2/")}`;
    const next = own[host] ?? own["*"];
    // `overridePath` applies to every endpoint of a mirror, so the /v2 that Talos would have added is written out.
    const others = (next?.endpoints ?? []).map((url) => (next?.overridePath ? url : withApiPath(url)));
    return [host, { endpoints: [...new Set([first, ...others])], overridePath: true, skipFallback: true }];
  });
  return { ...own, ...Object.fromEntries(redirected) };
}

/** `machine.time`. By default Talos starts no kubelet until a public NTP server has answered. */
export const timeSection = ({ timeServers }: AirGap): TimeSection =>
  timeServers.length > 0 ? { servers: timeServers } : { disabled: true };

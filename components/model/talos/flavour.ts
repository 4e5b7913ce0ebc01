/** A flavour is one build of Talos. Goldens, boot disks and installers are all named after it. */
import { versionZero } from "../../base/checks/cautions";
import { cautioned, matching, type TextRule } from "../../base/checks/fields";
import { withoutTrailingSlash } from "../../base/checks/url";

export const architectures = ["amd64", "arm64"] as const;

export interface Flavour {
  readonly schematicID: string;
  readonly version: string;
  readonly arch: (typeof architectures)[number];
}

/** The one definition that the catalog and the pools share. It is hashed into templates, so it never changes. */
export const defaultFlavour: Flavour = {
  schematicID: "ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515",
  version: "v1.13.6",
  arch: "amd64",
};
export const defaultFactoryUrl = "https://factory.talos.dev";
export const defaultInstallerRepository = "factory.talos.dev/installer";

export const schematicIdProblem: TextRule = matching(
  /^[0-9a-f]{64}$/,
  "a schematic ID. Give the 64 lower-case hex digits that the Image Factory returned",
);

export const talosVersionProblem: TextRule = cautioned(
  matching(
    /^v\d{1,4}\.\d{1,4}\.\d{1,4}(-[0-9a-z]{1,20}([.-][0-9a-z]{1,20}){0,3})?$/,
    "a Talos version. Write all three numbers after a v, like v1.13.6 or v1.14.0-rc.1",
  ),
  versionZero,
);

/** The openstack build reads the config drive that the KubeVirt provider attaches. The nocloud build ignores it. */
export function diskImageUrl(factory: string, { schematicID, version, arch }: Flavour): string {
  return `${withoutTrailingSlash(factory)}/image/${schematicID}/${version}/openstack-${arch}.raw.xz`;
}

export function installerImage(repository: string, { schematicID, version }: Flavour): string {
  return `${withoutTrailingSlash(repository)}/${schematicID}:${version}`;
}

export function goldenName({ schematicID, version, arch }: Flavour, revision = 1): string {
  return `talos-worker-${schematicID}-${version}${arch === "amd64" ? "" : `-${arch}`}${revision > 1 ? `-r${revision}` : ""}`;
}

/** The inverse of `goldenName`. The parts are as found, and may be malformed. */
export function parseGoldenName(name: string): (Flavour & { readonly revision: number }) | undefined {
  const match = /^talos-worker-([^-]+)-(.+?)(-arm64)?(?:-r(\d+))?$/s.exec(name);
  if (!match) return undefined;
  const [, schematicID, version, arm, revision] = match;
  return {
    schematicID: schematicID!,
    version: version!,
    arch: arm ? "arm64" : "amd64",
    revision: Number(revision ?? 1),
  };
}

/** The inverse of `diskImageUrl`. The parts are as found, and may be malformed. */
export function parseDiskImageUrl(url: string): Flavour | undefined {
  const match = /\/image\/([^/]+)\/([^/]+)\/[a-z]+-(amd64|arm64)\.[^/]+$/.exec(url);
  return match ? { schematicID: match[1]!, version: match[2]!, arch: match[3] as Flavour["arch"] } : undefined;
}

import assert from "node:assert/strict";
import { join } from "node:path";
import { compile, errorsIn, typesFolder } from "./support/compiler";

const preamble = `
  import type { Container } from "kubernetes-types/core/v1";
  import type { Discovered } from "./discovery";
  import { type Exact, exactly } from "./exact";
  import { defineKind, type Kind, type TypeMeta } from "./kind";
  import { clusterApiKinds, kinds, knownKinds, type Named } from "./kinds";
  import { isKind, type LiveObject, type MergePatch, type Reader } from "./live-object";
  import { type Manifest, manifest } from "./manifest";
  const { v1beta1, v1beta2 } = clusterApiKinds;
  const at = { name: "a" };
  const reference = { apiGroup: "g", kind: "K", name: "n" };
  const pool = { clusterName: "a", selector: {} };
  const machine = { clusterName: "a", bootstrap: {}, infrastructureRef: reference };
  declare const flag: boolean;
  declare const live: Reader;
  declare const found: LiveObject;
  declare function patch<Target extends TypeMeta, Given>(target: Target, changes: MergePatch<Given, Target>): void;
`;

/** Each has one place written as «right|wrong». The error must quote what is wrong, or match the pattern after it. */
const snippets = {
  "a field of a literal": `manifest(v1beta2.Cluster, at, { spec: { «infrastructureRef|infrastuctureRef»: reference } })`,
  "a field from a function": [
    `const spec = () => ({ ...machine, «version|verison»: "v1" });
     manifest(v1beta2.MachineDeployment, at, { spec: { ...pool, template: { spec: spec() } } })`,
    /spec\.template\.spec\.verison/,
  ],
  "a field in a conditional spread": `manifest(kinds.HelmRepository, at, { spec: { url: "u", ...(flag && { «interval|intreval»: "1h" }) } })`,
  "a field in one arm of a choice": `const spec = flag ? { url: "u" } : { url: "u", «interval|intreval»: "1h" };
    manifest(kinds.HelmRepository, at, { spec })`,
  "a field in a mapped list of a core kind": `const containers = ["a"].map((name) => ({ name, ports: [{ containerPort: 1, «protocol|protcol»: "TCP" }] }));
    manifest(kinds.Deployment, at, { spec: { selector: {}, template: { spec: { containers } } } })`,
  "a field of a part with a declared type": `const more = { «image|imgae»: "i" }; exactly<Container>()({ name: "a", ...more })`,
  "a field passed through a function's parameter": `const issuer = <Given>(spec: Exact<Given, Named<"Issuer">["spec"]>) => spec;
    const spec = { selfSigned: {}, «ca|cA»: { secretName: "s" } }; issuer(spec)`,
  "a field of the other API version": [
    `manifest(«v1beta2|v1beta1».MachineDeployment, at, { spec: { ...pool, rollout: {}, template: { spec: machine } } })`,
    /rollout|apiGroup/,
  ],
  "a field of a kind whose version is chosen at run time": `const reference2 = flag ? reference : { apiVersion: "g/v1", kind: "K", name: "n" };
    const drain = flag ? { nodeDrainTimeout: "1s" } : { deletion: { «nodeDrainTimeoutSeconds|nodeDrainSeconds»: 1 } };
    manifest(knownKinds.Machine, at, { spec: { ...machine, infrastructureRef: reference2, ...drain } })`,
  "a field of one of two kinds": `const all: Manifest[] = [manifest(flag ? kinds.Role : kinds.ClusterRole, at, { «rules|rulse»: [] })]`,
  "a required field that is missing": [
    `manifest(kinds.HelmRepository, at, { spec: { «url|interval»: "u" } })`,
    /'url'/,
  ],
  "a value outside an enum": `manifest(kinds.HelmRepository, at, { spec: { url: "u", type: "«oci|oic»" } })`,
  "a status in a manifest": `manifest(kinds.Issuer, at, { «spec|status»: {} })`,
  "untyped data": [
    `declare const spec: «{ url: string }|{ url: string } & Record<string, unknown>»; manifest(kinds.HelmRepository, at, { spec })`,
    /has no such field/,
  ],
  "a field that is read": `live.get(v1beta1.MachineDeployment, at).then((it) => it?.spec?.«paused|pasued»)`,
  "a status field of a core kind": `live.list(kinds.Service).then(([it]) => it?.status?.«loadBalancer|loadBalancers»)`,
  "a field that is read at any version": `live.list(knownKinds.MachineDeployment).then(([it]) =>
    it?.spec?.rollout?.strategy ?? it?.spec?.strategy ?? it?.status?.«upToDateReplicas|uptodateReplicas»)`,
  "a field of a narrowed object": `isKind(found, kinds.HelmRelease) && found.metadata.uid && found.spec?.«suspend|suspended»`,
  "a field of a patch": `const spec = { timeout: null, «suspend|suspended»: true }; patch(kinds.HelmRelease, { spec })`,
  "a field of a patch of any object": `patch(found, { metadata: { annotations: { a: null }, «finalizers|finalisers»: null } })`,
  "a field of a kind that could be any": [
    `declare const kind: Kind; const read: Promise<LiveObject[]> = live.list(kind);
    const made: Manifest = manifest(kind, at«|, { spec: {} }»)`,
    /'spec'/,
  ],
  "a field of discovery": `declare const answer: Discovered<"/apis">; answer.groups[0]?.«preferredVersion|preferedVersion»`,
  "the name of a kind": `live.list(knownKinds.«MachineHealthCheck|MachineHelthCheck»)`,
  "a kind that is compared": `found.kind === "«MachineHealthCheck|MachineHelthCheck»"`,
  "a kind that is defined": `defineKind<Named<"Secret">>("v1", "«Secret|Secert»")`,
  "a kind written as a literal": [`live.list(«kinds.Secret|{ apiVersion: "v2", kind: "Secret" }»)`, /objectType/],
  "a kind made from another": [`live.list(«kinds.Secret|{ ...kinds.Secret, kind: "Service" }»)`, /objectType/],
  "another kind than the one asked for": [
    `const kind: Kind<Named<"Machine">> = v1beta1.«Machine|MachineSet»`,
    /MachineSet/,
  ],
};

describe("the compiler accepts the right spelling, and refuses the wrong one, of", () => {
  const choice = /«(.*?)\|(.*?)»/;
  const cases = Object.entries(snippets).map(([title, snippet], index) => {
    const [code, pattern = new RegExp(choice.exec(code)[2])] = [snippet].flat();
    const [right, wrong] = ["$1", "$2"].map((part, side) => ({
      path: join(typesFolder, `snippet-${index}-${side}.ts`),
      text: preamble + code.replace(choice, part),
    }));
    return { title, right, wrong, pattern };
  });

  let program;
  before(() => {
    const files = cases.flatMap(({ right, wrong }) => [right, wrong]);
    const texts = Object.fromEntries(files.map(({ path, text }) => [path, text]));
    program = compile(Object.keys(texts), texts);
  });

  for (const { title, right, wrong, pattern } of cases) {
    it(title, () => {
      assert.deepEqual(errorsIn(program, right.path), []);
      assert.match(errorsIn(program, wrong.path).join("\n"), pattern);
    });
  }
});

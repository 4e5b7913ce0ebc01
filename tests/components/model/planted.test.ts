/** Plants changes in copies of the real source, which exist only in memory, and asks the compiler about them. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../../support/shared-data";
import { compile, errorsIn } from "../base/kubernetes/support/compiler";

const inProject = (path) => join(projectRoot, path);
const inModel = (path) => `components/model/${path}`;
const textOf = (path) => readFileSync(inProject(path), "utf8");

function edited(path, from, to) {
  const text = textOf(path);
  assert.ok(text.includes(from), `${path} no longer has ${from}`);
  return text.replace(from, to);
}

/** A file, a word in it, and its misspelling. */
const misspellings = [
  [inModel("pool/deployment.ts"), "infrastructureRef:", "infrastuctureRef:"],
  [inModel("platform/cluster-api.ts"), "nodeDrainTimeout:", "nodeDrainTimeOut:"],
  [inModel("platform/cluster-api.ts"), "nodeStartupTimeoutSeconds:", "nodeStartupTimeout:"],
  [inModel("pool/node-config.ts"), "nodeLabels:", "nodeLables:"],
  [inModel("pool/templates.ts"), "generateType:", "generatorType:"],
  [inModel("substrate/kubevirt/machine.ts"), "evictionStrategy:", "evictionStratgy:"],
  [inModel("substrate/proxmox/machine.ts"), "numSockets:", "numSocket:"],
  [inModel("control-plane/signer.ts"), "securityContext:", "securityContexts:"],
  ["policy/rules/invariants/no-replicas.ts", '"replicas"', '"replica"'],
  ["policy/rules/invariants/no-replicas.ts", "MachineDeployment]", "MachineDeploymnet]"],
  ["policy/rules/production/pool-can-heal.ts", '"triggerIf"', '"triggerIff"'],
  ["policy/rules/production/tls-verified.ts", '"initContainers"', '"initContainer"'],
  ["policy/objects/control-plane.ts", '"extraVolumes"', '"extraVolume"'],
];

const metalKinds = ["MetalCluster", "MetalMachineTemplate", "MetalMachine"];

const metalTypes = `
  interface Of<Name, Spec> { readonly apiVersion: "metal.test/v1"; readonly kind: Name; readonly spec?: Spec }
  export type MetalCluster = Of<"MetalCluster", { readonly site?: string }>;
  export type MetalMachine = Of<"MetalMachine", { readonly rack?: string }>;
  export type MetalMachineTemplate = Of<"MetalMachineTemplate", { readonly template: { readonly spec: { readonly rack?: string } } }>;
`;

/** What live code and policies would overlook in silence if a substrate could leave it out. */
const facts = {
  clusterKind: "kinds.MetalCluster",
  machineTemplateKind: "kinds.MetalMachineTemplate",
  machineKind: "kinds.MetalMachine",
  providerImage: '"metal-provider"',
  disks: "undefined",
  insecureTls: "undefined",
  pinsEndpoint: "false",
};

const metal = (stated) => `
  import { kinds } from "../../../base/kubernetes/kinds";
  import { manifest } from "../../../base/kubernetes/manifest";
  import { resolveTalos } from "../../talos/resolve";
  import type { Substrate } from "../substrate";
  export const metal: Substrate = {
    ${Object.entries(stated).map(([key, value]) => `${key}: ${value}`)},
    title: "Metal",
    serviceType: "LoadBalancer",
    workersArePods: false,
    apiAddress: (service) => service.spec?.clusterIP,
    infrastructureCluster: ({ name }) => manifest(kinds.MetalCluster, { name }, { spec: { site: "a" } }),
    stamp: () => ({ clone: false }),
    resolveMachine: ({ settings, cluster }) =>
      ({ size: {}, extraDisks: [], gpus: [], mayHaveOtherGpus: false, flavour: resolveTalos(settings, cluster).flavour, spec: { rack: "a" }, builtFrom: {} }),
    controllers: () => [],
    storage: () => undefined,
  };
`;

describe("the compiler, given planted source,", () => {
  const [index, names] = [inModel("substrate/index.ts"), inModel("substrate/schema.ts")];
  const registry = "components/base/kubernetes/kinds.ts";
  const inMetal = (name) => inModel(`substrate/metal/${name}.ts`);
  const copyOf = (path, suffix) => path.replace(/\.ts$/, `-${suffix}.ts`);
  const users = ["pool/templates.ts", "pool/deployment.ts", "control-plane/manifests.ts", "tenant/change-rules.ts"];

  let program;
  const errors = (path) => errorsIn(program, inProject(path)).join("\n");

  before(() => {
    const entries = metalKinds.map((kind) => `${kind}: defineKind<metal.${kind}>("metal.test/v1", "${kind}"),`);
    const withMetal = edited(index, "proxmox };", "proxmox, metal };");
    const texts = {
      "components/base/kubernetes/groups/metal.ts": metalTypes,
      [registry]: `import type * as metal from "./groups/metal";
        ${edited(registry, "export const kinds = {", `export const kinds = {${entries.join("")}`)}`,
      [names]: edited(names, '"proxmox"]', '"proxmox", "metal"]'),
      [index]: `import { metal } from "./metal"; ${withMetal}`,
      [inMetal("index")]: metal(facts),
      [copyOf(index, "unlisted")]: textOf(index),
      [copyOf(index, "unnamed")]: edited(index, "proxmox };", "proxmox, other: proxmox };"),
      [inMetal("unknown-kind")]: metal({ ...facts, machineKind: '{ apiVersion: "a/v1", kind: "OtherMachine" }' }),
      [inMetal("wrong-kind")]: metal({ ...facts, machineKind: "kinds.MetalMachineTemplate" }),
    };
    for (const fact of Object.keys(facts)) {
      const { [fact]: _, ...rest } = facts;
      texts[inMetal(`without-${fact}`)] = metal(rest);
    }
    misspellings.forEach(([path, right, wrong], i) => (texts[copyOf(path, i)] = edited(path, right, wrong)));
    const roots = [...Object.keys(texts), ...users.map(inModel), ...misspellings.map(([path]) => path)];
    const byPath = Object.fromEntries(Object.entries(texts).map(([path, text]) => [inProject(path), text]));
    program = compile(roots.map(inProject), byPath);
  });

  it("accepts a third substrate that has its folder, its kinds and its name", () => {
    for (const path of [inMetal("index"), index, names, registry, ...users.map(inModel)]) {
      assert.equal(errors(path), "", path);
    }
  });

  it("refuses a name without a substrate, and a substrate without a name", () => {
    assert.match(errors(copyOf(index, "unlisted")), /'metal' is missing/);
    assert.match(errors(copyOf(index, "unnamed")), /'other' does not exist/);
  });

  it("refuses a substrate whose kind is not known, or is in the wrong place", () => {
    assert.match(errors(inMetal("unknown-kind")), /OtherMachine/);
    assert.match(errors(inMetal("wrong-kind")), /MetalMachineTemplate/);
  });

  it("refuses a substrate that leaves out a fact", () => {
    for (const fact of Object.keys(facts)) {
      assert.match(errors(inMetal(`without-${fact}`)), new RegExp(`'${fact}' is missing`));
    }
  });

  misspellings.forEach(([path, , wrong], i) => {
    const word = /\w+/.exec(wrong)[0];
    it(`refuses ${word} in ${path}`, () => {
      assert.equal(errors(path), "");
      assert.match(errors(copyOf(path, i)), new RegExp(`\\b${word}\\b`));
    });
  });
});

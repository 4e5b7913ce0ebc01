/** For a minor that conda-forge lacks: what has changed in Kubernetes's source since a build that could be asked. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { goModule } from "../tools/go-module";
import type { FlagKind, Gate, Survey } from "./survey";

function moduleFolder(name: string, version: string): string {
  const wanted = `k8s.io/${name}@${name === "kubernetes" ? `v${version}` : version.replace(/^1/, "v0")}`;
  return goModule(wanted);
}

const goSource = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".go") && !name.endsWith("_test.go"))
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("\n");

/** The body of a variable that is declared at the top of a Go file. */
const variable = (file: string, name: string) =>
  new RegExp(`^var ${name} = .*\\n([^]*?)^}`, "m").exec(readFileSync(file, "utf8"))?.[1] ?? "";

const kinds: [RegExp, FlagKind][] = [
  [/^Bool$/, "switch"],
  [/^(Int|Uint)\d*$/, "integer"],
  [/^Float\d+$/, "number"],
  [/^Duration$/, "duration"],
];

interface Lifecycle {
  readonly name: string;
  readonly versionedSpecs: readonly { readonly default: boolean; readonly lockToDefault: boolean }[];
}

function readGates(kubernetes: string, clientGo: string): Map<string, Gate> {
  const list = join(kubernetes, "test/compatibility_lifecycle/reference/versioned_feature_list.yaml");
  const gates = (parse(readFileSync(list, "utf8")) as Lifecycle[]).map(({ name, versionedSpecs }): [string, Gate] => {
    const newest = versionedSpecs.at(-1)!;
    return [name, { isOn: newest.default, isLocked: newest.lockToDefault }];
  });
  // That list lacks the gates of client-go, which the API server takes too.
  const client = variable(join(clientGo, "features/known_features.go"), "default\\w+FeatureGates");
  for (const [, name, specs] of client.matchAll(/^\t(\w+): +\{((?:\n\t\t.*)+|.*)/gm)) {
    const newest = specs!.split("\n").at(-1)!;
    gates.push([name!, { isOn: /\bDefault: true/.test(newest), isLocked: /LockToDefault: true/.test(newest) }]);
  }
  return new Map(gates);
}

/** It finds only the flags whose names are written out, and some gates that the API server does not register. */
function readSource(version: string): Survey {
  const kubernetes = moduleFolder("kubernetes", version);
  const code = [
    ...["cmd/kube-apiserver", "pkg/kubeapiserver", "pkg/controlplane"].map((folder) => join(kubernetes, folder)),
    ...["apiserver", "component-base"].map((name) => moduleFolder(name, version)),
  ].map(goSource);
  const flags = [...code.join("\n").matchAll(/\.(\w*)VarP?\(.*?, "([a-z][a-z0-9-]+)",/g)].map(
    ([, type, name]) => [name!, kinds.find(([pattern]) => pattern.test(type!))?.[1] ?? "other"] as const,
  );
  const needs = variable(join(kubernetes, "pkg/features/kube_features.go"), "defaultKubernetesFeatureGateDependencies");
  const plugins = variable(join(kubernetes, "pkg/kubeapiserver/options/plugins.go"), "AllOrderedPlugins");
  return {
    flags: new Map(flags),
    gates: readGates(kubernetes, moduleFolder("client-go", version)),
    needs: [...needs.replace(/\/\/.*/g, "").matchAll(/(\w+): \{([^}]*)\}/g)].flatMap(([, gate, others]) =>
      (others!.match(/\b[A-Z]\w+/g) ?? []).map((other): [string, string] => [gate!, other]),
    ),
    admissionPlugins: new Set([...plugins.matchAll(/PluginName, +\/\/ (\w+)/g)].map(([, name]) => name!)),
  };
}

type Names = Pick<ReadonlySet<string>, "has" | "keys">;

/** The real names, less those that the source has lost, and with those that it has gained. */
const carried = (real: Names, before: Names, after: Names): string[] => [
  ...new Set([
    ...[...real.keys()].filter((name) => after.has(name) || !before.has(name)),
    ...[...after.keys()].filter((name) => !before.has(name)),
  ]),
];

/** @throws If the source of the build that was asked, read in the same way, contradicts its answers. */
export function surveyFromSource(version: string, build: string, real: Survey): Survey {
  const [before, after] = [readSource(build), readSource(version)];
  const wrong = [...real.gates].filter(([name, { isOn, isLocked }]) => {
    const read = before.gates.get(name);
    return read && (read.isOn !== isOn || read.isLocked !== isLocked);
  });
  if (wrong.length > 0)
    throw new Error(`The source of ${build} is misread for ${wrong.map(([name]) => name).join(", ")}.`);

  const gates = new Map(
    carried(real.gates, before.gates, after.gates).map((name) => [
      name,
      after.gates.get(name) ?? real.gates.get(name)!,
    ]),
  );
  return {
    flags: new Map(
      carried(real.flags, before.flags, after.flags).map((name) => [
        name,
        real.flags.get(name) ?? after.flags.get(name)!,
      ]),
    ),
    gates,
    needs: after.needs.filter((pair) => pair.every((name) => gates.has(name))),
    admissionPlugins: new Set(carried(real.admissionPlugins, before.admissionPlugins, after.admissionPlugins)),
  };
}

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import ts from "typescript";
import * as z from "zod";
import { inputsSource } from "../../../components/resources/args/inputs-source";
import { argsSource, rootSchemas } from "../../../components/resources/args/source";
import { projectRoot } from "../../support/shared-data";

const components = [
  "GoldenImageCatalog",
  "TalosPki",
  "TalosSecrets",
  "TenantCluster",
  "TenantControlPlane",
  "WorkerPool",
];

/** Assignability alone would miss an optional field that only one side has, so both are compared with none optional too. */
const agreement = `
  import type * as z from "zod";
  import type * as fleet from "pulumi-talos-fleet";
  import type { rootSchemas } from "./dist/components/resources/args/source";
  type Full<T> = T extends string ? T : T extends object ? { [Key in keyof T]-?: Full<Exclude<T[Key], undefined>> } : T;
  type Same<A, B> = [A, B, Full<A>, Full<B>] extends [B, A, Full<B>, Full<A>] ? true : false;
  type Input<Name extends keyof typeof rootSchemas> = z.input<(typeof rootSchemas)[Name]>;
  ${Object.keys(rootSchemas)
    .map((name) => `export const ${name}: Same<fleet.${name}Args, Input<"${name}">> = true;`)
    .join("\n")}
  export const noticesAnExtraField: Same<{ a?: { b?: 1 }[] }, { a?: { b?: 1; c?: 1 }[] }> = false;`;

/** Each line compiled against release 0.1.0. */
const released = `
  import * as fleet from "pulumi-talos-fleet";
  const platform: fleet.PlatformArgs = { host: undefined, storageClasses: [] };
  platform.dataStore = "root";
  platform.storageClasses?.push("fast");
  export const classes: string[] | undefined = platform.storageClasses;
  const pool: fleet.PoolArgs = { talos: {} };
  pool.talos!.version = "v1.13.6";
  declare const cluster: fleet.ClusterArgs, catalog: fleet.CatalogArgs, seed: fleet.Seed, join: fleet.JoinArgs;
  export const records: Record<string, unknown>[] = [platform, pool, cluster, catalog, seed, join];
  export interface Own extends fleet.PoolArgs { owner: string }
  declare const args: fleet.WorkerPoolArgs;
  args.name = "other";
  declare const resourcesPreset: string;
  export const pods: fleet.TenantClusterArgs["controlPlane"] = { apiServer: { resourcesPreset } };
  declare const whole: fleet.TenantClusterArgs;
  export const keys: [fleet.TenantArgs, number | undefined] = [whole, whole.nodeGroups?.md0?.maxReplicas];
  const objects = fleet.renderFleet(fleet.requireFleet("fleet"));
  export const data: unknown = objects[0]?.data;
  export const found = objects.filter(({ kind }) => kind === "Widget");
  const widget: fleet.Manifest = { apiVersion: "example.org/v1", kind: "Widget", metadata: { name: "a" }, size: 1 };
  objects.push(widget);
  declare const provider: Parameters<typeof fleet.deployFleet>[1];
  fleet.deployFleet(fleet.requireFleet("fleet"), provider, { "tenant-a/a": "production" });
  fleet.deployFleet(fleet.requireFleet("fleet"), provider, undefined);`;

const withOutputs = `
  import type * as pulumi from "@pulumi/pulumi";
  import * as fleet from "pulumi-talos-fleet";
  declare const text: pulumi.Output<string>, count: pulumi.Output<number>, plain: fleet.TenantClusterArgs;
  new fleet.TenantCluster("a", plain);
  const { controlPlane } = new fleet.TenantCluster("a", {
    name: "a",
    namespace: text,
    platform: { dataStore: text },
    classes: { small: { nodeGroups: { web: { maxReplicas: count } } } },
    nodeGroups: { web: { minReplicas: count }, batch: false },
    addons: { velero: { valuesOverride: { bucket: text } } },
  });
  new fleet.WorkerPool("b", { name: "b", controlPlane, maxReplicas: count });
  new fleet.WorkerPool("b", { name: "b", cluster: { name: "a", namespace: text } });
  new fleet.TalosPki("a", { name: "a", namespace: text });
  declare const goldens: fleet.GoldenImageCatalogArgs;
  new fleet.GoldenImageCatalog("c", goldens);
  new fleet.GoldenImageCatalog("c", { platform: { dataStore: text } });
  // @ts-expect-error
  new fleet.GoldenImageCatalog("c", { namespace: text });
  // @ts-expect-error
  new fleet.TenantCluster("a", { ...plain, version: text });
  // @ts-expect-error
  new fleet.TenantCluster("a", { name: "a", namespace: text });
  // @ts-expect-error
  new fleet.TalosPki("a", { name: "a", namespace: text, host: "a" });`;

describe("the types of arguments", () => {
  const sources = Object.fromEntries(
    Object.entries({ agreement, released, withOutputs }).map(([name, text]) => [join(projectRoot, `${name}.ts`), text]),
  );
  let program, checker, exported;

  // The package's built declarations, as a user's compiler sees them.
  before(() => {
    const options = {
      strict: true,
      exactOptionalPropertyTypes: true,
      skipLibCheck: true,
      types: [],
      module: ts.ModuleKind.Node20,
    };
    const host = ts.createCompilerHost(options);
    host.readFile = (file) => sources[file] ?? ts.sys.readFile(file);
    program = ts.createProgram(Object.keys(sources), options, host);
    checker = program.getTypeChecker();
    const index = checker.getSymbolAtLocation(program.getSourceFile(join(projectRoot, "dist/components/index.d.ts")));
    const target = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
    exported = new Map(checker.getExportsOfModule(index).map((symbol) => [symbol.name, target(symbol)]));
  });

  const errorsIn = (name) =>
    ts
      .getPreEmitDiagnostics(program, program.getSourceFile(join(projectRoot, name)))
      .map(({ file, start, messageText }) => [
        file?.text.slice(start, start + 50),
        ts.flattenDiagnosticMessageText(messageText, " "),
      ]);

  const fieldsOf = (name) => checker.getPropertiesOfType(checker.getDeclaredTypeOfSymbol(exported.get(name)));
  const hasSummary = (symbol) => symbol.getDocumentationComment(checker).length > 0;

  it("are in step with the schemas", async () => {
    for (const [file, source] of Object.entries({ generated: argsSource(), "generated-inputs": inputsSource() })) {
      const filepath = join(projectRoot, `components/resources/args/${file}.ts`);
      const expected = await format(source, { ...(await resolveConfig(filepath)), filepath });
      assert.equal(readFileSync(filepath, "utf8"), expected, "Run: npm run generate");
    }
  });

  it("accept exactly what the schemas accept", () => assert.deepEqual(errorsIn("agreement.ts"), []));

  it("accept a program written for release 0.1.0", () => assert.deepEqual(errorsIn("released.ts"), []));

  it("accept an Output where a component takes one, and say why not elsewhere", () => {
    assert.deepEqual(errorsIn("withOutputs.ts"), []);
    const version = fieldsOf("TenantClusterInputs").find(({ name }) => name === "version");
    assert.match(
      ts.displayPartsToString(version.getDocumentationComment(checker)),
      /takes no Output, because the names/,
    );
  });

  it("explain every field, and give the default of each optional one", () => {
    // TokenArgs is an Input, which has no fields of its own.
    const names = [...exported.keys()].filter((name) => /Args$|^Seed$/.test(name) && name !== "TokenArgs");
    assert.ok(names.length > 60);
    const isExplained = (field) =>
      hasSummary(field) &&
      (!(field.flags & ts.SymbolFlags.Optional) || field.getJsDocTags(checker).some(({ name }) => name === "default"));
    const unexplained = names.flatMap((name) => [
      ...(hasSummary(exported.get(name)) ? [] : [name]),
      ...fieldsOf(name).flatMap((field) => (isExplained(field) ? [] : [`${name}.${field.name}`])),
    ]);
    assert.deepEqual(unexplained, []);
  });

  it("give each component one constructor, and explain each of its members", () => {
    for (const name of components) {
      const [{ members }] = exported.get(name).declarations;
      const constructors = members.filter(ts.isConstructorDeclaration);
      assert.deepEqual(
        constructors.map(({ parameters }) => parameters[1].type.typeName.getText()),
        [`${name}Inputs`],
      );
      for (const member of members.filter((it) => ts.isPropertyDeclaration(it) && ts.isIdentifier(it.name)))
        assert.ok(hasSummary(checker.getSymbolAtLocation(member.name)), `${name}.${member.name.getText()}`);
    }
  });

  it("take a default from the schema, or else from the description", () => {
    const size = z.number().default(3).describe("The size.");
    const host = z.string().optional().describe("The host. By default a.example.org. It cannot change.");
    const source = argsSource({ Thing: z.strictObject({ size, host }) });
    assert.deepEqual(source.match(/@default .*/g), ["@default 3", "@default a.example.org"]);
  });

  it("are not written for a field without a description", () => {
    const inner = z.strictObject({ size: z.number() }).describe("Inner.");
    assert.throws(() => argsSource({ Thing: z.strictObject({ inner }) }), /thing\.inner\.size has no description/);
  });
});

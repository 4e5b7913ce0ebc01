import assert from "node:assert/strict";
import { tenantSchema } from "../../../components/model/tenant/schema";
import { packageSchema } from "../../../components/plugin/schema";

describe("the schema of the Pulumi package", () => {
  let schema;
  before(() => (schema = JSON.parse(JSON.stringify(packageSchema("1.2.3")))));

  const resource = (name) => schema.resources[`talos-fleet:index:${name}`];
  const type = (name) => schema.types[`talos-fleet:index:${name}`].properties;
  const allProperties = () =>
    Object.entries({ ...schema.types, ...schema.resources }).flatMap(([token, { properties, inputProperties = {} }]) =>
      [properties, inputProperties]
        .flatMap(Object.entries)
        .map(([key, spec]) => ({ at: `${token} ${key}`, key, spec })),
    );

  it("has each component under the type token that state holds", () => {
    const names = ["GoldenImageCatalog", "TalosPki", "TalosSecrets", "Teardown", "TenantCluster", "TenantControlPlane"];
    assert.deepEqual(
      Object.keys(schema.resources).sort(),
      [...names, "WorkerPool"].map((name) => `talos-fleet:index:${name}`),
    );
    assert.ok(Object.values(schema.resources).every(({ isComponent }) => isComponent));
  });

  it("has every key of a tenant, and the names that its types have in TypeScript", () => {
    const { inputProperties, requiredInputs } = resource("TenantCluster");
    assert.deepEqual(
      Object.keys(tenantSchema.shape).filter((key) => !inputProperties[key]),
      [],
    );
    assert.deepEqual(requiredInputs, ["name", "namespace", "platform"]);
    assert.equal(inputProperties.nodeGroups.additionalProperties.$ref, "#/types/talos-fleet:index:Pool");
    assert.equal(type("Pool").kubelet.$ref, "#/types/talos-fleet:index:PoolKubelet");
  });

  it("refers to nothing that it lacks", () => {
    const references = [...JSON.stringify(schema).matchAll(/"#\/(types|resources)\/([^"]+)"/g)];
    assert.ok(references.length > 100);
    for (const [reference, section, token] of references) assert.ok(schema[section][token], reference);
  });

  it("describes every property, and gives none a default that would override a class", () => {
    for (const { at, spec } of allProperties()) assert.ok(spec.description && !("default" in spec), at);
    assert.match(resource("TenantCluster").inputProperties.deletionProtection.description, /Default: true\.$/);
    assert.match(type("Platform").profile.description, /One of `"cozystack"`, `"generic"`\./);
  });

  it("takes an Output where the components do, and says why not elsewhere", () => {
    const { name, namespace } = resource("TenantCluster").inputProperties;
    assert.deepEqual([name.plain, namespace.plain], [true, undefined]);
    assert.match(name.description, /It takes no Output, because resources are named after it\./);
    assert.deepEqual([type("Pool").diskSize.plain, type("Pool").maxReplicas.plain], [true, undefined]);
    assert.deepEqual([type("OptionalAddon").valuesOverride.plain, type("Seed").token.plain], [undefined, undefined]);
    assert.equal(type("Kubeconfig").server.plain, undefined);
    for (const [key, { plain, description }] of Object.entries(resource("GoldenImageCatalog").inputProperties))
      assert.ok(plain && (key === "platform" || description.includes("It takes no Output")), key);
  });

  it("takes no Output in a list of plain items, although the same items take one elsewhere", () => {
    const itemOf = ({ items }) => schema.types[items.$ref.replace("#/types/", "")].properties;
    const tolerations = ["PoolPlacement", "ControlPlanePlacement"].map((name) => itemOf(type(name).tolerations).key);
    const users = [type("TenantAdopted").oidcUsers, type("TenantOidc").users].map((list) => itemOf(list).email);
    for (const [hashed, late] of [tolerations, users]) assert.deepEqual([hashed.plain, late.plain], [true, undefined]);
    assert.doesNotMatch(users[0].description, /may be a secret/);
  });

  it("marks the outputs that are credentials as secret", () => {
    assert.ok(resource("TalosSecrets").properties.tokens.secret);
    for (const name of ["TenantCluster", "TenantControlPlane"]) assert.ok(resource(name).properties.kubeconfig.secret);
  });

  it("gives .NET a name that it can compile for every property", () => {
    for (const { at, key, spec } of allProperties()) assert.match(spec.language?.csharp.name ?? key, /^[a-z]\w*$/i, at);
    assert.equal(type("ContainerResources")["ephemeral-storage"].language.csharp.name, "EphemeralStorage");
  });
});

import assert from "node:assert/strict";
import { goldenName, parseGoldenName } from "../../../../components/model/talos/flavour";
import { schematicDocument, schematicId } from "../../../../components/model/talos/schematic";
import { golden, goldenNamed, only, otherSchematicID, refuses, render, schematicID } from "../../../support/fleets";

describe("the catalog", () => {
  it("refuses an entry given twice, a golden too small for Talos, and a date that does not exist", () => {
    refuses(
      { catalog: { images: [golden(), golden("v1.13.6", { storage: "9Gi" })] } },
      "catalog.images[1]",
      /higher revision/,
    );
    refuses({ catalog: { images: [golden("v1.13.6", { storage: "4Gi" })] } }, "catalog.images[0].storage", /too small/);
    refuses(
      { catalog: { images: [golden("v1.13.6", { deprecatedAfter: "2027-02-30" })] } },
      "catalog.images[0].deprecatedAfter",
      /not a date/,
    );
  });

  it("creates nothing when something else owns it", () =>
    assert.deepEqual(render({ catalog: { managed: false } }), []));

  it("grants the right to clone each golden and nothing else, to all or to the namespaces named", () => {
    const open = render({ catalog: {} });
    assert.deepEqual(only(open, "Role").rules, [
      {
        apiGroups: ["cdi.kubevirt.io"],
        resources: ["datavolumes/source"],
        verbs: ["create"],
        resourceNames: [goldenNamed()],
      },
    ]);
    const subjects = (objects) => only(objects, "RoleBinding").subjects.map(({ name }) => name);
    assert.deepEqual(subjects(open), ["system:serviceaccounts"]);
    assert.deepEqual(subjects(render({ catalog: { cloneNamespaces: ["b", "a"] } })), [
      "system:serviceaccounts:a",
      "system:serviceaccounts:b",
    ]);
  });

  it("imports another architecture from a private mirror", () => {
    const checksum = `sha256:${"a".repeat(64)}`;
    const images = [golden("v1.13.6", { arch: "arm64", checksum, storageClass: "" })];
    const { metadata, spec } = only(
      render({ catalog: { imageFactoryURL: "https://m.test", secretRef: "login", certConfigMap: "ca", images } }),
      "DataVolume",
    );
    assert.equal(metadata.name, `${goldenNamed()}-arm64`);
    const url = `https://m.test/image/${schematicID}/v1.13.6/openstack-arm64.raw.xz`;
    assert.deepEqual(spec.source.http, { url, checksum, secretRef: "login", certConfigMap: "ca" });
    assert.ok(!("storageClassName" in spec.storage));
  });

  it("reads a golden's flavour back from its name", () => {
    const flavour = { schematicID, version: "v1.14.0-rc.1", arch: "arm64" };
    assert.deepEqual(parseGoldenName(goldenName(flavour, 12)), { ...flavour, revision: 12 });
  });
});

describe("a schematic", () => {
  it("has the ID that the Image Factory gives it", () => {
    assert.equal(schematicId({ extensions: [], kernelArguments: [] }), otherSchematicID);
    assert.equal(schematicId({ extensions: ["siderolabs/qemu-guest-agent"], kernelArguments: [] }), schematicID);
    assert.equal(
      schematicId({ extensions: [], kernelArguments: ["noapic", "nolapic"] }),
      "9cba8e32753f91a16c1837ab8abf356af021706ef284aef07380780177d9a06c",
    );
  });

  it("puts kernel arguments before extensions", () => {
    assert.match(
      schematicDocument({ extensions: ["a/b"], kernelArguments: ["c=1"] }),
      /extraKernelArgs:[^]*systemExtensions:/,
    );
  });

  it("names its golden, and must agree with an ID beside it", () => {
    const schematic = { extensions: ["siderolabs/qemu-guest-agent"] };
    assert.equal(
      only(render({ catalog: { images: [{ schematic, version: "v1.13.6" }] } }), "DataVolume").metadata.name,
      goldenNamed(),
    );
    refuses(
      { catalog: { images: [golden("v1.13.6", { schematic: {} })] } },
      "catalog.images[0].schematicID",
      /is not the ID of/,
    );
  });

  it("is refused where it is not certain how the factory writes it", () => {
    const images = [{ schematic: { kernelArguments: ["1e3"] }, version: "v1.13.6" }];
    refuses({ catalog: { images } }, "catalog.images[0].schematic.kernelArguments[0]", /Give schematicID instead/);
  });
});

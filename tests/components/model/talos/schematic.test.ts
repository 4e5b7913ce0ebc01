import assert from "node:assert/strict";
import { check, refuses, resolved } from "../../../support/fleets";

const indented = (text, depth) => text.replace(/^(?=.)/gm, " ".repeat(depth));
const entry = "catalog:\n  images:\n    - version: v1.13.6\n";
const catalog = (schematic) => `${entry}      schematic:\n${indented(schematic, 8)}`;
const idOf = (fleet) => resolved(fleet).catalog.goldens[0].flavour.schematicID;
const withExtensions = (names) => `customization:\n  systemExtensions:\n    officialExtensions: [${names}]\n`;

const everyField = `customization:
  extraKernelArgs: ["-console", "console=ttyS0,115200", "talos.config=https://a.test/c?u=\${uuid}", "a b", "*x: y"]
  meta:
    - { key: 0x0c, value: '{"rack":"r1"}' }
    - { key: 12, value: "42" }
    - key: 10
      value: |
        addresses:
          - address: 10.0.0.5/24
  systemExtensions: { officialExtensions: [siderolabs/zfs] }
  bootloader: sd-boot
  secureboot: { enrollKeys: force }
  embeddedMachineConfiguration: "version: v1alpha1\\n\\nmachine: {}"
overlay:
  name: rpi_generic
  image: siderolabs/sbc-raspberrypi
  options: { configTxtAppend: "a=1\\nb=2\\n", config_a: 1, configB: true }
owner: pat
`;

describe("a schematic in the Image Factory's own form", () => {
  it("has the ID that the factory's tests expect", () => {
    const published = {
      "customization:": "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba",
      "customization: {extraKernelArgs: [noapic, nolapic], systemExtensions: {}}":
        "9cba8e32753f91a16c1837ab8abf356af021706ef284aef07380780177d9a06c",
      "customization: {meta: [{key: 0xa, value: foo}], extraKernelArgs: []}":
        "d308a2a5ee2277bed5fbaa104fcbc8d59122abfa737df987a95b4ca763459a7f",
      "customization: {secureboot: {includeWellKnownCertificates: true}}":
        "fa8e05f142a851d3ee568eb0a8e5841eaf6b0ebc8df9a63df16ac5ed2c04f3e6",
      "customization: {diskImage: {sectorSize: 4096}}":
        "92833e9ddd9bb9e11b2464fa5525429f01866306d52ebd882ee08d7918f6d1ea",
      "overlay: {name: rpi_generic, image: siderolabs/sbc-raspberrypi}":
        "ee21ef4a5ef808a9b7484cc0dda0f25075021691c8c09a276591eedb638ea1f9",
    };
    for (const [text, id] of Object.entries(published)) assert.equal(idOf(catalog(text)), id, text);
  });

  it("has the same ID in our form, and pasted into the entry itself", () => {
    const names = "siderolabs/iscsi-tools, siderolabs/qemu-guest-agent";
    const pasted = withExtensions(names);
    for (const fleet of [catalog(pasted), catalog(`extensions: [${names}]`), entry + indented(pasted, 6)]) {
      assert.deepEqual(check(fleet).problems, []);
      assert.equal(idOf(fleet), "dc7b152cb3ea99b821fcb7340ce7168313ce393d663740b791c36f6e95fc8586");
    }
  });

  it("has the hash of what Go's YAML library writes, with every field and each kind of quoting", () => {
    assert.equal(idOf(catalog(everyField)), "29f21706f6f109b51f9d6f7b367b78c356c7f930a3907f745e3436efab5170d7");
  });

  it("has its findings at the lines as written", () => {
    const at = "catalog.images[0].schematic.customization";
    const fleet = catalog("customization:\n  bootloader: grub\n  extraKernelArg: [a]\n");
    assert.equal(refuses(fleet, `${at}.extraKernelArg`, /not a known key/).line, 7);
    refuses(
      catalog(`extensions: [a/b]\n${withExtensions("a/c")}`),
      `${at}.systemExtensions.officialExtensions`,
      /another/,
    );
    const secret = catalog('customization: {embeddedMachineConfiguration: "token:\\thunter2"}');
    assert.doesNotMatch(refuses(secret, `${at}.embeddedMachineConfiguration`, /schematicID/).message, /hunter2/);
  });

  it("is sent to the catalog from anywhere else", () => {
    refuses(withExtensions(""), "customization", /under catalog\.images\[\]\.schematic/);
  });
});

describe("an extension's name", () => {
  const found = (name, more = "") =>
    check(catalog(withExtensions(JSON.stringify(name))) + more).problems.map(
      ({ line, rule, message }) => `${line} ${rule} ${message}`,
    );

  it("is a hazard unless it is a repository of Sidero Labs, with no registry or tag", () => {
    const others = ["ghcr.io/siderolabs/iscsi-tools", "siderolabs/iscsi-tools:v0.1.6", "sidero/iscsi-tools"];
    for (const name of ["iscsi-tools", "iscsi-tool", "SideroLabs/iscsi-tools", ...others]) {
      assert.match(found(name).join(), /^7 extension-name .*Write "siderolabs\/iscsi-tools"/, name);
    }
  });

  it("is not told to become one that does not exist either", () =>
    assert.match(found("acme/agent").join(), /extension-name .*Write it as the factory lists it/));

  it("may be another vendor's on a factory of your own", () => {
    const own = "  imageFactoryURL: https://factory.example.test\n";
    assert.deepEqual(found("acme/agent", own), []);
    assert.match(found("iscsi-tools", own).join(), /extension-name/);
  });

  it("gets a warning if it is not known, and none for a name that the factory still takes", () => {
    assert.match(found("siderolabs/qemu-gest-agent").join(), /unknown-extension.*siderolabs\/qemu-guest-agent, unless/);
    assert.deepEqual(found("siderolabs/i915-ucode"), []);
  });
});

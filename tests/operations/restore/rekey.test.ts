import assert from "node:assert/strict";
import { xsalsa20poly1305 } from "@noble/ciphers/salsa.js";
import { ciphertextPrefix } from "../../../components/model/control-plane/encryption";
import { readableKeys } from "../../../operations/restore/rekey";
import { fleetOf, only, render } from "../../support/fleets";
import { all } from "./support";

const tenant = { namespace: "tenant-acme", name: "acme" };
const [archived, present] = [1, 2].map((byte) => Buffer.alloc(32, byte));
const nonce = Buffer.alloc(24, 3);

const dataOf = (key) => ({ key: Buffer.from(key.toString("base64")).toString("base64") });
const keysUnder = (key) => [
  { name: "configmaps/default/a", value: Buffer.from("clear"), revision: 1 },
  {
    name: "secrets/default/a",
    value: Buffer.concat([
      Buffer.from(ciphertextPrefix),
      nonce,
      xsalsa20poly1305(key, nonce).encrypt(Buffer.from("a")),
    ]),
    revision: 2,
  },
];

describe("an encrypted archive", () => {
  const archive = {
    header: { tenant, objects: [{ kind: "Secret", name: "acme-at-rest-key", data: dataOf(archived) }] },
    keys: () => keysUnder(archived),
  };

  async function written(mode, key, isGone = false) {
    const plane = only(render(fleetOf({ encryption: { mode } })), "KamajiControlPlane");
    const objects = { KamajiControlPlane: plane, Secret: key && { data: dataOf(key) } };
    return all((await readableKeys({ get: async ({ kind }) => objects[kind] }, archive, isGone))());
  }

  it("is moved to the key of a tenant that runs, and keeps its own for one that is gone", async () => {
    assert.deepEqual(await written("Encrypt", present), keysUnder(present));
    assert.deepEqual(await written("Encrypt", present, true), keysUnder(archived));
  });

  it("is refused for a tenant whose API servers could not read it", async () => {
    await assert.rejects(written("None", undefined), /First apply encryption.mode: DecryptOnly/);
    await assert.rejects(written("Encrypt", undefined), /acme-at-rest-key is missing/);
  });
});

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { gzipSync } from "node:zlib";
import { checkRecipients, encrypt, Identity } from "../../../operations/backup/age";
import { writeArchive } from "../../../operations/backup/write";
import { Archive } from "../../../operations/restore/archive";
import { checkArchive } from "../../../operations/restore/restore";
import { all, header, newIdentity, useFolder } from "./support";

const keys = [
  { name: "configmaps/default/empty", value: Buffer.alloc(0), revision: 2 },
  { name: "events/default/e", value: Buffer.from("line\nbreak"), revision: 3, ttl: 3600 },
  { name: "secrets/default/large", value: randomBytes(900_000), revision: 4 },
  { name: "secrets/default/\xff\x00", value: Buffer.from("a password in clear"), revision: 5 },
];

describe("an archive", () => {
  const path = useFolder();
  let own;
  let file;
  const write = (given = keys, to = file) => writeArchive({ file: to, recipients: [own.recipient] }, header, given);
  const check = (options = {}) =>
    checkArchive({ tenant: "tenant-acme/acme", from: file, identity: own.file, ...options });

  async function writeLines(...lines) {
    const text = lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("");
    writeFileSync(file, Buffer.concat(await all(encrypt([gzipSync(text)], [own.recipient]))));
  }

  beforeEach(async () => {
    own = await newIdentity(path("identity"));
    file = path("backups", "acme.age");
    await write();
  });

  it("gives back every byte, and is for its owner alone", async () => {
    const archive = await Archive.check(file, own.identity);
    assert.deepEqual(archive.header, header);
    assert.deepEqual(await all(archive.keys()), keys);
    assert.deepEqual(readdirSync(path("backups")), ["acme.age"]);
    assert.deepEqual([statSync(file).mode & 0o777, statSync(path("backups")).mode & 0o777], [0o600, 0o700]);
    assert.ok(!inspect(archive, { depth: 9, showHidden: true }).includes(own.key));
  });

  it("is read by each of several recipients", async () => {
    const other = await newIdentity(path("other"));
    await writeArchive({ file, recipients: [own.recipient, other.recipient] }, header, keys);
    assert.deepEqual(await check({ identity: other.file }), await check());
  });

  it("is refused if it is cut anywhere, even between two of age's chunks", async () => {
    const whole = readFileSync(file);
    const payload = whole.indexOf("\n", whole.indexOf("\n---") + 1) + 1 + 16;
    for (const length of [30, payload - 3, payload, payload + 65_552, 2 ** 18, whole.length - 1]) {
      writeFileSync(file, whole.subarray(0, length));
      await assert.rejects(check(), /is cut short or altered/, `${length} bytes`);
    }
  });

  it("is refused if one bit is changed, or a byte is added", async () => {
    const whole = readFileSync(file);
    const flipped = [150, 300, 500_000, whole.length - 1].map((at) => whole.with(at, whole[at] ^ 1));
    for (const bytes of [...flipped, Buffer.concat([whole, Buffer.of(0)])]) {
      writeFileSync(file, bytes);
      await assert.rejects(check(), /is cut short or altered/);
    }
  });

  it("is refused for another identity or another tenant, as is any other file", async () => {
    const other = await newIdentity(path("other"));
    await assert.rejects(check({ identity: other.file }), new RegExp(`was not encrypted for ${other.recipient}`));
    await assert.rejects(check({ tenant: "tenant-b/acme" }), /archive of tenant-acme\/acme, and not of tenant-b\/acme/);
    await assert.rejects(check({ from: own.file }), /is not an archive/);
    await assert.rejects(check({ from: path("absent") }), /--from: .* cannot be read \(ENOENT\)/);
    await assert.rejects(check({ from: path("backups") }), /--from: .* cannot be read \(EISDIR\)/);
  });

  it("is refused if its lines are not a backup's, and the message quotes none", async () => {
    const line = (key) => ({ key, value: "", revision: 1 });
    const cases = [
      [header],
      [header, line("a"), { keys: 2 }],
      [header, line("b"), line("a"), { keys: 2 }],
      ["hunter2"],
    ];
    for (const lines of [...cases, [header, { keys: 0 }, line("a")]]) {
      await writeLines(...lines);
      await assert.rejects(
        check(),
        (error) => /cut short or altered/.test(error.message) && !/hunter2/.test(inspect(error)),
      );
    }
    await writeLines({ ...header, version: 2 });
    await assert.rejects(check(), /is in format 2, and this talos-fleet reads only format 1\. Use a newer/);
  });

  it("gives no key of a file that took its place after the check", async () => {
    const archive = await Archive.check(file, own.identity);
    await archive.confirmUnchanged();
    await write(keys.slice(1));
    await assert.rejects(archive.confirmUnchanged(), /has changed since it was checked/);
    await assert.rejects(archive.keys().next(), /has changed since it was checked/);
  });

  it("leaves the earlier archive if writing fails, and replaces no other kind of file", async () => {
    const before = readFileSync(file);
    async function* failing() {
      yield* keys;
      throw new Error("etcd is gone");
    }
    await assert.rejects(write(failing()), /etcd is gone/);
    assert.deepEqual([readFileSync(file), readdirSync(path("backups"))], [before, ["acme.age"]]);
    await assert.rejects(write(keys, own.file), /exists and is not an archive/);
    await assert.rejects(write(keys, path("backups")), /is a folder, a device or a pipe/);
    execFileSync("mkfifo", [path("pipe")]);
    await assert.rejects(write(keys, path("pipe")), /is a folder, a device or a pipe/);

    const confirm = async (totals) => assert.fail(`${totals.keys} keys are refused`);
    await assert.rejects(
      writeArchive({ file, recipients: [own.recipient], confirm }, header, keys),
      /4 keys are refused/,
    );
    assert.deepEqual([readFileSync(file), readdirSync(path("backups"))], [before, ["acme.age"]]);
  });

  it("never quotes a private key that is given in the wrong place, or is damaged", async () => {
    writeFileSync(path("damaged"), own.key.slice(0, -1));
    const attempts = [
      [() => checkRecipients([own.key]), /--recipient: This is a private key/],
      [() => checkRecipients([own.recipient, "age1x"]), /Recipient number 2 is not an age recipient/],
      [() => Identity.read(own.key), /This is a key, and not a file/],
      [() => Identity.read(path("damaged")), /is not a list of age private keys/],
    ];
    for (const [attempt, message] of attempts) {
      await assert.rejects(
        attempt,
        (error) => message.test(error.message) && !inspect(error).includes(own.key.slice(20, 50)),
      );
    }
  });

  it("of format 1 still opens", async () => {
    const fixture = (name) => join(__dirname, "fixtures", name);
    const archive = await Archive.check(fixture("format-1.age"), await Identity.read(fixture("identity.txt")));
    const { tenant, running, fleet, saved, objects } = archive.header;
    assert.deepEqual([tenant, running.version], [{ name: "acme", namespace: "tenant-acme" }, "v1.35.6"]);
    assert.equal(fleet.platform.dataStore, "tenant-root");
    assert.match(saved["bootstrap-token-1"], /^\w{6}\.\w{16}$/);
    assert.match(atob(objects.find(({ name }) => name === "acme-ca").data["ca.key"]), /PRIVATE KEY/);
    const found = await all(archive.keys());
    assert.match(found.find(({ name }) => name === "configmaps/default/orders").value.toString(), /monday/);
    assert.ok(found.find(({ name }) => name.startsWith("events/")).ttl > 0);
  });
});

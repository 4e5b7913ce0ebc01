import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Etcd3 } from "etcd3";
import { archiveKeys } from "../../operations/backup/write";
import { Archive } from "../../operations/restore/archive";
import { writeKeys } from "../../operations/restore/keys";
import { revisionRaise } from "../../operations/restore/revision";
import { all, description, newIdentity } from "../operations/restore/support";
import { projectRoot } from "../support/shared-data";
import { startEtcd } from "./support/etcd";
import { run } from "./support/run";

const present = { nodes: new Set(), bindings: new Set() };

const numbered = (count, bytes, start = "configmaps/") =>
  Array.from({ length: count }, (_, i) => ({
    name: `${start}${String(i).padStart(5, "0")}`,
    value: randomBytes(bytes),
  }));

describe("backup and restore, on a bare etcd", function () {
  this.timeout(60 * 60_000);
  const started = [];
  let dir;
  let own;
  let etcd;
  let raw;
  let endpoint;

  async function start(name) {
    started.push(await startEtcd(join(dir, name)));
    return started.at(-1);
  }

  const contents = async (prefix, from = etcd) =>
    (await all(from.read(prefix))).map(({ name, value }) => ({ name, value }));

  async function backUp(schema, from = etcd, onProgress?) {
    const destination = { file: join(dir, schema, "archive.age"), recipients: [own.recipient] };
    await archiveKeys(from, { dataStore: "first", schema }, description, destination, onProgress);
    return Archive.check(destination.file, own.identity);
  }

  /** The real client, but each of its readings calls `meanwhile` after the first key. */
  const interrupted = (meanwhile) =>
    Object.assign(Object.create(etcd), {
      async *read(...args) {
        const keys = etcd.read(...args);
        yield (await keys.next()).value;
        await meanwhile();
        yield* keys;
      },
    });

  /** Runs the built code in a process of its own, in which `dying` passes on some keys and then kills it. */
  async function killed(code) {
    const script = `
      const load = (path) => require(${JSON.stringify(join(projectRoot, "dist"))} + path);
      async function* dying(keys, count) {
        for await (const key of keys) {
          if (count-- === 0) process.kill(process.pid, "SIGKILL");
          yield key;
        }
      }
      (async () => {
        const etcd = await load("/components/live/etcd").Etcd.connect({ endpoint: "${endpoint}" }, "etcd");
        const identity = await load("/operations/backup/age").Identity.read(${JSON.stringify(own.file)});
        ${code}
        etcd.close();
      })();`;
    const running = run(process.execPath, ["-e", script]);
    const { output } = await running;
    assert.equal(running.child.signalCode, "SIGKILL", output);
  }

  before(async () => {
    dir = mkdtempSync(join(tmpdir(), "talos-fleet-"));
    own = await newIdentity(join(dir, "identity"));
    ({ etcd, endpoint } = await start("first"));
    raw = new Etcd3({ hosts: endpoint });
  });

  after(async () => {
    raw?.close();
    for (const { stop } of started) await stop();
    rmSync(dir, { recursive: true, force: true });
  });

  it("touches no key of a tenant whose prefix begins with this one's", async () => {
    const neighbours = ["/acm/", "/acme.", "/acme0", "/acme2/", "/acme_b/"];
    for (const prefix of [...neighbours, "/acme/"]) await etcd.write(prefix, numbered(2, 9));
    const theirs = () => Promise.all(neighbours.map((prefix) => all(etcd.read(prefix))));
    const [before, wanted] = [await theirs(), await contents("/acme/")];
    const archive = await backUp("acme");
    assert.equal(archive.totals.keys, 2);
    await etcd.write("/acme/", numbered(3, 9));
    await writeKeys(etcd, "/acme/", archive.keys(), present);
    assert.deepEqual([await contents("/acme/"), await theirs()], [wanted, before]);
  });

  it("keeps within etcd's limits, also where many small keys are followed by large ones", async () => {
    const wanted = [...numbered(1500, 10, "a/"), ...numbered(14, 1_400_000, "b/")];
    await etcd.write("/large/", wanted);
    await writeKeys(etcd, "/copy/", (await backUp("large")).keys(), present);
    assert.deepEqual(await contents("/copy/"), wanted);
  });

  it("reads at one revision while the tenant writes", async () => {
    const wanted = numbered(100, 9);
    await etcd.write("/busy/", wanted);
    const archive = await backUp(
      "busy",
      interrupted(() => etcd.write("/busy/", numbered(110, 9))),
    );
    assert.deepEqual(
      (await all(archive.keys())).map(({ name, value }) => ({ name, value })),
      wanted,
    );
  });

  it("starts again if etcd compacts that revision, and gives up if it always does", async () => {
    await etcd.write("/compacted/", numbered(100, 9));
    let times = 1;
    const compacting = interrupted(async () => {
      if (times-- <= 0) return;
      await etcd.write("/compacted/", numbered(100, 9));
      await raw.kv.compact({ revision: (await etcd.position()).revision });
    });
    const said = [];
    const archive = await backUp("compacted", compacting, (line) => said.push(line));
    assert.match(said.join(), /compacted its history.*The backup starts again/);
    assert.deepEqual(
      (await all(archive.keys())).map(({ name, value }) => ({ name, value })),
      await contents("/compacted/"),
    );
    times = Infinity;
    await assert.rejects(backUp("compacted", compacting), /Raise etcd's --auto-compaction-retention/);
    await archive.confirmUnchanged();
  });

  it("gives a key that had a lease a new one, for the time that it had left", async () => {
    const lease = await etcd.grant(3000);
    await etcd.write("/leased/", [{ ...numbered(1, 9, "events/")[0], lease }, ...numbered(1, 9, "pods/")]);
    const archive = await backUp("leased");
    await raw.leaseClient.leaseRevoke({ ID: lease });
    await writeKeys(etcd, "/leased/", archive.keys(), present);
    const [event, pod] = await all(etcd.read("/leased/"));
    const left = await etcd.secondsLeft(event.lease);
    assert.ok(event.lease !== lease && left > 2800 && left <= 3060, `${left} s`);
    assert.equal(pod.lease, undefined);
  });

  it("lets no resource version go back on another etcd, or says how to go on", async () => {
    await etcd.raiseRevision((await etcd.position()).revision + 500);
    await etcd.write("/moved/", numbered(3, 9));
    const archive = await backUp("moved");
    const { revision } = archive.header.source;
    assert.deepEqual(await revisionRaise(etcd, "first", archive.header), { raise: undefined, warning: undefined });

    const { etcd: second } = await start("second");
    await second.write("/moved/", await contents("/moved/"));
    await assert.rejects(revisionRaise(second, "second", archive.header, 9e9), /--bump-revision 8999999998/);
    const { raise, warning } = await revisionRaise(second, "second", archive.header);
    assert.match(warning, /another etcd/);
    await second.raiseRevision(raise.to);
    await writeKeys(second, "/moved/", archive.keys(), present);
    assert.deepEqual(
      (await all(second.read("/moved/"))).map((key) => key.revision > revision),
      [true, true, true],
    );
    assert.equal(await second.count("talos-fleet/"), 0);
  });

  it("leaves only an encrypted fragment when a backup is killed, which the next removes", async () => {
    const secret = Buffer.from("a password in clear");
    await etcd.write("/cut/", [{ name: "a", value: secret }, ...numbered(300, 20_000)]);
    const folder = join(dir, "cut");
    await killed(`
      const read = etcd.read.bind(etcd);
      etcd.read = (...args) => dying(read(...args), 290);
      const destination = { file: ${JSON.stringify(join(folder, "archive.age"))}, recipients: identity.recipients };
      await load("/operations/backup/write").archiveKeys(etcd, { dataStore: "d", schema: "cut" }, ${JSON.stringify(description)}, destination);`);
    const [fragment, ...others] = readdirSync(folder);
    assert.deepEqual([/^\.archive\.age\..*\.partial$/.test(fragment), others], [true, []]);
    const bytes = readFileSync(join(folder, fragment));
    assert.ok(bytes.length > 100_000 && !bytes.includes(secret) && !bytes.includes(secret.toString("base64")));
    await assert.rejects(Archive.check(join(folder, fragment), own.identity), /cut short/);
    await backUp("cut");
    assert.deepEqual(readdirSync(folder), ["archive.age"]);
  });

  it("finishes a killed restore, and writes no key twice", async () => {
    const wanted = numbered(1000, 9);
    await etcd.write("/half/", wanted);
    const archive = await backUp("half");
    await etcd.write("/half/", numbered(1100, 9));
    await killed(`
      const archive = await load("/operations/restore/archive").Archive.check(${JSON.stringify(archive.file)}, identity);
      const present = { nodes: new Set(), bindings: new Set() };
      await load("/operations/restore/keys").writeKeys(etcd, "/half/", dying(archive.keys(), 550), present);`);
    const half = await all(etcd.read("/half/"));
    assert.equal(half.filter(({ value }, i) => wanted[i]?.value.equals(value)).length, 500);
    await writeKeys(etcd, "/half/", archive.keys(), present);
    assert.deepEqual(await contents("/half/"), wanted);
    assert.deepEqual((await all(etcd.read("/half/"))).slice(0, 500), half.slice(0, 500));
  });
});

/** A client for one etcd, whose memory does not grow with the data. No message here quotes a value. */
import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { checkServerIdentity } from "node:tls";
import type { ClientOptions } from "@grpc/grpc-js";
import type { Etcd3, IOptions, IRangeResponse, IRequestOp } from "etcd3";
import { ClusterError } from "./errors";
import { requireLeases } from "./held-leases";

export interface EtcdAddress {
  /** `host:port`. */
  readonly endpoint: string;
  /** The name in the server's certificate, if it is dialled under another. */
  readonly serverName?: string;
  readonly tls?: IOptions["credentials"];
}

export interface StoredKey {
  /** What follows the prefix. Each character is one byte, so that names compare as they do in etcd. */
  readonly name: string;
  readonly value: Buffer;
  /** When it was last written. Kubernetes shows this as the object's resource version. */
  readonly revision: number;
  readonly lease?: string;
}

/** Without a value, the key is deleted. */
export type KeyChange = Pick<StoredKey, "name"> & Partial<Pick<StoredKey, "value" | "lease">>;

/** The revision that was being read has left etcd's history. */
export class Compacted extends ClusterError {}

const mebibyte = 2 ** 20;

/** etcd limits a page by its number of keys only, so that number follows the size of the last page. */
const page = { firstKeys: 16, mostKeys: 500, wantedBytes: 2 * mebibyte, mostBytes: 16 * mebibyte };

/** By default etcd takes 128 operations and 1.5 MiB in a request. A larger key goes alone. */
const transaction = { mostChanges: 100, mostBytes: mebibyte / 2 };

const attempts = 4;
const isPassing = /UNAVAILABLE|DEADLINE_EXCEEDED|CANCELLED|too many requests/;

/** Every tenant's prefix starts with a slash, so this key is nobody's. */
const scratchKey = Buffer.from("talos-fleet/revision");
const scratchWritesAtOnce = 200;

const bytesOf = (text: string) => Buffer.from(text, "latin1");

/** The first key that does not start with the prefix. */
const endOf = (prefix: string) =>
  bytesOf(prefix.slice(0, -1) + String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1));

export const sizeOf = ({ name, value }: KeyChange): number => name.length + (value?.length ?? 0);

/**
 * TLS allows no address as a server's name, but grpc-js always sends a name and checks the certificate against it. So
 * for an address it is given a name that cannot exist, and credentials that check the address instead.
 */
async function optionsForAddress({ endpoint, serverName, tls }: EtcdAddress): Promise<ClientOptions> {
  const host = serverName ?? endpoint.replace(/^\[?(.*?)\]?:\d+$/, "$1");
  if (!tls || !isIP(host)) return {};
  const { Channel, credentials } = await import("@grpc/grpc-js");
  const checking = credentials.createSsl(tls.rootCertificate, tls.privateKey, tls.certChain, {
    checkServerIdentity: (_name, certificate) => checkServerIdentity(host, certificate),
  });
  return {
    "grpc.ssl_target_name_override": "etcd.invalid",
    channelFactoryOverride: (target, _credentials, options) => new Channel(target, checking, options),
  };
}

export class Etcd {
  private constructor(
    private readonly client: Etcd3,
    private readonly title: string,
  ) {}

  /**
   * @param title How messages name it.
   * @throws ClusterError if it does not answer.
   */
  static async connect(address: EtcdAddress, title: string): Promise<Etcd> {
    const { endpoint, serverName, tls } = address;
    const { Etcd3 } = await import("etcd3");
    // The library's own retries would take a page that is too large for an outage.
    const once = { execute: (call: () => unknown) => call() } as never;
    const client = new Etcd3({
      hosts: endpoint,
      credentials: tls,
      faultHandling: { global: once, host: () => once },
      defaultCallOptions: () => ({ deadline: Date.now() + 60_000 }),
      grpcOptions: {
        "grpc.max_receive_message_length": page.mostBytes,
        ...(serverName && { "grpc.ssl_target_name_override": serverName, "grpc.enable_http_proxy": 0 }),
        ...(await optionsForAddress(address)),
      },
    });
    const etcd = new Etcd(client, title);
    try {
      await etcd.call(() => client.kv.range({ key: scratchKey }, { deadline: Date.now() + 10_000 }), 1);
      return etcd;
    } catch (error) {
      etcd.close();
      throw error;
    }
  }

  close(): void {
    this.client.close();
  }

  /** Every request of this class may be sent twice. */
  private async call<T>(request: () => Promise<T>, most = attempts): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      requireLeases();
      try {
        return await request();
      } catch (cause) {
        const { message } = cause as Error;
        if (message.includes("required revision has been compacted")) throw new Compacted(message);
        if (attempt < most && isPassing.test(message)) await sleep(500 * attempt);
        else
          throw new ClusterError(`${this.title} failed: ${message.replace(/(?<![.\s])[.\s]+$/, "")}.`, undefined, {
            cause,
          });
      }
    }
  }

  /** The present revision, and the ID that tells this etcd from most others. */
  async position(): Promise<{ revision: number; clusterId: string }> {
    const { header } = await this.call(() => this.client.kv.range({ key: scratchKey }));
    return { revision: Number(header.revision), clusterId: header.cluster_id };
  }

  /** The size of the database, which is what its quota limits. */
  async size(): Promise<number> {
    return Number((await this.call(() => this.client.maintenance.status())).dbSize);
  }

  async count(prefix: string): Promise<number> {
    const range = { key: bytesOf(prefix), range_end: endOf(prefix), count_only: true };
    return Number((await this.call(() => this.client.kv.range(range))).count);
  }

  /**
   * The keys under a prefix, in order.
   * @param revision By default, each page is of the moment at which it is read.
   * @throws Compacted
   */
  async *read(prefix: string, revision?: number): AsyncGenerator<StoredKey, void> {
    let key = bytesOf(prefix);
    for (let limit = page.firstKeys; ;) {
      let answer: IRangeResponse;
      try {
        answer = await this.call(() => this.client.kv.range({ key, range_end: endOf(prefix), limit, revision }));
      } catch (error) {
        if (limit === 1 || !(error as Error).message.includes("larger than max")) throw error;
        limit = Math.ceil(limit / 16);
        continue;
      }
      let bytes = 0;
      for (const { key: whole, value, mod_revision: written, lease } of answer.kvs) {
        bytes += whole.length + value.length;
        const name = whole.toString("latin1", prefix.length);
        yield { name, value, revision: Number(written), lease: lease === "0" ? undefined : lease };
      }
      if (!answer.more) return;
      key = Buffer.concat([answer.kvs.at(-1)!.key, Buffer.of(0)]);
      limit = Math.min(page.mostKeys, 2 * limit, Math.ceil((limit * page.wantedBytes) / bytes));
    }
  }

  /** Makes the changes in order, in as many transactions as they need. No key may occur twice. */
  async write(prefix: string, changes: AsyncIterable<KeyChange> | Iterable<KeyChange>): Promise<void> {
    let batch: IRequestOp[] = [];
    let bytes = 0;
    const commit = async () => {
      if (batch.length > 0) await this.call(() => this.client.kv.txn({ success: batch }));
      [batch, bytes] = [[], 0];
    };
    for await (const change of changes) {
      if (batch.length === transaction.mostChanges || bytes + sizeOf(change) > transaction.mostBytes) await commit();
      const { name, value, lease } = change;
      const key = bytesOf(prefix + name);
      batch.push(value ? { request_put: { key, value, lease } } : { request_delete_range: { key } });
      bytes += sizeOf(change);
    }
    await commit();
  }

  /** 0 if the lease has ended. */
  async secondsLeft(lease: string): Promise<number> {
    const { TTL } = await this.call(() => this.client.leaseClient.leaseTimeToLive({ ID: lease }));
    return Math.max(0, Number(TTL));
  }

  /** A new lease, which nothing renews. */
  async grant(seconds: number): Promise<string> {
    return (await this.call(() => this.client.leaseClient.leaseGrant({ TTL: seconds }))).ID;
  }

  /** A running etcd cannot be told its revision. It counts writes, so this writes until the number is reached. */
  async raiseRevision(least: number): Promise<void> {
    let { revision } = await this.position();
    if (revision >= least) return;
    const put = () => this.call(() => this.client.kv.put({ key: scratchKey }));
    while (revision < least) {
      const answers = await Promise.all(Array.from({ length: Math.min(scratchWritesAtOnce, least - revision) }, put));
      revision = Math.max(...answers.map(({ header }) => Number(header.revision)));
    }
    await this.call(() => this.client.kv.deleteRange({ key: scratchKey }));
  }
}

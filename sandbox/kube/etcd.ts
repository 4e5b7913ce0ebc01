import { ApiError, Client, type Connection } from "./client";
import { fromBase64, toBase64 } from "./objects";

interface Range {
  readonly header: { readonly revision: string };
  readonly kvs?: readonly { readonly key: string; readonly value?: string }[];
}

/** The range of all keys that begin with `prefix`. */
function under(prefix: string) {
  const end = prefix.slice(0, -1) + String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1);
  return { key: toBase64(prefix), range_end: toBase64(end) };
}

const tolerating =
  (text: string) =>
  (error: unknown): void => {
    if (!(error instanceof ApiError && error.message.includes(text))) throw error;
  };

/** What Kamaji asks of etcd, through etcd's JSON gateway. The simulators share no client with the product. */
export class EtcdClient {
  private readonly http: Client;

  constructor(connection: Connection) {
    this.http = new Client(connection);
  }

  healthy(): Promise<boolean> {
    return this.http.healthy("/health");
  }

  async keys(prefix: string): Promise<string[]> {
    const { kvs = [] } = await this.call<Range>("kv/range", { ...under(prefix), keys_only: true });
    return kvs.map(({ key }) => fromBase64(key));
  }

  /** Copies the values of one revision. Leases and revision numbers stay behind. */
  async copy(prefix: string, target: EtcdClient): Promise<void> {
    const { header, kvs = [] } = await this.call<Range>("kv/range", { ...under(prefix), keys_only: true });
    // One at a time, as the gateway limits the size of an answer.
    for (const { key } of kvs) {
      const found = await this.call<Range>("kv/range", { key, revision: header.revision });
      await target.call("kv/put", { key, value: found.kvs?.[0]?.value });
    }
  }

  async erase(prefix: string): Promise<void> {
    await this.call("kv/deleterange", under(prefix));
  }

  /** Makes a user without a password, whose role may read and write under `prefix`. */
  async grant(user: string, role: string, prefix: string): Promise<void> {
    await this.call("auth/user/add", { name: user, options: { no_password: true } }).catch(tolerating("exists"));
    await this.call("auth/role/add", { name: role }).catch(tolerating("exists"));
    await this.call("auth/role/grant", { name: role, perm: { permType: "READWRITE", ...under(prefix) } });
    await this.call("auth/user/grant", { user, role });
  }

  async revoke(user: string, role: string): Promise<void> {
    await this.call("auth/role/delete", { role }).catch(tolerating("not found"));
    await this.call("auth/user/delete", { name: user }).catch(tolerating("not found"));
  }

  close(): void {
    this.http.close();
  }

  private call<T = void>(method: string, body: object): Promise<T> {
    return this.http.call("POST", `/v3/${method}`, body);
  }
}

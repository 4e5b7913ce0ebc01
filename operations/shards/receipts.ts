/**
 * Which stacks a plan may skip. A receipt says that this very state is what these inputs give, so anything else that
 * writes the state voids it. Receipts are only a cache: without them every stack is previewed.
 */
import { readFileSync } from "node:fs";
import type { LiveObject } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import { idOf } from "../../components/model/fleet/part";
import { canonicalJson, sha256 } from "../../components/base/values/canonical";
import { dig, digText } from "../../components/base/values/data";
import { kinds } from "../../components/values/kinds";
import { manifest } from "../../components/base/kubernetes/manifest";
import { keys, secretNames, tenantId } from "../../components/base/kubernetes/names";
import type { PolicyPack } from "../pulumi/engine";
import { shortName } from "../pulumi/target";
import type { StateStamp } from "./backend";
import { codeDigest } from "./code";
import type { Layout, Member } from "./layout";

const hash = (value: unknown) => sha256(canonicalJson(value)).slice(0, 24);

function addressOf({ target, fleet }: Layout) {
  const identity = `${target.project}/${shortName(target.stack)}`;
  return {
    namespace: fleet.platform.shards.namespace,
    name: `talos-fleet-stacks-${hash(identity).slice(0, 10)}`,
    identity,
  };
}

/** The settings of sharding decide which tenants a stack has, and nothing else. */
const withoutSharding = (value: unknown) => ({ ...(value as object), shards: undefined });

function sharedInputs({ target, fleet }: Layout, packs: readonly PolicyPack[]): string {
  const today = new Date().toISOString().slice(0, 10);
  return hash({
    code: codeDigest(target.projectDir),
    config: readFileSync(target.configFile, "utf8"),
    sections: fleet.shared.map(({ value }) => withoutSharding(value)),
    packs: packs.map(({ directory, config }) => [directory.split(/[\\/]/).at(-1), config]),
    // From then on a policy's verdict depends on the date.
    day: fleet.catalog?.goldens.some(({ deprecatedAfter }) => deprecatedAfter && deprecatedAfter < today) && today,
  });
}

/** The one live value that a program follows: a renewed certificate restarts its signer. */
function renewals(certificates: readonly LiveObject[]): Map<string, number> {
  const revisions = certificates.map((certificate) => {
    const { namespace = "", name } = certificate.metadata;
    return [tenantId({ namespace, name }), Number(dig(certificate, "status", "revision") ?? 0)] as const;
  });
  return new Map(revisions.filter(([, revision]) => revision > 1));
}

export class Receipts {
  private constructor(
    private readonly layout: Layout,
    private readonly shared: string,
    private readonly stored: unknown,
    private readonly renewed: ReadonlyMap<string, number>,
    /** Why the cluster could not be read, if it could not. */
    readonly unread?: string,
  ) {}

  static async read(layout: Layout, packs: readonly PolicyPack[]): Promise<Receipts> {
    const { live } = layout.target;
    const shared = sharedInputs(layout, packs);
    try {
      const [stored, certificates] = await Promise.all([
        live.get(kinds.ConfigMap, addressOf(layout)),
        live.listIfServed(kinds.Certificate, { labelSelector: keys.tenant }),
      ]);
      return new Receipts(layout, shared, dig(stored, "data"), renewals(certificates ?? []));
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      return new Receipts(layout, shared, undefined, new Map(), error.message);
    }
  }

  private holding({ stack, part }: Member, state: StateStamp): string {
    return hash([stack, state.mark, part.tenants.map(idOf).sort()]);
  }

  private receipt(member: Member, state: StateStamp): string {
    const tenants = member.part.tenants.map((entry) => {
      const { cluster } = entry.tenant.controlPlane;
      const revision = this.renewed.get(tenantId({ ...cluster, name: secretNames(cluster).signer }));
      return [idOf(entry), [entry.section.value, revision]] as const;
    });
    return `${this.holding(member, state)}.${hash([this.shared, Object.fromEntries(tenants)])}`;
  }

  /** Whether a preview of the stack would show nothing. */
  isCurrent(member: Member): boolean {
    const { stack, state } = member;
    return state?.mark !== undefined && digText(this.stored, stack) === this.receipt(member, state);
  }

  /** Whether the stack is known to hold the tenants that are assigned to it, and no others. */
  holdsItsOwn(member: Member): boolean {
    const { stack, state } = member;
    return state?.mark !== undefined && digText(this.stored, stack)?.split(".")[0] === this.holding(member, state);
  }

  /**
   * @param proven Each stack with a state that is known to be what the inputs give.
   * @returns Why nothing could be recorded, if so.
   */
  async record(proven: readonly (readonly [Member, StateStamp])[]): Promise<string | undefined> {
    const usable = proven.filter(([, { mark }]) => mark !== undefined);
    if (this.unread || usable.length === 0) return this.unread;
    const { live } = this.layout.target;
    const { identity, ...address } = addressOf(this.layout);
    const data = Object.fromEntries(usable.map(([member, state]) => [member.stack, this.receipt(member, state)]));
    const collection = `/api/v1/namespaces/${address.namespace}/configmaps`;
    const object = manifest(kinds.ConfigMap, { ...address, annotations: { [keys.owner]: identity } });
    const create = () =>
      live.request("POST", collection, { ...object }).catch((error: unknown) => {
        if (error instanceof ClusterError && error.status === 409) return object;
        throw error;
      });
    try {
      const made = (await live.get(kinds.ConfigMap, address)) ?? (await create());
      if (!made) return `The namespace ${address.namespace} does not exist.`;
      // A merge leaves alone what other runs record at the same time.
      await live.patch(kinds.ConfigMap, address, { data });
      return undefined;
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      return error.message;
    }
  }
}

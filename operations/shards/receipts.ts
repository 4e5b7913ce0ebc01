/**
 * Which stacks a plan may skip. A receipt is a hash of a stack's inputs and of its state version, recorded in a
 * ConfigMap once the state is known to match those inputs. An edit of the inputs or any write of the state voids it.
 * Receipts are only a cache: without them every stack is previewed and updated.
 *
 * It has three parts, with dots between: what the stack holds, all its inputs, and those inputs that an update writes
 * to state although no plan shows a step for them. Only an update gives the third.
 */
import { kinds } from "../../components/base/kubernetes/kinds";
import type { Live } from "../../components/base/kubernetes/live-object";
import { manifest } from "../../components/base/kubernetes/manifest";
import { keys, secretNames, tenantId } from "../../components/base/kubernetes/names";
import { ClusterError } from "../../components/live/errors";
import { ours } from "../../components/live/view";
import { idOf } from "../../components/model/fleet/part";
import type { PolicyPack } from "../pulumi/engine";
import { shortName } from "../pulumi/target";
import type { StateVersion } from "./backend";
import { hash, type Inputs, readInputs, stillHold, unplannedInputs } from "./inputs";
import type { Layout, Member } from "./layout";

function addressOf({ target, fleet }: Layout) {
  const identity = `${target.project}/${shortName(target.stack)}`;
  return {
    namespace: fleet.platform.shards.namespace,
    name: `talos-fleet-stacks-${hash(identity).slice(0, 10)}`,
    identity,
  };
}

/** The one live value that a program follows: a renewed certificate restarts its signer. */
function renewals(certificates: readonly Live<typeof kinds.Certificate>[]): Map<string, number> {
  const revisions = certificates.map((certificate) => {
    const { namespace = "", name } = certificate.metadata;
    return [tenantId({ namespace, name }), certificate.status?.revision ?? 0] as const;
  });
  return new Map(revisions.filter(([, revision]) => revision > 1));
}

export class Receipts {
  private constructor(
    private readonly layout: Layout,
    private readonly inputs: Inputs,
    private readonly stored: Readonly<Record<string, string>> | undefined,
    private readonly renewed: ReadonlyMap<string, number>,
    /** Why the cluster could not be read, if it could not. */
    readonly unread?: string,
  ) {}

  static async read(layout: Layout, packs: readonly PolicyPack[]): Promise<Receipts> {
    const { live } = layout.target;
    const inputs = readInputs(layout, packs);
    try {
      const [stored, certificates] = await Promise.all([
        live.get(kinds.ConfigMap, addressOf(layout)),
        live.listIfServed(kinds.Certificate, ours),
      ]);
      return new Receipts(layout, inputs, stored?.data, renewals(certificates ?? []));
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      return new Receipts(layout, inputs, undefined, new Map(), error.message);
    }
  }

  private holding({ stack, part }: Member, state: StateVersion): string {
    return hash([stack, state.mark, part.tenants.map(idOf).sort()]);
  }

  private allInputs({ part }: Member): string {
    const tenants = part.tenants.map((entry) => {
      const { cluster } = entry.tenant.controlPlane;
      const revision = this.renewed.get(tenantId({ ...cluster, name: secretNames(cluster).signer }));
      return [idOf(entry), [entry.section.value, revision]] as const;
    });
    return hash([this.inputs.shared, Object.fromEntries(tenants)]);
  }

  /** The parts of the stack's receipt, if it is of this state and these tenants. */
  private partsOf(member: Member): string[] | undefined {
    const { stack, state } = member;
    const parts = this.stored?.[stack]?.split(".");
    return state?.mark !== undefined && parts?.[0] === this.holding(member, state) ? parts : undefined;
  }

  /** Whether any stack of this fleet can be skipped, and so whether receipts are worth recording. */
  get areUsed(): boolean {
    return this.inputs.allowSkipping;
  }

  /** Whether a preview of the stack would show nothing. */
  isCurrent(member: Member): boolean {
    return this.areUsed && this.partsOf(member)?.[1] === this.allInputs(member);
  }

  /** Whether an update has written to this very state all that no step shows, such as hooks and outputs. */
  isWritten(member: Member): boolean {
    return this.partsOf(member)?.[2] === unplannedInputs(this.inputs, member);
  }

  /** Whether an update with no steps would leave the state as it is. */
  needsOnlySteps(member: Member): boolean {
    return this.inputs.areAllKnown && this.isWritten(member);
  }

  /** Whether the stack is known to hold the tenants that are assigned to it, and no others. */
  holdsItsOwn(member: Member): boolean {
    return this.partsOf(member) !== undefined;
  }

  /** @returns Why the stack may still have its receipt, if so. */
  async drop({ stack }: Member): Promise<string | undefined> {
    if (this.unread) return this.unread;
    try {
      await this.layout.target.live.patch(kinds.ConfigMap, addressOf(this.layout), { data: { [stack]: null } });
      return undefined;
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      return error.message;
    }
  }

  /**
   * @param proven Each stack with a state that is known to be what the inputs give.
   * @param by What has shown that.
   * @returns Why nothing could be recorded, if so.
   */
  async record(
    proven: readonly (readonly [Member, StateVersion])[],
    by: "update" | "preview" = "update",
  ): Promise<string | undefined> {
    const usable = proven.filter(([, { mark }]) => mark !== undefined);
    if (!this.areUsed || usable.length === 0) return undefined;
    if (this.unread) return this.unread;
    if (!stillHold(this.inputs, this.layout)) return undefined;
    const receipt = (member: Member, state: StateVersion) => {
      const written = by === "update" || this.isWritten(member) ? [unplannedInputs(this.inputs, member)] : [];
      return [this.holding(member, state), this.allInputs(member), ...written].join(".");
    };
    const { live } = this.layout.target;
    const { identity, ...address } = addressOf(this.layout);
    const data = Object.fromEntries(usable.map(([member, state]) => [member.stack, receipt(member, state)]));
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

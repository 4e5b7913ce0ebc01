/** Asks Kamaji for a migration, follows it, and takes the request back if the copy does not succeed. */
import { kinds } from "../../components/base/kubernetes/kinds";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { formatDuration } from "../../components/base/values/duration";
import { type LiveCluster, poll } from "../../components/live/cluster";
import { ifReadable, unreadable } from "../../components/live/errors";
import { Refused } from "../change/draft";
import type { OnProgress } from "../common/progress";
import { type Note, readStanding, runsOn, type Standing, underWayKey } from "./standing";

/** Kamaji reads these two from the TenantControlPlane. */
const eraseKey = "kamaji.clastix.io/cleanup-prior-migration";
const timeoutKey = "kamaji.clastix.io/migration-timeout";

/** Taking a request back gets at least this many seconds, however short the time for the copy was. */
const leastToWithdraw = 120;

export class KamajiMigration {
  private said?: string;

  /** @param seconds The bound on each wait. */
  constructor(
    private readonly live: LiveCluster,
    private readonly tenant: ClusterRef,
    private readonly seconds: number,
    private readonly onProgress?: OnProgress,
  ) {}

  /** @param erase Whether the target's keys of this schema are erased first. If not, deleted objects would return. */
  async request({ plane, inner }: Standing, note: Note, erase: boolean): Promise<void> {
    // Kamaji keeps its Job, and would take one that finished long ago for this copy.
    await this.deleteJobs(inner.metadata.uid);
    await this.annotate({
      [underWayKey]: JSON.stringify(note),
      [eraseKey]: String(erase),
      [timeoutKey]: formatDuration(this.seconds),
    });
    await this.ask(plane, note.to);
  }

  /** @throws Refused unless the tenant runs on `to` in the end. */
  async follow(to: string): Promise<void> {
    const id = tenantId(this.tenant);
    let failed = false;
    const copying = await this.watch(this.seconds, async (standing) => {
      if (standing.asked !== to) {
        throw new Refused([`Something else has set the DataStore of ${id} to ${standing.asked}. Find out what.`]);
      }
      if (standing.holder === to) return true;
      this.say(
        standing.status === "Migrating"
          ? `Kamaji is copying the data. ${id} is read-only.`
          : "Waiting for Kamaji to begin.",
      );
      const jobs = await this.jobs(standing.inner.metadata.uid);
      failed = jobs.some(({ status }) =>
        status?.conditions?.some((it) => it.type === "Failed" && it.status === "True"),
      );
      return failed;
    });
    if (copying.holder !== to) {
      const late = `Kamaji did not finish the copy in ${formatDuration(this.seconds)}.`;
      return this.withdraw(copying, failed ? "Kamaji's Job failed to copy the data." : late);
    }

    const restarted = await this.watch(this.seconds, (standing) => {
      if (!runsOn(standing, to)) this.say(`The data is copied. The control plane is restarting on ${to}.`);
      return runsOn(standing, to);
    });
    if (runsOn(restarted, to)) return;
    throw new Refused([
      `The data is in ${to}, but the control plane of ${id} is ${restarted.status}, and stays read-only until it is ` +
        `Ready. See talos-fleet status, check that its pods can reach ${to}, and run this command again to go on.`,
    ]);
  }

  /** Removes the Job and the annotations. After this, nothing says that a migration was under way. */
  async tidy({ inner }: Standing): Promise<void> {
    await this.deleteJobs(inner.metadata.uid);
    await this.annotate({ [underWayKey]: null, [eraseKey]: null, [timeoutKey]: null });
  }

  /** Kamaji never gives up, and would leave the tenant read-only for good. */
  private async withdraw(standing: Standing, reason: string): Promise<never> {
    const { plane, holder: from, asked: to } = standing;
    const id = tenantId(this.tenant);
    this.say(`${reason} Going back to ${from}.`);
    // Should the copy succeed just now, going back is another migration, and must not erase what the pods still serve.
    await this.annotate({ [eraseKey]: "false" });
    await this.ask(plane, from);
    const back = await this.watch(Math.max(this.seconds, leastToWithdraw), (now) => runsOn(now, from));
    if (!runsOn(back, from)) {
      throw new Refused([
        reason,
        `Kamaji was asked to keep ${id} in ${from}, but its control plane is still ${back.status}, and it may be ` +
          "read-only. Read Kamaji's log.",
      ]);
    }
    await this.tidy(back);
    throw new Refused([
      reason,
      `${id} is still in ${from}, and takes writes again. ${to} may hold a part of its data. Check that Kamaji can ` +
        `reach both and that ${to} has room, and run this command again, for a large tenant with a longer --timeout.`,
    ]);
  }

  /** Looks until `isOver` or the time is up, and returns what it saw last. */
  private async watch(seconds: number, isOver: (now: Standing) => boolean | Promise<boolean>): Promise<Standing> {
    const look = async () => {
      const now = await readStanding(this.live, this.tenant);
      if (!now) throw new Refused([`The control plane of ${tenantId(this.tenant)} was deleted during its migration.`]);
      return { now, over: await isOver(now) };
    };
    const found = await poll(seconds, async () => {
      const seen = await ifReadable(look());
      if (seen === unreadable) this.say("Waiting: the management cluster cannot be read.");
      return seen !== unreadable && seen.over ? seen.now : undefined;
    });
    return found ?? (await look()).now;
  }

  /** Kamaji's namespace is not known here. */
  private async jobs(uid: string | undefined) {
    const { namespace, name } = this.tenant;
    const labels = { "tcp.kamaji.clastix.io/namespace": namespace, "tcp.kamaji.clastix.io/name": name };
    const jobs = await this.live.list(kinds.Job, undefined, labels);
    return jobs.filter(({ metadata }) => metadata.name === `migrate-${uid}`);
  }

  private async deleteJobs(uid: string | undefined): Promise<void> {
    for (const { metadata } of await this.jobs(uid)) await this.live.delete(kinds.Job, metadata);
    if (await poll(this.seconds, async () => (await this.jobs(uid)).length === 0 || undefined)) return;
    throw new Refused([`Kamaji's Job migrate-${uid} does not go away. Delete it, and run this command again.`]);
  }

  private annotate(annotations: Record<string, string | null>): Promise<void> {
    return this.live.patch(kinds.TenantControlPlane, this.tenant, { metadata: { annotations } });
  }

  private ask(plane: Standing["plane"], dataStoreName: string): Promise<void> {
    return this.live.patch(plane, this.tenant, { spec: { dataStoreName } });
  }

  private say(line: string): void {
    if (line !== this.said) this.onProgress?.(line);
    this.said = line;
  }
}

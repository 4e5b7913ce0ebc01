/** Carries out a survey. The journal is written before each step that a later run could not work out for itself. */
import { hostname } from "node:os";
import { kinds } from "../../components/base/kubernetes/kinds";
import { manifest } from "../../components/base/kubernetes/manifest";
import { seconds } from "../../components/base/values/duration";
import { prefixOf, withDataStore } from "../../components/live/datastore";
import type { Etcd } from "../../components/live/etcd";
import { describeTenant } from "../backup/describe";
import { closeJournal, type Journal, writeJournal } from "../backup/journal";
import { archiveKeys } from "../backup/write";
import { apply } from "../change/stack";
import type { OnProgress } from "../common/progress";
import { pulumi } from "../pulumi/commands";
import { despiteStaleLocks } from "../pulumi/locks";
import { writeKeys } from "./keys";
import { writeObjects } from "./objects";
import { sendAgain } from "./resource-sets";
import { ApiServers } from "./servers";
import { confirmSurvey, type Survey, type Writing } from "./survey";

export class Restoration {
  /** As it is on the cluster. */
  journal?: Journal;
  private readonly servers?: ApiServers;
  private readonly patience: number;

  /** @param earlierFile Where the tenant's present data is saved, unless an earlier run has done that. */
  constructor(
    private readonly survey: Survey,
    private readonly earlierFile: string,
    private readonly onProgress?: OnProgress,
  ) {
    this.journal = survey.found;
    this.patience = seconds(this.tenant.platform.timeouts.controlPlane);
    this.servers = survey.subject.plane && new ApiServers(this.live, this.tenant, this.patience);
  }

  private get live() {
    return this.survey.target.live;
  }

  private get tenant() {
    return this.survey.subject.entry.tenant.controlPlane.cluster;
  }

  private async record(journal: Journal): Promise<void> {
    await writeJournal(this.live, this.tenant, journal);
    this.journal = journal;
  }

  private async stopServers(): Promise<void> {
    if (!this.servers) return;
    this.onProgress?.("Stopping the API servers.");
    await this.servers.stop();
  }

  /** Comes after the stop, so that it has the last write. */
  private async saveEarlier(etcd: Etcd, { storage }: Writing): Promise<void> {
    const { archive, subject } = this.survey;
    this.onProgress?.(`Saving the tenant's present data to ${this.earlierFile}.`);
    const destination = { file: this.earlierFile, recipients: archive.identity.recipients };
    await archiveKeys(etcd, storage, await describeTenant(this.live, subject), destination, this.onProgress);
  }

  /** Stops the tenant and saves its data. If that fails, nothing has changed, so the tenant is let go again. */
  private async secure(etcd: Etcd, writing: Writing): Promise<void> {
    const { journal, found } = this.survey;
    if (journal.stage !== "stopping") {
      await this.record(journal);
      return this.stopServers();
    }
    const earlier = writing.hasData ? { file: this.earlierFile, host: hostname() } : undefined;
    await this.record({ ...journal, earlier });
    try {
      await this.stopServers();
      if (earlier) await this.saveEarlier(etcd, writing);
      await this.servers?.confirmStopped();
      await this.record({ ...journal, stage: "writing", earlier });
    } catch (error) {
      await this.servers?.release();
      if (found && (found.stage !== "stopping" || found.older)) await this.record(found);
      else {
        await closeJournal(this.live, this.tenant);
        this.journal = undefined;
      }
      throw error;
    }
  }

  private async write(etcd: Etcd, writing: Writing): Promise<void> {
    const { createsNamespace, subject } = this.survey;
    const { storage, keys, present, objects, raise } = writing;
    if (raise) {
      this.onProgress?.(`Raising the revision of DataStore ${storage.dataStore} from ${raise.from} to ${raise.to}.`);
      await etcd.raiseRevision(raise.to);
    }
    if (createsNamespace) await this.live.create(manifest(kinds.Namespace, { name: this.tenant.namespace }, {}));
    await this.secure(etcd, writing);
    this.onProgress?.("Writing the keys.");
    await writeKeys(etcd, prefixOf(storage.schema), keys(), present, this.onProgress);
    await this.servers?.confirmStopped();
    await writeObjects(this.live, this.tenant, objects, !subject.plane);
  }

  /** State would otherwise say that the objects exist, and keep the old control plane's address for the workers. */
  private async forgetStale(): Promise<void> {
    const { stale, target } = this.survey;
    if (!stale) return;
    this.onProgress?.(`Forgetting what stack ${stale.stack} holds of the lost tenant.`);
    const args = ["state", "delete", `--stack=${stale.stack}`, "--target-dependents", "--force", "--yes", stale.urn];
    await despiteStaleLocks(target.projectDir, [stale.stack], () => pulumi(target.projectDir, ...args));
  }

  /** @returns The journal as it was at the end. */
  async run(): Promise<Journal> {
    const { target, archive, draft, subject, writing } = this.survey;
    const { controlPlane } = subject.entry.tenant;
    await archive.confirmUnchanged();
    await confirmSurvey(this.survey);
    if (writing) await withDataStore(this.live, target, writing.storage.dataStore, (etcd) => this.write(etcd, writing));
    // The files come after the keys, so that nobody's `up` starts a tenant on half of them.
    draft.save();
    await this.forgetStale();
    const journal: Journal = { ...this.journal!, stage: "written" };
    await this.record(journal);

    if (this.servers) {
      this.onProgress?.("Starting the API servers.");
      await this.servers.release();
      if (!journal.returns) await this.servers.untilServing();
    }
    if (journal.returns || journal.credentialsGeneration) {
      this.onProgress?.("Applying the tenant.");
      await apply(target, { tenants: [this.tenant], catalog: journal.returns && draft.fleet.catalog?.managed });
    }
    if (this.servers) {
      this.onProgress?.("Having Cluster API send the bootstrap tokens and access rights again.");
      await sendAgain(this.live, controlPlane, this.patience);
    }
    await closeJournal(this.live, this.tenant);
    this.journal = undefined;
    return journal;
  }
}

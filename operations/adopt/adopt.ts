import { tenantId } from "../../components/base/kubernetes/names";
import { Draft } from "../change/draft";
import { readStashes } from "../change/stack";
import { tenantArgument } from "../change/tenant";
import { CannotRun } from "../common/outcome";
import type { OnProgress } from "../common/progress";
import { withEnvironmentLock } from "../pulumi/environment-lock";
import { openStack, shortName, type StackOptions } from "../pulumi/target";
import { type AdoptionReport, reportOf } from "./report";
import { carryOut } from "./run";
import { unknownTenants } from "./running";
import { survey } from "./survey";

export interface AdoptOptions extends StackOptions {
  /** Each as `namespace/name`, or by its name alone if the fleet has one tenant of that name. */
  readonly tenants?: readonly string[];
  /** Also adopts every tenant of the fleet that runs but is not wholly in the stack's state. */
  readonly all?: boolean;
  /** Leaves Helm's goldens to Helm, or to another stack. */
  readonly leaveGoldens?: boolean;
  /** Called as each step of `apply` begins. */
  readonly onProgress?: OnProgress;
}

export interface PreparedAdoption {
  /** What `apply` would do. */
  readonly report: AdoptionReport;
  /**
   * Writes the fleet files, applies the tenants, and removes their Helm releases without uninstalling them.
   * @throws Refused if it has to stop. A new adoption of the same tenants goes on from there.
   */
  apply(): Promise<AdoptionReport>;
}

/**
 * Works out how a stack would take over running tenants, from Cozystack's chart or after its state was lost. It changes
 * nothing.
 * @throws Refused with every reason why a tenant cannot be adopted.
 */
export async function prepareAdoption(options: AdoptOptions): Promise<PreparedAdoption> {
  const { tenants: names = [], all, leaveGoldens, onProgress } = options;
  if (names.length === 0 && !all) throw new CannotRun("Name a tenant as namespace/name, or pass --all.");
  const target = openStack(options);
  const { live } = target;
  const draft = new Draft(target.fleetPath);
  const named = names.map((name) => tenantArgument(name, draft.fleet));
  // Every shard is read, since a tenant that one of them holds must not be adopted into a second.
  const stashes = await readStashes(target);
  const lost = all ? await unknownTenants(live, draft.fleet, stashes) : [];
  const tenants = [...new Map([...named, ...lost].map((tenant) => [tenantId(tenant), tenant])).values()];

  const owner = `${target.project}/${shortName(target.stack)}`;
  const found = await survey({ live, draft, stashes, owner, takeGoldens: !leaveGoldens }, tenants);
  const report = reportOf(found, draft.changes);
  return {
    report,
    async apply() {
      await withEnvironmentLock(target, { command: "adopt", onProgress }, () =>
        carryOut(target, draft, found, onProgress),
      );
      return { ...report, done: true };
    },
  };
}

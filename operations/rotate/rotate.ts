import { seconds } from "../../components/base/values/duration";
import { Draft } from "../change/draft";
import { tenantArgument } from "../change/tenant";
import { requireWindow, type WindowOptions, windowProblem } from "../change/window";
import { CannotRun } from "../common/outcome";
import type { OnProgress } from "../common/progress";
import { withEnvironmentLock } from "../pulumi/environment-lock";
import { openStack, type StackOptions } from "../pulumi/target";
import type { Effects } from "./effects";
import type { TokenKind } from "./rotation";
import { carryOut, survey } from "./run";

export const defaultTimeout = "2h";

export interface RotateOptions extends StackOptions, WindowOptions {
  /** `namespace/name`, or the name alone if the fleet has one tenant of that name. */
  readonly tenant: string;
  readonly token: TokenKind;
  /** For a leak: revokes the old bootstrap token without waiting for the workers to be replaced. */
  readonly revokeNow?: boolean;
  /** How many seconds each wait may take. @default 7200 */
  readonly timeout?: number;
  /** Called with each edit that `apply` makes, and with what it is waiting for. */
  readonly onProgress?: OnProgress;
}

/** A rotation, as `--json` prints it. */
export interface RotationReport extends Effects {
  /** False until it has been applied. */
  readonly done: boolean;
  /** The fleet file that is edited, and must be committed afterwards. */
  readonly file: string;
  /** Why `apply` would refuse to begin now. */
  readonly outsideWindow?: string;
}

export interface PreparedRotation {
  /** What `apply` would do. */
  readonly report: RotationReport;
  /**
   * Edits the fleet file, applies the tenant, and waits until the old token is void.
   * @throws Refused if it has to stop. A new rotation of the same token goes on from there.
   */
  apply(): Promise<RotationReport>;
}

/**
 * Works out what replacing one of a tenant's tokens would restart and roll. It changes nothing.
 * @throws Refused if the tenant does not run, is not in the stack, or has other changes pending.
 */
export async function prepareRotation(options: RotateOptions): Promise<PreparedRotation> {
  const { token, revokeNow = false, timeout = seconds(defaultTimeout), onProgress } = options;
  if (revokeNow && token === "talos-token") {
    throw new CannotRun(
      "--revoke-now is for the bootstrap token. Leave it out: an old Talos token always stops at once.",
    );
  }
  const target = openStack(options);
  const draft = new Draft(target.fleetPath);
  const tenant = tenantArgument(options.tenant, draft.fleet);
  const found = await survey(target, draft, tenant, { token, revokeNow });
  const { file } = draft.placeOf(tenant, ["tokens"]).document;
  const report = { done: false, ...found.effects, file };
  return {
    report: { ...report, outsideWindow: found.disturbs ? windowProblem(draft.tenant(tenant)!, options) : undefined },
    async apply() {
      if (found.disturbs) requireWindow(draft.tenant(tenant)!, options);
      await withEnvironmentLock(target, { command: "rotate", onProgress }, () =>
        carryOut(target, found, timeout, onProgress),
      );
      return { ...report, done: true };
    },
  };
}

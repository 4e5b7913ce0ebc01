/** Has the API server tell aggregated APIs the UID of each user. */
import { minorsAhead } from "../../../base/values/version";
import { uidFlag } from "../flags/check";
import { emulatedMinor, parseFlag, parseGates, settingOf, valueOf } from "../flags/syntax";

/**
 * The user's flags, with what is missing for that. The flag came with v1.32, and its gate is on from v1.33. Kamaji keeps
 * one flag of each name, so the gate joins the user's own. A user who has turned the gate off gets neither.
 */
export function withUidHeader(own: readonly string[], version: string): string[] {
  const age = Math.min(...[version, emulatedMinor(own) ?? version].map((each) => minorsAhead(each, "v1.32")));
  const gates = parseGates(valueOf(own, "feature-gates"));
  const setting = settingOf(gates, uidFlag.gate);
  if (!(age >= 0) || setting === false) return [...own];

  const args = [...own];
  const indexOf = (name: string) => args.findLastIndex((arg) => parseFlag(arg).name === name);
  if (setting === undefined && (age === 0 || settingOf(gates, "AllBeta") === false)) {
    // The API server wants `kube:` before every gate or before none.
    const entry = `${gates[0]?.component ? "kube:" : ""}${uidFlag.gate}=true`;
    const at = indexOf("feature-gates");
    args[at < 0 ? args.length : at] = `--feature-gates=${[...gates.map(({ text }) => text), entry].join(",")}`;
  }
  return indexOf(uidFlag.name) < 0 ? [...args, `--${uidFlag.name}=${uidFlag.header}`] : args;
}

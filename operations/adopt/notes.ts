import type { Finding } from "../../components/base/checks/finding";

/** What the operator is told about one adoption before anything changes. */
export class Notes {
  /** What is different afterwards. */
  readonly changes: string[] = [];
  /** The pools whose workers are replaced. */
  readonly rolls: string[] = [];
  readonly findings: Finding[] = [];

  /** Records why the adoption cannot go ahead. */
  error(message: string): void {
    this.findings.push({ severity: "error", message });
  }

  /** Records what is not carried over: the fleet does not say it, or says it differently from what runs. */
  warning(message: string): void {
    this.findings.push({ severity: "warning", message });
  }

  messages(severity: Finding["severity"]): string[] {
    return this.findings.filter((finding) => finding.severity === severity).map(({ message }) => message);
  }
}

export const overwriteRemedy =
  "Helm may have written over the stack's objects: see `pulumi preview --refresh`, and put them back " +
  "with `pulumi up --refresh`.";

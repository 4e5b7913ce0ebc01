/** Tells how an update is going, a line at a time, which also suits a CI log. */
import { some } from "../common/lists";
import type { OnProgress } from "../common/progress";
import type { EngineRequest } from "../pulumi/engine";
import type { Step } from "../pulumi/events";
import { objectChange } from "./changes";
import { isObject, objectOf } from "./owners";

const quietSeconds = 30;

function title(step: Step): string {
  const { kind, name } = objectChange(step);
  const namespace = isObject(step) && objectOf(step).metadata.namespace;
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

export class Progress implements Pick<EngineRequest, "onStep" | "onFinding" | "onNote"> {
  private readonly running = new Map<string, Step>();
  private readonly done = new Set<string>();
  private readonly timer = setInterval(() => this.tellWaiting(), quietSeconds * 1000).unref();

  /** @param planned The URNs that the preview changes. */
  constructor(
    private readonly planned: ReadonlySet<string>,
    private readonly onProgress?: OnProgress,
  ) {}

  readonly onStep: EngineRequest["onStep"] = (step, stage) => {
    if (step.op === "same" || this.done.has(step.urn)) return;
    if (stage === "started") return void (isObject(step) && this.running.set(step.urn, step));
    this.running.delete(step.urn);
    if (this.planned.has(step.urn)) this.done.add(step.urn);
    if (!isObject(step)) return;
    const { action } = objectChange(step);
    const outcome =
      stage === "failed" ? "failed" : action === "deleted" && step.type.endsWith("Patch") ? "let go of" : action;
    this.tell(`[${this.done.size}/${this.planned.size}] ${outcome} ${title(step)}`);
  };

  readonly onFinding: EngineRequest["onFinding"] = ({ severity, message }) => {
    if (severity === "error") this.tell(`error: ${message}`);
  };

  readonly onNote: EngineRequest["onNote"] = (text) => this.tell(text);

  stop(): void {
    clearInterval(this.timer);
  }

  private tellWaiting(): void {
    const waiting = [...this.running.values()].map(title);
    if (waiting.length > 0) this.tell(`waiting for ${some(waiting)}`);
  }

  private tell(text: string): void {
    this.timer.refresh();
    this.onProgress?.(text);
  }
}

/** The waves of a rollout on one axis of time. */
import { counted } from "../../operations/common/outcome";
import { type State, tenantLinks } from "./fleet";
import { badge, type Content, html, list, table, utcText } from "./markup";

/** Times are in milliseconds. */
export interface Span {
  readonly title: string;
  readonly tenants: readonly string[];
  readonly replaced: number;
  readonly state: State;
  readonly start: number;
  /** When its workers have been replaced, and its soak begins. */
  readonly rolled: number;
  readonly end: number;
  readonly notes?: readonly string[];
}

export const waveTitle = ({ kind, ring }: { readonly kind: string; readonly ring?: string }, index: number): string =>
  `${index + 1}. ${kind === "ring" ? (ring ?? "no ring") : kind}`;

export function timeline(spans: readonly Span[]): Content {
  const from = Math.min(...spans.map(({ start }) => start));
  const to = Math.max(...spans.map(({ end }) => end));
  const share = (length: number) => (99 * length) / Math.max(1, to - from);
  // A short wave in a rollout of weeks still gets a mark.
  const bar = (part: string, start: number, end: number) =>
    html`<rect
      class="${part}"
      x="${share(start - from).toFixed(2)}%"
      width="${Math.max(1, share(end - start)).toFixed(2)}%"
      height="100%"
    />`;
  const rows = spans.map(({ title, tenants, replaced, state, start, rolled, end, notes = [] }) => [
    title,
    [
      html`<details>
        <summary>${counted(tenants.length, "tenant")}, ${counted(replaced, "VM")}</summary>
        ${tenantLinks(tenants, Infinity)}
      </details>`,
      list(notes),
    ],
    badge(state.tone, state.name),
    utcText(start),
    html`<svg class="${state.tone}" role="img" aria-label="until ${utcText(end)}">
      ${end > rolled && bar("soak", rolled, end)}${bar("roll", start, rolled)}
    </svg>`,
  ]);
  if (spans.length === 0) return false;
  const header = ["Wave", "Tenants", "State", "Start (UTC)", `${utcText(from)} to ${utcText(to)}; the soak is pale`];
  return html`<div class="timeline">${table("Waves", header, rows)}</div>`;
}

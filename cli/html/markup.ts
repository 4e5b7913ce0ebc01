/** HTML from templates in which every value is text, unless it was itself made by `html`. */
import { printable } from "../text";

export class Html {
  constructor(readonly source: string) {}
}

export type Content = Html | string | number | false | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Html) return content.source;
  if (content === undefined || content === false) return "";
  if (typeof content === "object") return content.map(sourceOf).join("");
  return printable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Attributes must be quoted. The templates' own indentation is dropped, since a page may hold thousands of them. */
export const html = (parts: TemplateStringsArray, ...values: Content[]): Html =>
  new Html(parts.map((part, i) => part.replace(/\n\s*/g, "\n") + sourceOf(values[i])).join(""));

export const list = (items: readonly Content[]): Content =>
  items.length > 0 &&
  html`<ul>
    ${items.map((item) => html`<li>${item}</li>`)}
  </ul>`;

/** The first cell of a row is its heading. It scrolls by itself on a narrow screen, also from the keyboard. */
export const table = (label: string, header: readonly string[], rows: readonly (readonly Content[])[]): Content =>
  rows.length > 0 &&
  html`<div class="scroll" role="group" aria-label="${label}" tabindex="0">
    <table>
      <thead>
        <tr>
          ${header.map((title) => html`<th scope="col">${title}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          ([first, ...rest]) =>
            html`<tr>
              <th scope="row">${first}</th>
              ${rest.map((cell) => html`<td>${cell}</td>`)}
            </tr>`,
        )}
      </tbody>
    </table>
  </div>`;

/** Pairs without a value are left out. */
export const facts = (pairs: Record<string, Content>): Html =>
  html`<dl>
    ${Object.entries(pairs).map(
      ([term, value]) =>
        value &&
        html`<div>
          <dt>${term}</dt>
          <dd>${value}</dd>
        </div>`,
    )}
  </dl>`;

export const section = (id: string, title: string, body: Content): Content =>
  body &&
  html`<section aria-labelledby="${id}">
    <h2 id="${id}">${title}</h2>
    ${body}
  </section>`;

/** What a colour means. Each has a shape too. */
export type Tone = "good" | "busy" | "warn" | "bad" | "idle";

export const badge = (tone: Tone, text: string): Html => html`<span class="badge ${tone}">${text}</span>`;

/** Such as `2027-01-09 02:00`, in UTC. */
export const utcText = (time: number): string => new Date(time).toISOString().slice(0, 16).replace("T", " ");

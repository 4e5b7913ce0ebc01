/** One file that needs nothing else. Its policy lets it run its own script and style, and load nothing. */
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import type { Command } from "commander";
import { CannotRun } from "../../operations/common/outcome";
import { type Content, Html, html, utcText } from "./markup";
import { script } from "./script";
import { style } from "./style";

export interface Page {
  readonly title: string;
  /** A sentence or two under the title. */
  readonly lead: Content;
  readonly now: number;
  readonly sections: readonly Content[];
}

const allowed = (source: string) => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

export function pageText({ title, lead, now, sections }: Page): string {
  const policy = `default-src 'none'; style-src ${allowed(style)}; script-src ${allowed(script)}; base-uri 'none'; form-action 'none'`;
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title}</title>
        ${new Html(`<style>${style}</style>`)}
      </head>
      <body>
        <header>
          <p class="quiet">talos-fleet · ${utcText(now)} UTC</p>
          <h1>${title}</h1>
          <p>${lead}</p>
        </header>
        <main>${sections}</main>
        ${new Html(`<script>${script}</script>`)}
      </body>
    </html>`;
  return `${page.source}\n`;
}

export const withHtml = (command: Command): Command =>
  command.option("--html <file>", "also write it as one web page that needs no other file");

export function writePage(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new CannotRun(`--html: ${file} cannot be written (${code}). Give another path.`, { cause: error });
  }
}

/** Written first, so that a bad path is found before the work, and an earlier page cannot pass for this one. */
export function reservePage(file: string): void {
  const lead = "The command that writes this page is still running, or has failed.";
  writePage(file, pageText({ title: "No report", lead, now: Date.now(), sections: [] }));
}

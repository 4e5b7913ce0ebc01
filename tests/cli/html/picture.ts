/** `npm run picture`: draws docs/status.png from a made-up fleet. It needs Chromium, and is best with the font Inter. */
import { statusPage } from "../../../cli/html/status";
import { launch } from "./browser";
import { sampleStatus, sampleTime } from "./samples";

async function main() {
  const browser = await launch();
  const page = await browser.newPage({ viewport: { width: 1180, height: 1000 } });
  await page.setContent(statusPage(sampleStatus(72), "production", sampleTime));
  const { y, height } = await page.getByRole("region", { name: "Waves" }).boundingBox();
  await page.screenshot({ path: "docs/status.png", clip: { x: 0, y: 0, width: 1180, height: y + height + 14 } });
  await browser.close();
}

void main();

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { planPage } from "../../../cli/html/plan";
import { statusPage } from "../../../cli/html/status";
import { useFolder } from "../../operations/restore/support";
import { chromiumPath, launch } from "./browser";
import { samplePlan, sampleStatus, sampleTime } from "./samples";

const axe = readFileSync(require.resolve("axe-core/axe.min.js"), "utf8");

/** Would end an attribute, an element or a comment, or start one, if it were not escaped. */
const markup = `"'></script></title><!-- <img src=x.png id="planted"> &lt; \${x}`;

/** Adds it to every text but the keys' that a program chooses from a fixed list, or that hold a time. */
function withMarkup(value, key = "") {
  if (Array.isArray(value)) return value.map((item) => withMarkup(item, key));
  if (value && typeof value === "object")
    return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, withMarkup(part, name)]));
  const fixed = /^(state|severity|kind|action|verdict|apiServer|timeZone|start|end|soak|.*(At|Since))$/;
  return typeof value === "string" && !fixed.test(key) ? value + markup : value;
}

const pages = {
  status: (count, edit = (data) => data) => statusPage(edit(sampleStatus(count)), edit("production"), sampleTime),
  plan(count, edit = (data) => data) {
    const { plan, members } = edit(samplePlan(count));
    return planPage(plan, { members, isWhole: true, now: sampleTime });
  },
};

describe("the web pages, in Chromium", () => {
  if (!chromiumPath) return void it.skip("skipped: chromium is not on PATH");
  const inFolder = useFolder();
  let browser, context, page, faults;

  before(async () => (browser = await launch()));
  after(() => browser?.close());
  afterEach(() => context?.close());

  /** From a file, with no network. Whatever the page asks for or complains of is a fault. */
  async function open(text, options = {}) {
    const file = inFolder("page.html");
    writeFileSync(file, text);
    context = await browser.newContext({ offline: true, ...options });
    context.setDefaultTimeout(0);
    page = await context.newPage();
    faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
    await page.goto(pathToFileURL(file).href);
  }

  const shown = () => page.locator(".tenant:not([hidden]) > summary b").allTextContents();
  const count = () => page.locator("output").textContent();
  const unfold = () => page.evaluate('document.querySelectorAll("details").forEach((it) => (it.open = true))');
  const overflow = () => page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth");

  /** For a look at them: set SCREENSHOTS to a folder. */
  async function keep(name) {
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }

  for (const [name, make] of Object.entries(pages)) {
    it(`${name}: 3 tenants meet axe's rules in light and dark, and fit a phone`, async () => {
      await open(make(3), { viewport: { width: 1180, height: 2000 } });
      assert.deepEqual([await count(), faults], ["3 of 3 shown", []]);
      await unfold();
      await page.evaluate(axe);
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        const { violations, passes } = await page.evaluate("axe.run({ preload: false })");
        assert.deepEqual(
          violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
          [],
        );
        assert.ok(passes.some(({ id }) => id === "color-contrast"));
        await keep(`${name}-3-${colorScheme}`);
      }
      await page.setViewportSize({ width: 375, height: 2000 });
      await keep(`${name}-3-phone`);
      assert.equal(await overflow(), 0);
    });

    it(`${name}: 1,000 tenants can be filtered, and a link opens one that is filtered out`, async () => {
      await open(make(1000), { viewport: { width: 1180, height: 2000 } });
      await keep(`${name}-1000`);
      assert.deepEqual([await count(), await overflow()], ["1000 of 1000 shown", 0]);
      assert.equal(await page.locator(".dots i").count(), 1000);

      await page.locator("[name=words]").fill("  MAPS-12 canary ");
      assert.deepEqual(await shown(), ["tenant-maps/maps-12", "tenant-maps/maps-120", "tenant-maps/maps-123"]);
      await page.locator("[name=version]").selectOption("v1.33");
      assert.equal(await count(), "0 of 1000 shown");

      const cell = page.locator('.counts a[data-ring="early"]').last();
      await cell.press("Enter");
      assert.equal(await count(), `${parseInt(await cell.textContent())} of 1000 shown`);

      await page.locator(".timeline summary").first().press("Enter");
      await page.locator(".timeline a").first().press("Enter");
      assert.deepEqual(await page.locator(".tenant[open]:not([hidden]) > summary b").allTextContents(), [
        "tenant-shop/shop-1",
      ]);
      assert.deepEqual([await count(), faults], ["1000 of 1000 shown", []]);
    });

    it(`${name}: users' text stays text`, async () => {
      await open(make(3, withMarkup));
      assert.equal(await page.locator("#planted, img").count(), 0);
      assert.equal(await page.locator("script").count(), 1);
      assert.ok((await page.title()).endsWith(`production${markup}`));
      await page.locator("[name=ring]").selectOption(`canary${markup}`);
      assert.deepEqual([await shown(), faults], [[`tenant-shop/shop-1${markup}`], []]);
    });
  }

  it("plan: sorts tenants by effect, and lays the waves out after one another and in their windows", async () => {
    await open(pages.plan(3));
    const cells = (selector) => page.locator(selector).allInnerTexts();
    assert.deepEqual(await cells(".tenant > summary .badge"), ["at risk", "disturbed", "unchanged"]);
    assert.deepEqual(await cells(".timeline td:nth-child(4)"), ["2026-08-12 09:30", "2026-08-12 20:00"]);
    assert.equal(await page.locator(".timeline svg").last().getAttribute("aria-label"), "until 2026-08-12 20:55");
    // The window closes at 02:00 UTC, when only 7 of these waves have begun.
    await page.setContent(pages.plan(700));
    assert.deepEqual((await cells(".timeline td:nth-child(4)")).slice(7, 9), ["2026-08-13 01:30", "2026-08-13 20:00"]);
    const { plan, members } = samplePlan(3);
    assert.match(
      planPage({ ...plan, id: undefined }, { members, isWhole: true, now: sampleTime }),
      /data-state="not known"/,
    );
  });

  it("are whole without scripts, and then offer no filter", async () => {
    await open(pages.status(3), { javaScriptEnabled: false });
    assert.deepEqual([(await shown()).length, await page.locator("form").isVisible()], [3, false]);
  });
});

// Uses the HTML reports in ./reports in Chromium, as a reader would, and leaves screenshots beside them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const load = createRequire(`${process.cwd()}/`);
const executablePath = execFileSync("which", ["chromium"]).toString().trim();
const browser = await load("playwright-core").chromium.launch({ executablePath });
const PHONE = { viewport: { width: 375, height: 740 }, deviceScaleFactor: 2 };
const FAILED = "arcus/server/documented/info/response";

async function using(name, options, use) {
  const context = await browser.newContext({ offline: true, viewport: { width: 1100, height: 800 }, ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  const started = performance.now();
  await page.goto(pathToFileURL(`reports/${name}.html`).href);
  await use(page, started);
  assert.deepEqual(faults, []);
  await context.close();
}

const shown = (page, selector) => page.locator(`${selector}.item:not([hidden])`).count();

for (const [look, options] of Object.entries({ light: {}, dark: { colorScheme: "dark" }, phone: PHONE })) {
  for (const [name, verdict] of [["passing", "Conformant"], ["failing", "Not conformant"], ["compared", "Conformance, side by side"]]) {
    await using(name, options, async (page) => {
      assert.equal(await page.locator("h1").innerText(), verdict);
      await page.screenshot({ path: `reports/${name}-${look}.png` });
      if (name === "failing") {
        await page.evaluate((id) => (location.hash = id), FAILED);
        await page.locator("mark").first().waitFor();
        await page.screenshot({ path: `reports/case-${look}.png` });
      }
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "it scrolls sideways");
      await page.evaluate(load("axe-core").source);
      const { violations } = await page.evaluate(() => axe.run({ runOnly: ["wcag2a", "wcag2aa"] }));
      assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
    });
  }
}

// By keyboard alone: from a search to a requirement, its case, and the bytes at fault.
await using("failing", {}, async (page) => {
  const all = await shown(page, ".case");
  await page.keyboard.press("/");
  await page.keyboard.type("arcus-9 six typed");
  assert.deepEqual([await shown(page, "tr"), await shown(page, ".case")], [1, 0]);
  for (const key of [...Array(6).fill("Tab"), "Enter", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.locator(".case[open] mark").first().waitFor();
  assert.equal(await shown(page, ".case"), all);
  const marked = await page.locator(".case[open] .message").first().locator("mark").allInnerTexts();
  assert.deepEqual(marked, ["33", "3"]);
  assert.equal(await page.locator(".case[open] dt.marked").first().innerText(), "payload.players");
  await page.getByLabel(/passed/).press("Space");
  assert.equal(await shown(page, ".case"), await page.locator(".case:not([data-outcome=passed])").count());
});

await using("hostile", {}, async (page) => {
  await page.locator(".case > summary").click();
  await page.locator(".message").first().waitFor();
  assert.match(await page.locator(".message").first().innerText(), /<img src=x onerror/);
  assert.equal(await page.locator("img").count(), 0);
  assert.doesNotMatch(await page.locator("body").innerText(), /[\x1b\u202e]/);
});

await using("large", {}, async (page, started) => {
  await page.locator(".case > summary").first().click();
  await page.locator(".event").first().waitFor();
  console.log(`10,000 cases: the page and its first case open in ${Math.round(performance.now() - started)} ms`);
  await page.locator("#search").fill("row-9999");
  assert.equal(await shown(page, ".case"), 1);
});

await browser.close();
console.log("ok browser");

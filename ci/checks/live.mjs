// Watches a mock's live page in Chromium, runs the manual's curl commands on it, and leaves screenshots in ./reports.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { connect } from "node:net";
import { createInterface } from "node:readline";

const load = createRequire(`${process.cwd()}/`);
const executablePath = execFileSync("which", ["chromium"]).toString().trim();
const browser = await load("playwright-core").chromium.launch({ executablePath });
const MARKUP = "<img src=x onerror=alert(1)>";

async function start(environment = {}) {
  const options = { stdio: ["ignore", "pipe", "ignore"], env: { ...process.env, ...environment } };
  const mock = spawn("netconform", ["mock", "rcon", "--admin", "0", "--set", "ping_interval=30s"], options);
  process.on("exit", () => mock.kill());
  return JSON.parse(await once(createInterface(mock.stdout), "line")).listening;
}

async function say(client, text) {
  client.write(`RCON 1 ${text}\0`);
  await once(client, "data");
}

const { tcp, admin } = await start();
const client = connect(tcp.split(":")[1], "127.0.0.1").on("error", () => {});
const page = await browser.newPage({ viewport: { width: 1100, height: 640 } });
const faults = [];
page.on("pageerror", (error) => faults.push(error));
page.on("dialog", (dialog) => faults.push(dialog.message()));
await page.goto(`http://${admin}/`);
await page.locator("#connections li").waitFor();

await fetch(`http://${admin}/rules`, { method: "POST", body: "{received: {text: save}, delay: 50ms}" });
for (const text of ["CMD status", "AUTH LetMeIn42", "CMD save", `CMD echo -text=${MARKUP}`, "PING now"]) await say(client, text);
await page.locator("#findings li", { hasText: "RCON-5" }).waitFor();
await page.locator("#entries li", { hasText: "PING" }).first().locator("summary").click();
assert.match(await page.locator("#entries details[open]").innerText(), /MUST RCON-5[^]*"type": "ping"[^]*52 43 4f 4e/);
await page.locator("#state", { hasText: /"logged_in": \[\s+1/ }).waitFor();
assert.ok((await page.locator("#entries").innerText()).includes(MARKUP));
assert.equal(await page.locator("img").count(), 0);
assert.doesNotMatch(await page.content(), /LetMeIn42|4c 65 74/);

for (const [look, colorScheme, width] of [["light", "light", 1100], ["dark", "dark", 1100], ["phone", "light", 375]]) {
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize({ width, height: 640 });
  await page.screenshot({ path: `reports/live-${look}.png` });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "it scrolls sideways");
  await page.evaluate(load("axe-core").source);
  assert.deepEqual(await page.evaluate(async () => (await axe.run()).violations.map(({ id }) => id)), []);
}
await page.fill("#filter", "echo");
assert.equal(await page.locator("#entries li:not([hidden])").count(), 1);

// A page from another port must not be able to reset the mock.
const elsewhere = createServer((_, response) => response.end("<title>elsewhere</title>")).listen(0, "127.0.0.1");
await once(elsewhere, "listening");
const foreign = await browser.newPage();
await foreign.goto(`http://127.0.0.1:${elsewhere.address().port}/`);
await foreign.evaluate((url) => fetch(url, { method: "POST", mode: "no-cors" }), `http://${admin}/reset`);
assert.equal((await (await fetch(`http://${admin}/connections`)).json()).length, 1);

const commands = readFileSync(new URL("../../docs/admin.md", import.meta.url), "utf8").match(/^curl .*/gm);
for (const command of commands) {
  const answer = execFileSync("sh", ["-c", `${command.replace("localhost:8000", admin)} --silent --noproxy '*'`]);
  assert.equal(JSON.parse(answer).error, undefined, command);
}
await page.locator("#entries li").first().waitFor({ state: "detached" });

const guarded = await start({ NETCONFORM_ADMIN_TOKEN: "0123456789abcdef" });
await page.goto(`http://${guarded.admin}/`);
await page.fill("#token", "0123456789abcdef");
await page.keyboard.press("Enter");
await page.locator("#status.running").waitFor();

assert.deepEqual(faults, []);
await browser.close();
console.log(`the live page works, and so do ${commands.length} curl commands`);
process.exit();

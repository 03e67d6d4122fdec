import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";

test("the regions are asked for", async (t) => {
  const mock = spawn("netconform", ["mock", "matchmaking", "--admin", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => mock.kill());
  const { http, admin } = JSON.parse(await once(createInterface(mock.stdout), "line")).listening;
  const call = (method, path, body) => fetch(`http://${admin}${path}`, { method, body: JSON.stringify(body) });

  await call("PATCH", "/settings", { regions: ["EU", "NA"] });
  assert.deepEqual(await (await fetch(`http://${http}/api/v1/config/MATCH_MAKING_REGIONS/raw`)).json(), ["EU", "NA"]);
  assert.ok((await call("POST", "/expect", { received: { type: "regions" } })).ok);
});

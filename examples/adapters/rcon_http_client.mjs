// An adapter for `netconform run rcon/client`, around a small HTTP client that stands for your library.
// Its argument is the port: --spawn 'node rcon_http_client.mjs {port.http}'
import { createInterface } from "node:readline";

const server = `http://${process.env.NETCONFORM_HOST}:${process.argv[2]}`;

async function run(line) {
  const [name, ...options] = line.split(" -");
  const pairs = options.map((option) => option.split(/=(.*)/s, 2));
  const query = new URLSearchParams([["key", process.env.NETCONFORM_PASSWORD], ...pairs]);
  const body = await (await fetch(`${server}/rcon/${encodeURIComponent(name)}?${query}`)).json();
  if (body.Success !== true) throw new Error(body.Error);
  return body.Output;
}

for await (const line of createInterface({ input: process.stdin })) {
  const { op, text } = JSON.parse(line);
  const result =
    op === "command"
      ? await run(text).then((value) => ({ ok: true, value }), (error) => ({ ok: false, error: error.message }))
      : { unsupported: true };
  console.log(JSON.stringify(result));
}

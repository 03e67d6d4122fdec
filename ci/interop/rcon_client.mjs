// The adapter for rcon-client.
import { host, load, port, serve } from "./adapter.mjs";

const { Rcon } = load("rcon-client");
const client = new Rcon({ host, port, password: process.env.NETCONFORM_PASSWORD });
// Node ends a process whose `error` event has no listener. The pending call is rejected as well.
client.on("error", console.error);

await serve({
  login: async () => void (await client.connect()),
  command: ({ text }) => client.send(text),
  commands: ({ texts }) => Promise.all(texts.map((text) => client.send(text))),
});

// Adapters for Steam query clients: `steam_clients.mjs gamedig|steam-server-query`.
import { host, load, port, serve } from "./adapter.mjs";

const address = `${host}:${port}`;
const hex = (text) => Buffer.from(text).toString("hex");

const libraries = {
  gamedig() {
    const { GameDig } = load("gamedig");
    const query = (more) => GameDig.query({ type: "arma3", host, port, givenPortOnly: true, ...more });
    return {
      async info() {
        const { name, map, numplayers, maxplayers, version, connect, raw } = await query();
        const keywords = raw.tags?.join(",");
        const numbers = { players: numplayers, max_players: maxplayers, port: Number(connect.split(":")[1]) };
        return { name, map, folder: raw.folder, game: raw.game, version, keywords, ...numbers };
      },
      app_id: async () => (await query()).raw.appId,
      tags: async () => Object.fromEntries((await query()).raw.tags.filter(Boolean).map((tag) => [tag[0], tag.slice(1)])),
      players: async () => (await query()).raw.players.map((player) => ({ ...player, duration: player.time })),
      rules: async () => (await query({ requestRules: true })).raw.rules,
      pages: async () => Object.values((await query({ requestRules: true })).raw.rules).map(hex),
    };
  },
  "steam-server-query"() {
    const library = load("steam-server-query");
    const rules = async () => (await library.queryGameServerRules(address)).rules;
    return {
      async info() {
        const { maxPlayers, serverId, gameId, ...rest } = await library.queryGameServerInfo(address);
        return { ...rest, max_players: maxPlayers };
      },
      app_id: async () => Number((await library.queryGameServerInfo(address)).gameId & 0xffffffn),
      players: async () => (await library.queryGameServerPlayer(address)).players,
      rules: async () => Object.fromEntries((await rules()).map(({ name, value }) => [name, value])),
      pages: async () => (await rules()).map(({ value }) => hex(value)),
      servers({ region, filter }) {
        const pairs = [...filter.matchAll(/\\([^\\]*)\\([^\\]*)/g)].map(([, key, value]) => [key, value]);
        return library.queryMasterServer(address, region, Object.fromEntries(pairs));
      },
    };
  },
};

await serve(libraries[process.argv[2]]());

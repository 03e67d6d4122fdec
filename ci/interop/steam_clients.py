"""Adapters for Steam query clients: `steam_clients.py python-a2s|opengsq|little-a2s|qstat`."""

import asyncio
import json
import re
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from adapter import ADDRESS, Operations, serve


def python_a2s() -> Operations:
    import a2s

    def info(_: object) -> dict[str, Any]:
        found = asdict(a2s.info(ADDRESS))
        return found | {"name": found["server_name"], "map": found["map_name"], "players": found["player_count"]}

    return {
        "info": info,
        "app_id": lambda _: a2s.info(ADDRESS).game_id & 0xFFFFFF,
        "players": lambda _: [asdict(player) for player in a2s.players(ADDRESS)],
        "rules": lambda _: a2s.rules(ADDRESS),
        "pages": lambda _: [page.encode().hex() for _, page in sorted(a2s.rules(ADDRESS).items())],
    }


def opengsq() -> Operations:
    from opengsq.protocols import Source

    server = Source(*ADDRESS)
    return {
        "info": lambda _: asdict(asyncio.run(server.get_info())),
        "app_id": lambda _: asyncio.run(server.get_info()).game_id & 0xFFFFFF,
        "players": lambda _: [asdict(player) for player in asyncio.run(server.get_players())],
        "rules": lambda _: dict(asyncio.run(server.get_rules())),
        "pages": lambda _: [page.encode().hex() for _, page in sorted(asyncio.run(server.get_rules()))],
    }


def little_a2s() -> Operations:
    from little_a2s import A2S, Arma3Rules

    server = A2S.from_addr(*ADDRESS)

    def info(_: object) -> dict[str, Any]:
        found = asdict(server.info())
        return found | (found["extra"] or {})

    def mods(_: object) -> dict[str, Any]:
        found = Arma3Rules.from_rules(server.rules())
        return {"mods": [{"id": mod.steam_id, "name": mod.name} for mod in found.mods], "signatures": found.signatures}

    return {
        "info": info,
        "app_id": lambda _: server.info().extra.game_id & 0xFFFFFF,
        "players": lambda _: [asdict(player) for player in server.players()],
        "rules": lambda _: server.rules().decode(),
        "pages": lambda _: [page.hex() for _, page in sorted(server.rules().items())],
        "mods": mods,
    }


def qstat() -> Operations:
    place = "{}:{}".format(*ADDRESS)

    def query(*options: str) -> Any:
        printed = subprocess.check_output(["quakestat", "-json", "-nnx", "-ts", *options, "-a2s", place])
        [found] = json.loads(printed.decode(errors="replace"), strict=False)
        if found["status"] != "online":
            raise OSError(found["status"])
        return found

    def info(_: object) -> dict[str, Any]:
        found = query("-R")
        rules = found["rules"]
        counts = {"players": found["numplayers"], "max_players": found["maxplayers"], "port": int(rules.get("game_port", 0))}
        texts = {"folder": rules["gamedir"], "game": rules["gamename"], "version": rules["version"]}
        return counts | texts | {"name": found["name"], "map": found["map"], "keywords": rules.get("game_tags")}

    def seconds(time: str) -> int:
        return sum(int(count) * {"h": 3600, "m": 60}.get(unit, 1) for count, unit in re.findall(r"(\d+)(\w?)", time))

    def servers(operation: dict[str, Any]) -> list[str]:
        # It filters by folder, and has no option for an app id.
        with tempfile.TemporaryDirectory() as folder:
            listed = Path(folder, "list")
            options = f"-stm,outfile,game=arma3,region={operation['region']}"
            subprocess.run(["quakestat", options, f"{place},{listed}"], check=True, stdout=subprocess.DEVNULL)
            return listed.read_text().split()[1::2]

    return {
        "info": info,
        "players": lambda _: [each | {"duration": seconds(str(each["time"]))} for each in query("-P")["players"]],
        "rules": lambda _: query("-R")["rules"],
        "servers": servers,
    }


libraries = {"python-a2s": python_a2s, "opengsq": opengsq, "little-a2s": little_a2s, "qstat": qstat}
serve(libraries[sys.argv[1]]())

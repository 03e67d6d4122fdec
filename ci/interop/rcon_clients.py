"""Adapters for Source RCON and BattlEye clients: `rcon_clients.py LIBRARY PROFILE`."""

import os
import sys
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any

from adapter import ADDRESS, Operations, serve

PASSWORD = os.environ["NETCONFORM_PASSWORD"]
PROFILE = sys.argv[2]
TIMEOUT = 2


def background_loop() -> Callable[[Coroutine[Any, Any, Any]], Any]:
    """Runs coroutines on a loop that goes on between operations, as an application's would."""
    import asyncio
    import threading

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return lambda coroutine: asyncio.run_coroutine_threadsafe(coroutine, loop).result()


def rcon_source() -> Operations:
    from rcon.source import Client

    client = Client(*ADDRESS, passwd=PASSWORD, timeout=TIMEOUT)
    return {"login": lambda _: client.connect(login=True), "command": lambda op: client.run(op["text"])}


def rcon_battleye() -> Operations:
    from rcon.battleye import Client

    messages: deque[Any] = deque()
    client = Client(*ADDRESS, passwd=PASSWORD, timeout=TIMEOUT, message_handler=messages.append)

    def log(_: object) -> Any:
        if not messages:
            client.receive_transaction()
        return messages.popleft().message

    return {"login": lambda _: client.connect(login=True), "command": lambda op: client.run(op["text"]), "log": log}


def aio_mc_rcon() -> Operations:
    from aiomcrcon import Client

    run, client = background_loop(), Client(*ADDRESS, PASSWORD)
    return {"login": lambda _: run(client.connect()), "command": lambda op: run(client.send_cmd(op["text"]))[0]}


def rconx() -> Operations:
    from rconx import RconClient

    preset = {"generic": "srcds", "srcds": "srcds", "minecraft": "minecraft"}.get(PROFILE, "single_packet")
    client = RconClient.create(*ADDRESS, preset=preset)
    return {
        "login": lambda _: client.connect_and_authenticate(PASSWORD, timeout=TIMEOUT),
        "command": lambda op: client.execute(op["text"], timeout=TIMEOUT).text,
    }


def berconpy() -> Operations:
    import asyncio

    from berconpy import RCONClient

    run, client = background_loop(), RCONClient()
    messages: asyncio.Queue[str] = asyncio.Queue()
    client.add_listener("on_message", messages.put)
    connection = client.connect(*ADDRESS, PASSWORD)

    async def commands(texts: list[str]) -> list[str]:
        return list(await asyncio.gather(*map(client.send_command, texts)))

    return {
        "login": lambda _: run(connection.__aenter__()) and None,
        "command": lambda op: run(client.send_command(op["text"])),
        "commands": lambda op: run(commands(op["texts"])),
        "log": lambda _: run(asyncio.wait_for(messages.get(), TIMEOUT)),
    }


rcon = rcon_battleye if PROFILE in ("arma", "reforger") else rcon_source
serve({"rcon": rcon, "aio-mc-rcon": aio_mc_rcon, "rconx": rconx, "berconpy": berconpy}[sys.argv[1]]())

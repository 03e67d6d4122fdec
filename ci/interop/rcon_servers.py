"""Source RCON servers around two libraries: `rcon_servers.py rconx|rcon-server LONG_OUTPUT`."""

import asyncio
import os
import sys
from typing import Any

from adapter import ADDRESS

PASSWORD = os.environ["NETCONFORM_PASSWORD"]


def output(line: str) -> str:
    name, _, arguments = line.partition(" ")
    return {"status": "players: 3", "echo": arguments, "noop": "", "long": sys.argv[2]}.get(name, "Unknown command")


def rconx() -> None:
    from rconx import RconServer

    RconServer(*ADDRESS, authentication=PASSWORD, command_handler=lambda line, _: output(line.text)).serve()


def rcon_server() -> None:
    from rcon_server.rcon_message import RCONMessage
    from rcon_server.rcon_server import RCONServer

    def handle(packet: Any, connection: Any) -> None:
        connection.send_packet(RCONMessage(id=packet.id, type=0, body=output(packet.body)))

    server = RCONServer(ADDRESS, PASSWORD)
    server.handle_execcommand = handle
    asyncio.run(server.listen())


{"rconx": rconx, "rcon-server": rcon_server}[sys.argv[1]]()

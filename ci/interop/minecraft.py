"""mcstatus against the described Minecraft example: it reads the mock, and the client suite judges it."""

import json
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import version

from mcstatus import JavaServer
from running import NETCONFORM, run, verdicts
from subjects import HERE

DESCRIPTION = HERE.parent.parent / "examples/minecraft/minecraft.yaml"
# The timeout is generous, since a loaded machine must not change a verdict.
TIMEOUT = 30
CLIENT = f"import sys; from mcstatus import JavaServer; JavaServer(sys.argv[1], int(sys.argv[2]), {TIMEOUT}).status()"


def reading() -> Iterator[str]:
    command = [NETCONFORM, "mock", str(DESCRIPTION), "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as mock:
        try:
            assert mock.stdout
            host, port = json.loads(mock.stdout.readline())["listening"]["tcp"].split(":")
            server = JavaServer(host, int(port), TIMEOUT)
            status = server.status(tries=1)
            # This raises unless the pong has the ping's random payload.
            server.ping(tries=1)
        finally:
            mock.terminate()
        faults = mock.communicate()[1].splitlines()
    players, names = status.players, [player.name for player in status.players.sample or []]
    yield f"# mcstatus {version('mcstatus')} reads the Minecraft mock, which logs {len(faults)} faults"
    yield f"mcstatus version {status.version.name} {status.version.protocol}"
    yield f"mcstatus players {players.online}/{players.max} {' '.join(names)}"
    yield f"mcstatus motd {status.motd.to_plain()!a}"


def all_verdicts() -> Iterator[str]:
    yield from reading()
    client = [sys.executable, "-c", CLIENT, "{host}", "{port}"]
    yield from verdicts("mcstatus", run("mcstatus", f"{DESCRIPTION}/client", client, "--set", f"timeout={TIMEOUT}s"))

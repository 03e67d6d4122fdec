"""The third-party programs, and what each is judged under."""

import json
import sys
import tomllib
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

HERE = Path(__file__).resolve().parent
LONG_OUTPUT = "".join(f"line {number:04} of many\n" for number in range(500)) + "end"
SERVER_SETTINGS = ("command=status", "output=players: 3", "echo_command=echo", "quiet_command=noop", "max_strikes=99", "long_output_is=all")


@dataclass(frozen=True)
class Subject:
    name: str
    registry: str
    suite: str
    # What its own documentation says that it supports.
    profiles: tuple[str, ...]
    # `{profile}` is filled in.
    command: tuple[str | Path, ...]
    settings: tuple[str, ...] = ()

    def version(self) -> str:
        if self.registry == "PyPI":
            return version(self.name)
        if self.registry == "npm":
            return str(json.loads((HERE / "package.json").read_text())["dependencies"][self.name])
        locked = tomllib.loads((HERE / "crates/Cargo.lock").read_text())["package"]
        return str(next(package["version"] for package in locked if package["name"] == self.name))


def python(script: str, *arguments: str) -> tuple[str | Path, ...]:
    return (sys.executable, "-B", HERE / script, *arguments)


def source_client(name: str, registry: str, profiles: str, command: tuple[str | Path, ...]) -> Subject:
    # Long pauses, since a client that reads whatever has come must not be let off by a loaded machine.
    return Subject(name, registry, "source-rcon/client", tuple(profiles.split()), command, ("pause=400ms",))


def pypi_client(name: str, profiles: str) -> Subject:
    return source_client(name, "PyPI", profiles, python("rcon_clients.py", name, "{profile}"))


def crate_client(name: str, profiles: str) -> Subject:
    return source_client(name, "crates.io", profiles, (Path("crates/debug/examples/adapters").resolve(), name, "{profile}"))


def source_server(name: str) -> Subject:
    settings = (*SERVER_SETTINGS, "long_command=long", f"long_output={LONG_OUTPUT}")
    return Subject(name, "PyPI", "source-rcon/server", ("generic",), python("rcon_servers.py", name, LONG_OUTPUT), settings)


def battleye_client(name: str, *profiles: str) -> Subject:
    return Subject(name, "PyPI", "battleye/client", profiles, python("rcon_clients.py", name, "{profile}"))


RCON = [
    pypi_client("rcon", "generic srcds"),
    source_client("mcrcon", "PyPI", "minecraft", python("../../examples/adapters/mcrcon_adapter.py")),
    pypi_client("aio-mc-rcon", "minecraft"),
    pypi_client("rconx", "generic srcds minecraft"),
    source_client("rcon-client", "npm", "minecraft", ("node", HERE / "rcon_client.mjs")),
    crate_client("rcon", "srcds minecraft factorio"),
    crate_client("factorio-rcon", "factorio"),
    crate_client("minecraft-client-rs", "minecraft"),
    source_server("rconx"),
    source_server("rcon-server"),
    battleye_client("rcon", "arma"),
    battleye_client("berconpy", "arma"),
]

"""Has tshark capture suites that run over loopback, and checks what `inspect` makes of that.

`captures.py FOLDER`, in a network namespace of its own, whose loopback is given Ethernet's MTU so that IP fragments.
"""

import json
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FOLDER = Path(sys.argv[1])
FORMS = {
    "ethernet.pcapng": ["tshark", "-q", "-i", "lo", "-w", "-"],
    "cooked.pcap": ["tshark", "-q", "-i", "any", "-y", "LINUX_SLL", "-F", "pcap", "-w", "-"],
    "cooked2.pcapng": ["tshark", "-q", "-i", "any", "-y", "LINUX_SLL2", "-w", "-"],
}
MANY_PLAYERS = "--set=players=" + json.dumps([{"name": f"player number {number}"} for number in range(150)])
# Each has its protocol, its host, the mock's options, and the cases that talk to it.
RUNS = [
    (["arcus", "--profile=v2"], "127.0.0.1", [], "state/*"),
    (["rcon"], "[::1]", [], "RCON-4"),
    (["source-rcon", "--profile=srcds"], "127.0.0.1", [], "SRCON-1"),
    (["matchmaking", "--profile=rebirth"], "[::1]", [], "MM-8"),
    (["rtype", "--profile=upstream"], "127.0.0.1", [], "RTYPE-21"),
    (["battleye"], "[::1]", [], "command/*"),
    (["arma3"], "127.0.0.1", [MANY_PLAYERS], "token/players"),
    (["arma3"], "[::1]", [MANY_PLAYERS], "token/players"),
]


def mark(paths: list[Path], word: bytes) -> None:
    """Returns once a datagram with this word is in every file, and with it all that was sent before."""
    with socket.socket(type=socket.SOCK_DGRAM) as peer:
        peer.bind(("127.0.0.1", 0))
        for _ in range(600):
            if all(word in path.read_bytes() for path in paths):
                return
            peer.sendto(word, peer.getsockname())
            time.sleep(0.1)
    raise TimeoutError("nothing is captured")


@contextmanager
def capturing() -> Iterator[list[Path]]:
    paths = [FOLDER / name for name in FORMS]
    processes = [subprocess.Popen(FORMS[path.name], stdout=path.open("wb"), stderr=subprocess.DEVNULL) for path in paths]
    try:
        mark(paths, b"the first datagram")
        yield paths
        mark(paths, b"the last datagram")
    finally:
        for process in processes:
            process.terminate()
            process.wait()


def converse(protocol: list[str], host: str, options: list[str], cases: str) -> tuple[str, list[str]]:
    """The mock's port, and the messages that it logged as received."""
    command = ["netconform", "mock", *protocol, *options, f"--listen={host}:0"]
    with (FOLDER / "mock.log").open("w+") as log, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as mock:
        assert mock.stdout
        address: str = next(iter(json.loads(mock.stdout.readline())["listening"].values()))
        run = ["netconform", "run", f"{protocol[0]}/server", *protocol[1:], f"--target={address}", f"--filter={cases}"]
        ran = subprocess.run([*run, "--disruptive", "--allow-incomplete"], stdout=subprocess.PIPE, text=True, check=False)
        mock.terminate()
        mock.wait()
        assert ran.returncode == 0, ran.stdout
        log.seek(0)
        return address.rsplit(":", 1)[1], sorted(re.findall(r"#\d+ < (.*)", log.read()))


def inspect(protocol: list[str], path: Path, *options: str) -> str:
    ran = subprocess.run(["netconform", "inspect", *protocol, path, *options], stdout=subprocess.PIPE, text=True, check=False)
    assert ran.returncode == 0 and "the client broke nothing; the server broke nothing" in ran.stdout, ran.stdout
    return ran.stdout


def main() -> None:
    subprocess.run(["ip", "link", "set", "lo", "up", "mtu", "1500"], check=True)
    FOLDER.mkdir(parents=True, exist_ok=True)
    with capturing() as paths:
        logs = [converse(*run) for run in RUNS]
    for (protocol, _, options, _), (port, received) in zip(RUNS, logs, strict=True):
        for path in paths:
            shown = inspect(protocol, path, f"--port={port}")
            assert received and sorted(re.findall(r"#\d+ > (.*)", shown)) == received, (shown, received)
            assert not options or '"count":150' in shown
        # With all the others' traffic beside it.
        assert f"={port}" in inspect(protocol, paths[0], "--quiet")
    for fragments in ("ip.flags.mf == 1", "ipv6.fraghdr"):
        assert subprocess.check_output(["tshark", "-r", paths[0], "-Y", fragments], stderr=subprocess.DEVNULL)
    print(f"inspect agrees with the mocks' logs on {len(RUNS)} runs, in {len(paths)} forms of capture")


main()

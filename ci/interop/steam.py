"""The Steam query clients and the proxy."""

import json
import subprocess
from collections.abc import Iterator

from running import NETCONFORM, run, verdicts
from subjects import HERE, python

# The timeout is generous, since a loaded machine must not change a verdict.
CLIENT_OPTIONS = ("--jobs", "6", "--set", "timeout=5s")
# With these signatures the rules reply has 2,390 bytes, which is in the gap where the proxy loses the end.
IN_THE_GAP = json.dumps(["k" * 200] * 10 + ["k" * 175])


def proxy_verdicts(name: str, *settings: str) -> Iterator[str]:
    with subprocess.Popen([NETCONFORM, "mock", "arma3", "--quiet", *settings], stdout=subprocess.PIPE) as mock:
        try:
            assert mock.stdout
            address = json.loads(mock.stdout.readline())["listening"]["udp"]
            yield from verdicts(name, run(name, "arma3/server", python("steam_proxy.py", address)))
        finally:
            mock.terminate()


def all_verdicts() -> Iterator[str]:
    for name in ("python-a2s", "opengsq", "little-a2s", "qstat"):
        yield from verdicts(name, run(name, "arma3/client", python("steam_clients.py", name), *CLIENT_OPTIONS))
    for name in ("gamedig", "steam-server-query"):
        yield from verdicts(name, run(name, "arma3/client", ["node", HERE / "steam_clients.mjs", name], *CLIENT_OPTIONS))
    yield from proxy_verdicts("source-query-proxy")
    yield from proxy_verdicts("source-query-proxy-2390", "--set", f"signatures={IN_THE_GAP}")

"""Runs the suites on third-party programs, and compares what they find with verdicts.txt.

`run.py NETCONFORM [--update]`, in a folder where requirements.txt and package.json are installed.
"""

import difflib
import json
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
NETCONFORM = sys.argv[1]
# Generous, since a loaded machine must not change a verdict.
PATIENT = ["--set", "timeout=5s"]
# With these signatures the rules reply has 2,390 bytes, which is in the gap where the proxy loses the end.
IN_THE_GAP = json.dumps(["k" * 200] * 10 + ["k" * 175])


def verdicts(name: str, suite: str, command: list[str | Path], *options: str) -> Iterator[str]:
    spawn = shlex.join(map(str, command))
    report = Path(f"{name}.json")
    report.unlink(missing_ok=True)
    arguments = [NETCONFORM, "run", suite, "--spawn", spawn, "--report", f"json={report}", *options]
    with Path(f"{name}.log").open("w") as log:
        subprocess.run(arguments, stdout=log, check=False)
    cases = json.loads(report.read_text())["cases"]
    counts = Counter(case["outcome"] for case in cases)
    yield f"# {name}: " + ", ".join(f"{counts[word]} {word}" for word in ("passed", "failed", "warned", "skipped"))
    for case in sorted(cases, key=lambda case: case["id"]):
        if case["outcome"] in ("failed", "warned"):
            broken = sorted({each["id"] for violation in case["violations"] for each in violation["requirements"]})
            yield f"{name} {case['outcome']} {case['id'].split('/', 3)[3]} {' '.join(broken)}"


def proxy_verdicts(name: str, *settings: str) -> Iterator[str]:
    with subprocess.Popen([NETCONFORM, "mock", "arma3", "--quiet", *settings], stdout=subprocess.PIPE) as mock:
        try:
            assert mock.stdout
            address = json.loads(mock.stdout.readline())["listening"]["udp"]
            yield from verdicts(name, "arma3/server", [sys.executable, HERE / "proxy.py", address])
        finally:
            mock.terminate()


def all_verdicts() -> Iterator[str]:
    for name in ("python-a2s", "opengsq", "little-a2s", "qstat"):
        yield from verdicts(name, "arma3/client", [sys.executable, HERE / "clients.py", name], "--jobs", "6", *PATIENT)
    for name in ("gamedig", "steam-server-query"):
        yield from verdicts(name, "arma3/client", ["node", HERE / "clients.mjs", name], "--jobs", "6", *PATIENT)
    yield from proxy_verdicts("source-query-proxy")
    yield from proxy_verdicts("source-query-proxy-2390", "--set", f"signatures={IN_THE_GAP}")


def main() -> int:
    expected, found = HERE / "verdicts.txt", list(all_verdicts())
    if "--update" in sys.argv:
        expected.write_text("\n".join(found) + "\n")
    differences = list(difflib.unified_diff(expected.read_text().splitlines(), found, "expected", "found", lineterm=""))
    print("\n".join(differences or [line for line in found if line.startswith("#")]))
    return bool(differences)


sys.exit(main())

"""One run of a suite on one program."""

import json
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

NETCONFORM = sys.argv[1]
OUTCOMES = ("passed", "failed", "warned", "skipped")


@dataclass
class Case:
    # Without its suite and profile.
    id: str
    outcome: str
    broken: set[str]


def run(name: str, suite: str, command: Iterable[str | Path], *options: str) -> list[Case]:
    """Leaves NAME.json and NAME.log in the working directory."""
    report = Path(f"{name}.json")
    report.unlink(missing_ok=True)
    spawn = shlex.join(map(str, command))
    arguments = [NETCONFORM, "run", suite, "--spawn", spawn, "--report", f"json={report}", *options]
    with Path(f"{name}.log").open("w") as log:
        subprocess.run(arguments, stdout=log, check=False)
    return [
        Case(
            case["id"].removeprefix(f"{case['suite']}/{case['profile']}/"),
            case["outcome"],
            {each["id"] for violation in case["violations"] for each in violation["requirements"]},
        )
        for case in sorted(json.loads(report.read_text())["cases"], key=lambda case: case["id"])
    ]


def verdicts(name: str, cases: list[Case]) -> Iterator[str]:
    counts = Counter(case.outcome for case in cases)
    yield f"# {name}: " + ", ".join(f"{counts[word]} {word}" for word in OUTCOMES)
    for case in cases:
        if case.outcome in ("failed", "warned"):
            yield f"{name} {case.outcome} {case.id} {' '.join(sorted(case.broken))}"

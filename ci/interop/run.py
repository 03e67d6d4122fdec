"""Runs the suites on third-party programs, and compares what they find with what is committed.

`run.py NETCONFORM [--update]`, in a folder where the programs are installed.
"""

import difflib
import re
import sys
from pathlib import Path

import consoles
import minecraft
import steam
from subjects import HERE

ROOT = HERE.parent.parent


def differences(path: Path, found: str) -> list[str]:
    if "--update" in sys.argv:
        path.write_text(found)
    return list(difflib.unified_diff(path.read_text().splitlines(), found.splitlines(), str(path), "found", lineterm=""))


def with_section(page: Path, text: str) -> str:
    filled, count = re.subn(r"(?s)(<!-- interop -->\n).*?(<!-- end -->)", lambda found: f"{found[1]}{text}\n{found[2]}", page.read_text())
    assert count == 1
    return filled


def main() -> int:
    results = consoles.run_all()
    lines = [*steam.all_verdicts(), *consoles.all_verdicts(results), *minecraft.all_verdicts()]
    readme, page, headline = ROOT / "README.md", ROOT / "docs/libraries.md", consoles.headline(results)
    problems = [
        *differences(HERE / "verdicts.txt", "\n".join(lines) + "\n"),
        *differences(page, with_section(page, f"{headline}\n\n{consoles.table(results)}")),
        *differences(readme, with_section(readme, f"**{headline}**")),
        *consoles.contradictions(results),
    ]
    print("\n".join(problems or [line for line in lines if line.startswith("#")]))
    return bool(problems)


sys.exit(main())

"""`reports.py FOLDER`: writes reports to FOLDER/reports, and reads them with other programs' parsers."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import xmlschema
from markdown_it import MarkdownIt

TOOLS = Path(sys.argv[1])
FOLDER = TOOLS / "reports"
ENDINGS = {"json": "json", "html": "html", "junit": "xml", "markdown": "md", "badge": "svg"}
HOSTILE = "</script></details><img src=x onerror=alert(1)> ]]> ``` [a](http://x.test) @all | \x1b[2J\x00\u202e\uffff\n::error::x ##[error]x"


def run(name: str, status: int, *arguments: str) -> None:
    reports = [f"--report={kind}={name}.{ending}" for kind, ending in ENDINGS.items()]
    ran = subprocess.run(["netconform", "run", *arguments, *reports], cwd=FOLDER, capture_output=True, text=True, check=False)
    assert ran.returncode == status, ran.stdout + ran.stderr


def mock(protocol: str, rules: list[object]) -> str:
    (FOLDER / "rules.yaml").write_text(json.dumps({"rules": rules}))
    return shlex.join(["netconform", "mock", protocol, "--rules", "rules.yaml", "--listen", "{host}:{port}"])


def scenario(protocol: str, cases: list[object]) -> str:
    (FOLDER / "own.yaml").write_text(json.dumps({"protocol": protocol, "tests": "server", "cases": cases}, indent=1))
    return "own.yaml"


FOLDER.mkdir(exist_ok=True)
run("passing", 0, "arcus/server", "--mock", "--profile=v2")
faults: list[object] = [{"sending": {"type": "info_response"}, "patch": {"payload": {"players": "3"}}}]
run("failing", 1, "arcus/server", "--name=Harbor 1.4", "--set=settle=100ms", "--jobs=4", "--spawn", mock("arcus", faults))
run("unreachable", 3, "arcus/server", "--spawn", "false")
steps = [{"send": {"path": "/"}}, {"expect": {"json": {"$exactly": {}}}}]
stub: list[object] = [{"received": {}, "reply": {"json": {HOSTILE: HOSTILE}}}]
run("hostile", 1, scenario("http", [{"id": "a", "title": HOSTILE, "steps": steps}]), "--name", HOSTILE.replace("\0", ""), "--spawn", mock("http", stub))
asks = [{"do": "login"}, {"send": {"type": "info_request"}}, {"expect": {"type": "info_response"}}]
rows = [{"id": f"row-{number}"} for number in range(10_000)]
run("large", 0, scenario("arcus", [{"id": "many", "title": "One of many", "checks": "ARCUS-9", "table": rows, "steps": asks}]), "--mock")
both = ["--report=html=compared.html", "--report=markdown=compared.md"]
subprocess.run(["netconform", "report", "failing.json", "hostile.json", *both], cwd=FOLDER, check=True)

junit = xmlschema.XMLSchema(TOOLS / "junit-10.xsd")
for name in ("passing", "failing", "unreachable", "hostile"):
    junit.validate(FOLDER / f"{name}.xml")
    assert {node.tag.split("}")[1] for node in ElementTree.parse(FOLDER / f"{name}.svg").iter()} == {"svg", "title", "clipPath", "g", "rect", "text"}
for name in ("hostile", "compared"):
    page = MarkdownIt("commonmark").enable("table").render((FOLDER / f"{name}.md").read_text())
    assert "onerror" in page and "<img" not in page and "<a " not in page and "</script" not in page, page
print("ok reports")

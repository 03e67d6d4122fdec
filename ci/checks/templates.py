"""Lints the pipeline templates, and runs their shell steps with the `netconform` on the PATH."""

import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import yaml

CI = Path(__file__).resolve().parent.parent
MOCK = "netconform mock source-rcon --quiet --listen {host}:{port}"
FAULT = "rules: [{sending: {type: response, id: 5}, patch: {type: verdict}}]"


def load(name: str) -> Any:
    return yaml.safe_load((CI / name).read_text())


def shell(script: str, folder: Path, **environment: str) -> subprocess.CompletedProcess[str]:
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, check=False)


def project(folder: Path, rules: str) -> None:
    (folder / "rules.yaml").write_text(rules)
    subprocess.run(["netconform", "init", "source-rcon", "--spawn", f"{MOCK} --rules rules.yaml"], cwd=folder, check=True, capture_output=True)
    with (folder / "netconform.yaml").open("a") as file:
        file.write("filter: [example, 'ids/login/*']\n")


def lint(folder: Path) -> None:
    shutil.copytree(CI / "github", folder / "netconform/ci/github")
    shutil.copytree(CI / "github", folder / ".github/workflows", ignore=shutil.ignore_patterns("action.yml"))
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    subprocess.run(["actionlint"], cwd=folder, check=True)
    # actionlint reads an action's inputs, but not its scripts.
    for step in load("github/action.yml")["runs"]["steps"]:
        subprocess.run(["shellcheck", "--shell=bash", "-"], input=step["run"], text=True, check=True)


def action(folder: Path) -> None:
    project(folder, FAULT)
    files = {name: str(folder / name) for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
    script = "\n".join(step["run"] for step in load("github/action.yml")["runs"]["steps"])
    ran = shell(script, folder, ARGUMENTS="--name\nour $(server)\n", PASSWORD="a long secret", REPORTS="out put", **files)
    assert ran.returncode == 1, ran
    assert "\n::error file=scenarios/example.yaml,line=9," in ran.stdout, ran.stdout
    assert Path(files["GITHUB_STEP_SUMMARY"]).read_text().startswith("## Not conformant: our \\$(server)")
    assert Path(files["GITHUB_OUTPUT"]).read_text() == "conformance=not conformant\n"
    assert len(list((folder / "out put").iterdir())) == 4
    assert shell(script, folder, ARGUMENTS="--no-such-option", PASSWORD="", REPORTS="out put", **files).returncode == 2


def gitlab(folder: Path) -> None:
    jobs = load("gitlab.yml")
    run, report = ("\n".join(jobs[name]["script"]) for name in ("conformance", "conformance-report"))
    project(folder, "rules: []")
    assert shell(run, folder, CI_NODE_INDEX="1", CI_NODE_TOTAL="2").returncode == 0
    assert shell(report, folder).returncode == 4
    assert shell(run, folder, CI_NODE_INDEX="2", CI_NODE_TOTAL="2").returncode == 0
    assert shell(report, folder).returncode == 0
    shutil.rmtree(folder / "netconform-shards")
    (folder / "rules.yaml").write_text(FAULT)
    assert shell(run, folder).returncode in jobs["conformance"]["allow_failure"]["exit_codes"]
    assert shell(report, folder).returncode == 1
    assert "<failure" in (folder / "conformance.xml").read_text()


def release(folder: Path) -> None:
    [pack] = (step for step in load("github/release.yml")["jobs"]["build"]["steps"] if "pack" in step.get("name", ""))
    for name in ("README.md", "LICENSE-APACHE", "LICENSE-MIT"):
        shutil.copy(CI.parent / name, folder)
    assert shell(pack["run"], folder, BINARY=str(shutil.which("netconform")), TARGET="here", GITHUB_REF_NAME="v0").returncode == 0
    with tarfile.open(folder / "target/dist/netconform-v0-here.tar.gz") as archive:
        assert "netconform-v0-here/netconform" in archive.getnames()


for check in (lint, action, gitlab, release):
    with tempfile.TemporaryDirectory() as temporary:
        check(Path(temporary))
    print("ok", check.__name__)

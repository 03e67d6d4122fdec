"""The Source RCON and BattlEye libraries: their verdicts, the manual's table, and what was observed of them."""

import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch

from running import NETCONFORM, Case, run, verdicts
from subjects import HERE, RCON, Subject

Results = dict[tuple[Subject, str], list[Case]]


@dataclass
class Observation:
    subject: Subject
    profile: str
    globs: list[str]
    is_ok: bool


def observations() -> Iterator[Observation]:
    subjects: list[Subject] = []
    for line in (HERE / "observed.txt").read_text().splitlines():
        match line.split():
            case [] | ["#", *_]:
                pass
            case [suite, *names] if "/" in suite:
                subjects = [next(each for each in RCON if (each.suite, each.name) == (suite, name)) for name in names]
            case [profile, globs, *words]:
                for subject, word in zip(subjects, words, strict=True):
                    yield Observation(subject, profile, globs.split(","), {"ok": True, "wrong": False}[word])


def label(subject: Subject, profile: str) -> str:
    return f"{subject.registry}_{subject.name}_{subject.suite.split('/')[1]}_{profile}"


def run_all() -> Results:
    """Whole suites under the profiles that a library claims, and under others the cases that were observed."""
    filters: dict[tuple[Subject, str], list[str]] = {(each, profile): [] for each in RCON for profile in each.profiles}
    for seen in observations():
        if seen.profile not in seen.subject.profiles:
            filters.setdefault((seen.subject, seen.profile), []).extend(f"--filter={glob}" for glob in seen.globs)

    def run_one(subject: Subject, profile: str) -> list[Case]:
        command = [str(word).replace("{profile}", profile) for word in subject.command]
        options = ["--profile", profile, "--jobs", "4", *(f"--set={setting}" for setting in subject.settings)]
        return run(label(subject, profile), subject.suite, command, *options, *filters[subject, profile])

    # Most of a run is waiting, and the longest waits are BattlEye's, which sort first.
    with ThreadPoolExecutor(3) as pool:
        running = {key: pool.submit(run_one, *key) for key in sorted(filters, key=lambda key: key[0].suite)}
        return {key: running[key].result() for key in filters}


def claimed(results: Results) -> Iterator[tuple[Subject, str, list[Case]]]:
    return ((subject, profile, results[subject, profile]) for subject in RCON for profile in subject.profiles)


def all_verdicts(results: Results) -> Iterator[str]:
    for subject, profile, cases in claimed(results):
        yield from verdicts(label(subject, profile), cases)


def contradictions(results: Results) -> Iterator[str]:
    for seen in observations():
        cases = results[seen.subject, seen.profile]
        staged = [[case.outcome for case in cases if fnmatch(case.id, glob)] for glob in seen.globs]
        outcomes = {outcome for each in staged for outcome in each}
        agrees = outcomes == {"passed"} if seen.is_ok else bool(outcomes & {"failed", "warned"})
        if not (agrees and all(staged)):
            word = "ok" if seen.is_ok else "wrong"
            yield f"{label(seen.subject, seen.profile)} {','.join(seen.globs)}: observed {word}, and found {staged}"


def table(results: Results) -> str:
    """The first table of `netconform report`, on one report for each library and profile."""
    files = [f"{subject.name} {subject.version()} ({subject.registry})={label(subject, profile)}.json" for subject, profile, _ in claimed(results)]
    page = subprocess.check_output([NETCONFORM, "report", *files], text=True)
    return page.split("\n\n")[1]


def headline(results: Results) -> str:
    libraries = {(subject.registry, subject.name) for subject in RCON}
    failing = {(each.registry, each.name) for each, _, cases in claimed(results) if any(case.outcome == "failed" for case in cases)}
    return f"Of {len(libraries)} Source RCON and BattlEye libraries, {len(failing)} break a MUST in a profile that they claim to support."

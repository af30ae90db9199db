"""`check`, and `upgrade` with its patch, against ansible-lint on the same code."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks import table
from benchmarks.bench import HARNESS, Bench
from benchmarks.measuring import Cost, run
from benchmarks.repository import write_repository, write_role
from benchmarks.table import Row
from harness.environments import ensure, resolve

_LINT = "ansible-lint==25.4.0"
_MOST_MEGABYTES = 2000


def role(bench: Bench) -> Iterator[Row]:
    write_role(bench.folder / "project/roles/app", parts=11)
    lint = _lint(bench, "roles/app")
    for command, times in (("check", 1), ("upgrade", 1.5)):
        ours, coverage = _harness(bench, command, "roles/app")
        work = f"`{command}` of a role of {coverage['tasks']} tasks, against ansible-lint"
        yield table.within(work, lint.seconds, ours.seconds, times)


def repository(bench: Bench) -> Iterator[Row]:
    write_repository(bench.folder / "project", roles=bench.scaled(37))
    lint = _lint(bench)
    for command, times in (("check", 1), ("upgrade", 4)):
        ours, coverage = _harness(bench, command, ".")
        work = f"`{command}` of a repository of {coverage['tasks']:,} tasks"
        yield table.within(f"{work}, against ansible-lint", lint.seconds, ours.seconds, times)
        yield table.within(f"{work}, memory", _MOST_MEGABYTES, ours.megabytes, 1, "MB")
        unchecked = coverage["tasks"] - coverage["reached"]
        yield table.within(f"{work}, not checked", coverage["tasks"], unchecked, 0.1, "tasks")


def _lint(bench: Bench, *paths: str) -> Cost:
    """With no path it finds all of the project's files, which with `.` it does not."""
    project = bench.folder / "project"
    tools = Path(ensure(resolve(_releases(bench)[0], [_LINT])[0]).interpreter).parent
    lint = ["env", f"PATH={tools}{os.pathsep}{os.environ['PATH']}", "ansible-lint", "--offline"]
    # Untimed, to leave bytecode.
    run([*lint, "--version"], project)
    return run([*lint, *paths], project, status=2)


def _harness(bench: Bench, command: str, path: str) -> tuple[Cost, dict[str, int]]:
    """With the coverage that it reports. The project has faults only on the new release."""
    old, new = _releases(bench)
    releases = ["--ansible", old] if command == "check" else ["--from", old, "--to", new]
    arguments = [HARNESS, command, path, *releases, "--format", "json"]
    report, status = bench.folder / "report.json", int(command == "upgrade")
    cost = run(arguments, bench.folder / "project", status=status, memory=True, output=report)
    return cost, json.loads(report.read_text())["coverage"]


def _releases(bench: Bench) -> list[str]:
    return [target.spec for target in Bench(bench.folder, "2.18,2.19", bench.shrink).targets()]

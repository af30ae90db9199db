"""What the harness costs when it has nothing to run."""

import dataclasses
import sys
from collections.abc import Iterator
from importlib.metadata import distribution

from benchmarks import table
from benchmarks.bench import HARNESS, Bench
from benchmarks.measuring import Command, run_in_turns
from benchmarks.table import Row

_HELP_SECONDS = 0.15
_ROUNDS = 15


def startup(bench: Bench) -> Iterator[Row]:
    """`--help` against a bare Python, and pytest with the plugin unused against without it."""
    commands: list[Command] = [[sys.executable, "-c", "pass"], [HARNESS, "--help"]]
    bare, ours = run_in_turns(_ROUNDS, commands, bench.folder)
    row = table.within("`--help`, against `python -c pass`", bare.seconds, ours.seconds, 4)
    yield dataclasses.replace(
        row, target=f"{row.target}, or 150 ms", is_met=row.is_met or ours.seconds <= _HELP_SECONDS
    )

    (plugin,) = distribution("ansible-harness").entry_points.select(group="pytest11")
    (bench.folder / "test_nothing.py").write_text("def test_nothing():\n    pass\n")
    pytest = [sys.executable, "-m", "pytest", "-q"]
    commands = [[*pytest, "-p", f"no:{plugin.name}"], pytest]
    without, unused = run_in_turns(_ROUNDS, commands, bench.folder)
    yield table.within("pytest with the plugin unused", without.seconds, unused.seconds, 1.05)

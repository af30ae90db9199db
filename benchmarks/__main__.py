"""`python -m benchmarks [ROW]...` prints the table of docs/performance.md."""

import os
import platform
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import psutil

from benchmarks import cells, growth, hunting, linting, plays, plugins, repairing, startup, table
from benchmarks.bench import CORES, Bench

# A row is a function that takes a `Bench` and yields a line of the table for each measurement.
ROWS: dict[str, Callable[[Bench], Iterator[table.Row]]] = {
    "tasks": plays.tasks,
    "large": plays.large,
    "hostvars": plays.hostvars,
    "warm": cells.warm,
    "inventories": cells.inventories,
    "failing": cells.failing,
    "single": cells.single,
    "plugins": plugins.plugins,
    "filter": plugins.filter_call,
    "growth": growth.growth,
    "hunt": hunting.hunt,
    "role": linting.role,
    "repository": linting.repository,
    "repair": repairing.repair,
    "startup": startup.startup,
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)))
@click.option("--ansible", "specs", default="2.9,2.18,latest", show_default=True)
@click.option(
    "--shrink",
    type=click.IntRange(1),
    default=1,
    help="Divide the numbers of hosts and inventories by this, for a quick look.",
)
def main(names: tuple[str, ...], specs: str, shrink: int) -> None:
    """Measure the named rows, or all of them. Exits with 1 if a target is missed."""
    click.echo(f"{_machine()}\n\n{table.HEADING}")
    all_met = True
    with tempfile.TemporaryDirectory(prefix="ansible-harness-bench-") as temporary:
        _set_up_environment(Path(temporary))
        for name in names or ROWS:
            folder = Path(temporary, name)
            folder.mkdir()
            for row in ROWS[name](Bench(folder, specs, shrink)):
                click.echo(row)
                all_met = all_met and row.is_met
    sys.exit(0 if all_met else 1)


def _set_up_environment(folder: Path) -> None:
    # Installations have bytecode, so both sides are measured with it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # Up to 2.15, stock Ansible starts `ssh` to see which options it knows.
    (folder / "ssh").write_text("#!/bin/sh\n")
    (folder / "ssh").chmod(0o755)
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"


def _machine() -> str:
    return (
        f"{platform.system()} {platform.machine()}, {CORES} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Python {platform.python_version()}, "
        f"load {os.getloadavg()[0]:.1f} at the start"
    )


main()

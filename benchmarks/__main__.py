"""`python -m benchmarks [WORKLOAD]...` prints the table of docs/performance.md."""

import os
import platform
import sys
import tempfile
from pathlib import Path

import click
import psutil

from benchmarks import table, workloads


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(workloads.ALL)))
def main(names: tuple[str, ...]) -> None:
    """Measure the named workloads, or all of them. Exits with 1 if a target is missed."""
    click.echo(f"{_machine()}\n\n{table.HEADING}")
    all_met = True
    with tempfile.TemporaryDirectory(prefix="ansible-harness-bench-") as temporary:
        _set_up_environment(Path(temporary))
        for name in names or workloads.ALL:
            folder = Path(temporary, name)
            folder.mkdir()
            for row in workloads.ALL[name](folder):
                click.echo(row)
                all_met = all_met and row.is_met
    sys.exit(0 if all_met else 1)


def _set_up_environment(folder: Path) -> None:
    # Installations have bytecode, so both sides are measured with it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # To 2.15 stock Ansible starts `ssh` to see which options it knows.
    (folder / "ssh").write_text("#!/bin/sh\n")
    (folder / "ssh").chmod(0o755)
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"


def _machine() -> str:
    return (
        f"{platform.system()} {platform.machine()}, {workloads.JOBS} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Python {platform.python_version()}, "
        f"load {os.getloadavg()[0]:.1f} at the start"
    )


main()

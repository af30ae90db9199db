"""`matrix`: the releases to test, as JSON for a CI service."""

from collections.abc import Sequence
from pathlib import Path

import click

from harness.adoption.project import project_at
from harness.adoption.releases import supported_specs
from harness.cli.parameters import ansible_option, folder_argument
from harness.environments import resolve
from harness.report.schema import dumps
from harness.report.schema.environments import MatrixEntry, MatrixReport


@click.command()
@folder_argument
@ansible_option("Releases, such as 2.16..latest. [default: those that the project in DIR supports]")
def matrix(folder: Path, specs: Sequence[str]) -> None:
    """Print exact releases on one line of JSON, ready for a GitHub `strategy.matrix`."""
    targets = resolve(specs or supported_specs(project_at(folder)))
    entries = [MatrixEntry(target.spec, target.python) for target in targets]
    click.echo(dumps(MatrixReport(entries), indent=None))

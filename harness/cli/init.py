"""`init`: first tests, a tox matrix and a workflow for a role, a collection or playbooks."""

from collections.abc import Sequence
from pathlib import Path

import click

from harness.adoption.scaffold import plan
from harness.cli.parameters import ansible_option, folder_argument, with_option
from harness.report.progress import show_progress
from harness.report.text import printable, table


@click.command()
@folder_argument
@ansible_option("The releases to test. [default: those that the project says it supports]")
@click.option(
    "--harness-from",
    metavar="URL|PATH",
    help="Where tox installs the harness from. [default: where this installation came from]",
)
@with_option
@click.option("--no-run", is_flag=True, help="Do not run the plugins to find arguments that pass.")
def init(
    folder: Path,
    specs: Sequence[str],
    harness_from: str | None,
    requirements: Sequence[str],
    no_run: bool,
) -> None:
    """Write a test for each plugin in DIR, a tox matrix and a GitHub workflow.

    Nothing is overwritten. Each plugin is run on its examples, with no module and no effect.
    """
    with show_progress("projects", 1) as progress:
        scaffold = plan(
            folder, list(specs), harness_from, progress, run=not no_run, requirements=requirements
        )
    written = [file for file in scaffold.files if file.create(scaffold.project.folder)]
    rows = [
        ["wrote", printable(file.path), file.remark]
        if file in written
        else ["kept", printable(file.path), "it exists already"]
        for file in scaffold.files
    ]
    click.echo(f"In the {scaffold.project.kind} {printable(str(scaffold.project.folder))}:")
    click.echo("\n".join(table(rows, indent="  ")))
    for file in written:
        if file.todo:
            click.echo(printable(f"\nTo do in {file.path}:\n  {file.todo}", lines=True))
    click.echo(f"\nRun the tests with: {scaffold.tox_command}")

"""`minimize`: the smallest case that fails in the same way."""

from pathlib import Path

import click

from harness.cli.options import AnsibleCommand, SharedFlags, case_options
from harness.cli.parameters import ansible_option, format_option
from harness.errors import ExitStatus, InputError
from harness.report.progress import show_progress
from harness.report.reproducer import reproducer_document, reproducer_report
from harness.runner.result import Cell
from harness.workflows import minimize as search
from harness.workflows.trials import Stopped


@click.command(cls=AnsibleCommand)
@click.argument("playbook", required=False, type=click.Path())
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(path_type=Path),
    help="A new or empty folder for the reproducer.",
)
@ansible_option()
@case_options
@format_option()
@click.option("--rerun-modules", is_flag=True, help="Allow --modules run on each smaller case.")
def minimize(playbook: str | None, out: Path, options: SharedFlags) -> ExitStatus:
    """Shrink a failure to a reproducer with a case file and a bug report.

    Hosts, variables and tasks go, and names and strings are replaced, wherever the same failure
    remains. Your files are not changed. Ctrl-C writes the smallest case so far.
    """
    target, *others = options.targets()
    if others:
        raise InputError("minimize takes one release. `bisect` finds those on which a case fails.")
    cell, status = Cell(options.case(playbook), target), ExitStatus.PASSED
    try:
        with options.runner(repeated=True) as runner, show_progress("runs", None) as progress:
            made = search.minimize(runner, cell, out, progress, rerun_modules=options.rerun_modules)
    except Stopped as stopped:
        made, status = stopped.result, ExitStatus.INTERRUPTED
        click.echo("Interrupted. This is the smallest case so far.", err=True)
    options.report(made, reproducer_report, reproducer_document)
    return status

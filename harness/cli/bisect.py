"""`bisect`: the releases at which a playbook's outcome changes."""

import click

from harness.cli.options import AnsibleCommand, SharedFlags, case_options
from harness.cli.parameters import format_option
from harness.errors import ExitStatus
from harness.report.bisection import bisection_document, bisection_report
from harness.report.progress import show_progress
from harness.workflows import bisect as search
from harness.workflows.trials import Stopped


@click.command(cls=AnsibleCommand)
@click.argument("playbook", required=False, type=click.Path())
@click.option(
    "--ansible",
    "releases",
    metavar="RANGE",
    required=True,
    help="The releases to search, such as 2.8..2.22, 2.18 or 2.9..2.12@3.8.",
)
@case_options
@format_option()
@click.option("--exhaustive", is_flag=True, help="Run every release, not a sample of each minor.")
@click.option("--rerun-modules", is_flag=True, help="Allow --modules run on each release tried.")
def bisect(
    playbook: str | None, releases: str, options: SharedFlags, exhaustive: bool
) -> ExitStatus:
    """Find each pair of neighbouring releases between which the outcome changes.

    A different error counts as a different outcome. The last release of each minor is run first,
    so a change that is undone between two of those goes unseen without --exhaustive.
    """
    status = None
    try:
        with options.runner() as runner, show_progress("releases", None) as progress:
            found = search.bisect(
                runner,
                options.case(playbook),
                releases,
                requirements=options.requirements,
                exhaustive=exhaustive,
                rerun_modules=options.rerun_modules,
                progress=progress,
            )
    except Stopped as stopped:
        found, status = stopped.result, ExitStatus.INTERRUPTED
        click.echo("Interrupted. This is what was found so far.", err=True)
    options.report(found, bisection_report, bisection_document)
    passed = all(result.is_success for result in found.results)
    return status or (ExitStatus.PASSED if passed else ExitStatus.FAILED)

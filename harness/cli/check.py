"""`check`: the faults that are waiting in a role or a project."""

from collections.abc import Sequence
from pathlib import Path

import click

from harness.cli.delivery import Delivery, Forms
from harness.cli.options import AnsibleCommand, SharedFlags, play_options
from harness.cli.parameters import baseline_option, format_option, html_option, output_option
from harness.errors import ExitStatus
from harness.outputs import Output
from harness.report.baseline import Baseline
from harness.report.check import check_document, check_report
from harness.report.ci import check_annotations, check_sarif
from harness.report.html import write_check_page
from harness.report.progress import show_progress
from harness.workflows import check as checking

_FORMS = Forms(
    text=check_report,
    json=check_document,
    github=check_annotations,
    sarif=check_sarif,
    write_page=write_check_page,
    as_baseline=Baseline.of_check,
    with_baseline=Baseline.for_check,
)


@click.command(cls=AnsibleCommand)
@click.argument("paths", metavar="[PLAYBOOK | ROLE | FOLDER]...", nargs=-1, type=click.Path())
@click.option(
    "--ansible",
    "spec",
    metavar="SPEC",
    default="current",
    help="One release, as 2.18. By default, the installed one.",
)
@play_options
@click.option("--fail-on", type=click.Choice(["warning"]), help="Fail on warnings as on errors.")
@format_option("github", "sarif")
@html_option
@output_option("--patch", "Write the proven fixes, for `git apply`.")
@baseline_option
@output_option("--write-baseline", "Accept all findings, and save them for --baseline.")
def check(
    paths: Sequence[str], spec: str, options: SharedFlags, **files: Path | None
) -> ExitStatus:
    """Find the faults that wait for an option, another system or a skipped task.

    It takes playbooks, roles, collections and whole repositories, by default the working folder.
    No module runs, and no host is needed.
    """
    base = options.case(None)

    def find(outputs: Sequence[Output]) -> checking.Inspection:
        target = options.one_target("--ansible", spec)
        with options.runner(repeated=True) as runner, show_progress("runs", None) as progress:
            return checking.check(runner, paths, base, target, outputs=outputs, progress=progress)

    return Delivery(options=options, **files).of(find, _FORMS)

"""`check`: the faults that are waiting in a role or a project."""

from collections.abc import Sequence
from pathlib import Path

import click

from harness.cli.options import AnsibleCommand, SharedFlags, play_options
from harness.cli.parameters import baseline_option, format_option, html_option, output_option
from harness.cli.project_outputs import outputs_asked_for
from harness.errors import ExitStatus
from harness.report.baseline import Baseline
from harness.report.check import check_document, check_report
from harness.report.ci import check_annotations, check_sarif
from harness.report.html import write_check_page
from harness.report.progress import show_progress
from harness.workflows import check as checking
from harness.workflows.trials import Stopped, patch_file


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
    paths: Sequence[str],
    spec: str,
    options: SharedFlags,
    html: Path | None,
    patch: Path | None,
    baseline: Path | None,
    write_baseline: Path | None,
) -> ExitStatus:
    """Find the faults that wait for an option, another system or a skipped task.

    It takes playbooks, roles, collections and whole repositories, by default the working folder.
    No module runs, and no host is needed.
    """
    base = options.case(None)
    accepted = Baseline.read(baseline) if baseline else None
    outputs = outputs_asked_for(patch, html, write_baseline)
    target = options.one_target("--ansible", spec)
    try:
        with options.runner(repeated=True) as runner, show_progress("runs", None) as progress:
            found = checking.check(runner, paths, base, target, outputs=outputs, progress=progress)
    except Stopped as stopped:
        click.echo("Interrupted. This is what was found so far, and no file is written.", err=True)
        _print(accepted.for_check(stopped.result) if accepted else stopped.result, options, patch)
        return ExitStatus.INTERRUPTED
    # A case that broke has shown nothing, and its findings would come back as new.
    written = (
        Baseline.of_check(found, write_baseline) if write_baseline and found.complete else None
    )
    if accepted := written or accepted:
        found = accepted.for_check(found)
    try:
        _print(found, options, patch)
    finally:
        if patch:
            patch_file(patch).write(found.patch.encode("utf-8", "surrogateescape"))
        if html:
            write_check_page(found, html)
        if written:
            written.write()
    return found.exit_status


def _print(found: checking.Inspection, options: SharedFlags, patch: Path | None) -> None:
    if options.output_format == "github":
        click.echo(check_annotations(found))
    elif options.output_format == "sarif":
        click.echo(check_sarif(found))
    else:
        options.report(found, check_report, check_document)
    if found.patch and not patch and options.output_format == "text":
        click.echo("To save it for `git apply`, add --patch FILE.")

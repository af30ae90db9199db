"""`upgrade`: everything that a new release will break in a project, and the patch for it."""

from collections.abc import Sequence
from pathlib import Path

import click

from harness.cli.options import AnsibleCommand, SharedFlags, play_options
from harness.cli.parameters import baseline_option, format_option, html_option, output_option
from harness.cli.project_outputs import outputs_asked_for
from harness.errors import ExitStatus
from harness.report.baseline import Baseline
from harness.report.changes import ChangeWords
from harness.report.ci import upgrade_annotations, upgrade_sarif
from harness.report.html import write_upgrade_page
from harness.report.progress import show_progress
from harness.report.upgrade import headway_lines, upgrade_document, upgrade_report
from harness.workflows import upgrade as upgrading
from harness.workflows.trials import Stopped, patch_file


@click.command(cls=AnsibleCommand)
@click.argument("paths", metavar="[PLAYBOOK | ROLE | FOLDER]...", nargs=-1, type=click.Path())
@click.option("--from", "old", metavar="SPEC", required=True, help="The release in use, as 2.18.")
@click.option("--to", "new", metavar="SPEC", required=True, help="The release to move to.")
@play_options
@click.option(
    "--fail-on", type=click.Choice(["deprecation"]), help="Fail on deprecations as on changes."
)
@format_option("github", "sarif")
@output_option("--patch", "Write the proven fixes, for `git apply`.")
@html_option
@baseline_option
@output_option("--write-baseline", "Accept all findings, and save them for --baseline.")
def upgrade(
    paths: Sequence[str],
    old: str,
    new: str,
    options: SharedFlags,
    patch: Path | None,
    html: Path | None,
    baseline: Path | None,
    write_baseline: Path | None,
) -> ExitStatus:
    """List all that a new release breaks or changes, also in code that a run does not reach.

    It takes playbooks, roles, collections and whole repositories, by default the working folder.
    No module runs.
    """
    base = options.case(None)
    accepted = Baseline.read(baseline) if baseline else None
    outputs = outputs_asked_for(patch, html, write_baseline)
    releases = options.one_target("--from", old), options.one_target("--to", new)
    try:
        with options.runner(repeated=True) as runner, show_progress("runs", None) as progress:

            def tell(headway: upgrading.Headway) -> None:
                for line in headway_lines(
                    headway, ChangeWords(*(target.label for target in releases))
                ):
                    progress.keep(line)

            found = upgrading.upgrade(
                runner, paths, base, *releases, outputs=outputs, progress=progress, on_headway=tell
            )
    except Stopped as stopped:
        click.echo("Interrupted. This is what was found so far, and no file is written.", err=True)
        _print(accepted.applied(stopped.result) if accepted else stopped.result, options, patch)
        return ExitStatus.INTERRUPTED
    # A case that broke has shown nothing, and its findings would come back as new.
    if not found.complete:
        write_baseline = None
    if write_baseline:
        accepted = Baseline.of(found, write_baseline)
    if accepted:
        found = accepted.applied(found)
    try:
        _print(found, options, patch)
    finally:
        if patch:
            patch_file(patch).write(found.patch.encode("utf-8", "surrogateescape"))
        if html:
            write_upgrade_page(found, html)
        if accepted and write_baseline:
            accepted.write()
    return found.exit_status


def _print(found: upgrading.UpgradeResult, options: SharedFlags, patch: Path | None) -> None:
    if options.output_format == "github":
        click.echo(upgrade_annotations(found))
    elif options.output_format == "sarif":
        click.echo(upgrade_sarif(found))
    else:
        options.report(found, upgrade_report, upgrade_document)
    if found.patch and not patch and options.output_format == "text":
        click.echo("To save it for `git apply`, add --patch FILE.")

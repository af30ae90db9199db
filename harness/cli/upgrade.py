"""`upgrade`: everything that a new release will break in a project, and the patch for it."""

from collections.abc import Sequence
from pathlib import Path

import click

from harness.cli.delivery import Delivery, Forms
from harness.cli.options import AnsibleCommand, SharedFlags, play_options
from harness.cli.parameters import baseline_option, format_option, html_option, output_option
from harness.errors import ExitStatus
from harness.outputs import Output
from harness.report.baseline import Baseline
from harness.report.changes import ChangeWords
from harness.report.ci import upgrade_annotations, upgrade_sarif
from harness.report.html import write_upgrade_page
from harness.report.progress import show_progress
from harness.report.upgrade import headway_lines, upgrade_document, upgrade_report
from harness.workflows import upgrade as upgrading

_FORMS = Forms(
    text=upgrade_report,
    json=upgrade_document,
    github=upgrade_annotations,
    sarif=upgrade_sarif,
    write_page=write_upgrade_page,
    as_baseline=Baseline.of,
    with_baseline=Baseline.applied,
)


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
    paths: Sequence[str], old: str, new: str, options: SharedFlags, **files: Path | None
) -> ExitStatus:
    """List all that a new release breaks or changes, also in code that a run does not reach.

    It takes playbooks, roles, collections and whole repositories, by default the working folder.
    No module runs.
    """
    base = options.case(None)

    def find(outputs: Sequence[Output]) -> upgrading.UpgradeResult:
        releases = options.one_target("--from", old), options.one_target("--to", new)
        words = ChangeWords(*(target.label for target in releases))
        with options.runner(repeated=True) as runner, show_progress("runs", None) as progress:

            def tell(headway: upgrading.Headway) -> None:
                for line in headway_lines(headway, words):
                    progress.keep(line)

            return upgrading.upgrade(
                runner, paths, base, *releases, outputs=outputs, progress=progress, on_headway=tell
            )

    return Delivery(options=options, **files).of(find, _FORMS)

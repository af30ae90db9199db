"""`compare`: what changes between two releases, inventories, Pythons or `jinja2_native`."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import click

from harness.cli.options import AnsibleCommand, SharedFlags, case_options
from harness.cli.parameters import format_option, html_option
from harness.errors import ExitStatus, InputError
from harness.report.compare import compare_document, compare_report
from harness.report.progress import show_progress
from harness.runner.result import Cell
from harness.workflows import compare as comparing
from harness.workflows.run import check_before_running

_ON_OR_OFF = click.Choice(["on", "off"])


@click.command(cls=AnsibleCommand)
@click.argument("playbook", required=False, type=click.Path())
@click.option("--from", "old", metavar="SPEC", help="Such as 2.18 or 2.18@3.11. [default: current]")
@click.option("--to", "new", metavar="SPEC", help="[default: the same as --from]")
@click.option("--from-inventory", metavar="SOURCE", multiple=True, help="For the first side only.")
@click.option("--to-inventory", metavar="SOURCE", multiple=True, help="For the second side only.")
@click.option("--from-jinja2-native", type=_ON_OR_OFF, help="For the first side only.")
@click.option("--to-jinja2-native", type=_ON_OR_OFF, help="For the second side only.")
@case_options
@format_option()
@html_option
@click.option("--rerun-modules", is_flag=True, help="Allow --modules run, once for each side.")
def compare(
    playbook: str | None,
    old: str | None,
    new: str | None,
    from_inventory: Sequence[str],
    to_inventory: Sequence[str],
    from_jinja2_native: str | None,
    to_jinja2_native: str | None,
    options: SharedFlags,
    html: Path | None,
) -> ExitStatus:
    """List what an upgrade does to a playbook: new failures, and what changes silently.

    The two sides may differ in release, Python, inventory and jinja2_native.
    """
    old = old or "current"
    before = _side(options, playbook, "--from", old, from_inventory, from_jinja2_native)
    after = _side(options, playbook, "--to", new or old, to_inventory, to_jinja2_native)
    if new is None and before == after:
        raise InputError("Say what to compare with: --to, --to-inventory or --to-jinja2-native.")
    if html:
        from harness.report.html import page_file, write_compare_page

        check_before_running([before, after], [page_file(html)])
    with options.runner(repeated=True) as runner, show_progress("runs", None) as progress:
        comparison = comparing.compare(
            runner, before, after, progress, rerun_modules=options.rerun_modules
        )
    try:
        options.report(comparison, compare_report, compare_document)
    finally:
        if html:
            write_compare_page(comparison, html)
    return comparison.exit_status


def _side(
    options: SharedFlags,
    playbook: str | None,
    flag: str,
    spec: str,
    inventory: Sequence[str],
    native: str | None,
) -> Cell:
    """Two `--each-inventory`, or `--jinja2-native both`, give each side one of the two."""
    own = dataclasses.replace(
        options,
        inventory=(*options.inventory, *inventory),
        jinja2_native=native or options.jinja2_native,
    )
    cases = own.cases(playbook)
    if len(cases) > 2:
        raise InputError("compare has two sides, and these options describe more.")
    return Cell(cases[0 if flag == "--from" else -1], options.one_target(flag, spec))

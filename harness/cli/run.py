"""`run`: a playbook, an action or case files, over releases, inventories and `jinja2_native`."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click

from harness.case import FailOn
from harness.case_files import is_case_file
from harness.cli.options import AnsibleCommand, SharedFlags, case_options
from harness.cli.parameters import ansible_option, format_option, html_option, output_option
from harness.cli.streams import print_error
from harness.errors import ExitStatus, HarnessError, InputError
from harness.report.progress import show_progress
from harness.report.schema import dumps
from harness.runner.debugger import unreached_breakpoints
from harness.runner.result import Cell, CellResult, exit_status
from harness.workflows.run import Interrupted, check_before_running
from harness.workflows.trials import check_repeatable
from harness.workflows.verify import try_advice


@click.command(cls=AnsibleCommand)
@click.argument(
    "paths", metavar="[PLAYBOOK | CASE_FILE... | TARGET...]", nargs=-1, type=click.Path()
)
@ansible_option()
@case_options
@format_option("junit", "github")
@html_option
@click.option("--show-output", is_flag=True, help="Add what Ansible itself printed in each cell.")
@click.option("--whole-story", is_flag=True, help="Show every step behind each failure.")
@click.option(
    "--fail-on",
    type=click.Choice(get_args(FailOn)),
    help="Fail if Ansible raises a deprecation, or any warning.",
)
@click.option("--verify", is_flag=True, help="Search for a repair, and print it as a patch.")
@click.option("--rerun-modules", is_flag=True, help="Let --verify run real modules again.")
@click.option(
    "--twice", is_flag=True, help="Run the play again, and explain the tasks that still change."
)
@output_option("--record", "Save the results of --modules run, for --replay.")
@click.option("--pdb", is_flag=True, help="Open a debugger where a plugin raises.")
@click.option(
    "--break",
    "breakpoints",
    metavar="FILE:LINE",
    multiple=True,
    help="Open a debugger at this line of a plugin. Repeatable.",
)
def run(
    paths: Sequence[str],
    options: SharedFlags,
    html: Path | None,
    show_output: bool,
    whole_story: bool,
    verify: bool,
    twice: bool,
    record: Path | None,
    pdb: bool,
    breakpoints: Sequence[str],
) -> ExitStatus:
    """Run a playbook, an action or case files on real Ansible releases, and explain type faults.

    A TARGET is the folder of an ansible-test integration target, or of all of them.
    No connection opens and no module runs unless you give --modules run.
    """
    cells = _cells(paths, options)
    debugging = pdb or bool(breakpoints)
    if debugging:
        options = dataclasses.replace(options, jobs=1)
        cells = [
            cell.with_case(post_mortem=pdb, breakpoints=breakpoints, timeout=None) for cell in cells
        ]
    outputs = []
    recorder = None
    if record:
        from harness.cli.recorder import Recorder

        recorder = Recorder(cells, record)
        outputs.append(recorder.output)
    if html:
        from harness.report.html import page_file, write_run_page

        outputs.append(page_file(html))
    check_before_running(cells, outputs)
    if verify:
        from harness.workflows import verify as repair

        check_repeatable(cells, allowed=options.rerun_modules)
    if twice:
        from harness.workflows import twice as second_run

        second_run.check_twice(cells)

    results: list[CellResult] = []
    patch = None
    status = None
    try:
        with options.runner(repeated=verify or twice) as runner:
            if recorder:
                runner.listeners.append(recorder.save)
            if debugging:
                results = runner.run(cells)
                for unreached in unreached_breakpoints(cells[0].case):
                    click.echo(f"note: no worker reached {unreached}", err=True)
            else:
                with show_progress("cells", len(cells)) as progress:
                    if twice:
                        results = second_run.run_twice(runner, cells, progress)
                    else:
                        results = runner.run(cells, progress)
            if verify:
                with show_progress("trials", None) as progress:
                    patch = repair.verify(runner, results, progress)
            elif not debugging:
                try_advice(runner, results)
    except Interrupted as interrupted:
        results, status = results or interrupted.results, ExitStatus.INTERRUPTED
        click.echo(f"Interrupted after {len(results)} of {len(cells)} cells.", err=True)
        if recorder and recorder.is_saved:
            click.echo(f"{record} has the module results up to that point.", err=True)
    except HarnessError as error:
        # A failure in --verify must not cost the report.
        if not results:
            raise
        status = _reported(error)
    if recorder and recorder.failure:
        status = _reported(recorder.failure)
    try:
        is_verbose = "--verbose" in options.ansible_args
        _print_results(
            results,
            options.output_format,
            show_output=show_output or is_verbose,
            whole_story=whole_story,
            patch=patch,
        )
    finally:
        if html:
            write_run_page(results, html, patch, complete=status != ExitStatus.INTERRUPTED)
    return status or exit_status(results)


def _reported(error: HarnessError) -> ExitStatus:
    print_error(error)
    return error.status


def _cells(paths: Sequence[str], options: SharedFlags) -> list[Cell]:
    if paths and all(is_case_file(path) or Path(path).is_dir() for path in paths):
        from harness.cli.case_files import cells_of

        return cells_of(paths, options)
    if len(paths) > 1:
        raise InputError("Give one playbook, or only case files. More playbooks can follow `--`.")
    return options.cells(paths[0] if paths else None)


def _print_results(
    results: Sequence[CellResult],
    output_format: str,
    *,
    show_output: bool,
    whole_story: bool,
    patch: str | None,
) -> None:
    """Prints the report. Its format is imported only now, since start-up is most of a small run."""
    if output_format == "json":
        from harness.report.json_report import run_document

        text = dumps(run_document(results, show_output=show_output, patch=patch))
    elif output_format == "junit":
        from harness.report.junit import junit_report

        text = junit_report(results)
    elif output_format == "github":
        from harness.report.github import github_report

        text = github_report(results)
    else:
        from harness.report.terminal import run_report

        text = run_report(results, show_output=show_output, whole_story=whole_story)
    click.echo(text)
    if patch and output_format == "text":
        # As bytes, so that line endings and encoding reach `git apply` as they are in the files.
        click.echo(b"\n" + patch.encode("utf-8", "surrogateescape"), nl=False)

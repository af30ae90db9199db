"""`inventory`: check, compare or show inventories as a real release reads them."""

import gc
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from harness.case import Case
from harness.cli.options import AnsibleCommand, SharedFlags, decorated, runner_options
from harness.cli.parameters import Decorator, ansible_option, format_option, inventory_option
from harness.cli.streams import print_error
from harness.environments import Target
from harness.errors import ExitStatus, InputError, suggestion
from harness.report import inventory_values
from harness.report.inventory import check_document, check_report
from harness.report.progress import show_progress
from harness.report.schema import dumps
from harness.report.text import printable
from harness.runner.result import Cell, CellResult, exit_status
from harness.trace.model import Trace
from harness.workflows.inventory import reading
from harness.workflows.inventory.changed_files import read_changed
from harness.workflows.inventory.differences import differences
from harness.workflows.inventory.entries import all_entries, entries_named


@click.group()
def inventory() -> None:
    """Check, compare or show inventories, without a playbook.

    Inventory scripts and plugins do run. No variable is templated.
    """
    # A large inventory is millions of objects that all stay. Collecting would double the time.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)


def _subcommand(metavar: str, *formats: str) -> Decorator:
    """Makes a function a subcommand, with the options that all three share."""
    native = click.Choice(["on", "off"])
    return lambda command: decorated(
        command,
        inventory.command(cls=AnsibleCommand),
        click.argument("paths", metavar=metavar, nargs=-1, type=click.Path()),
        inventory_option,
        ansible_option(),
        runner_options,
        click.option("--jinja2-native", type=native, help="[default: as Ansible is configured]"),
        format_option(*formats),
    )


@_subcommand("[INVENTORY]...", "github")
@click.option(
    "--changed-files",
    is_flag=True,
    help="For commit hooks: pass over files that are no inventory, or need a password or a plugin.",
)
def check(paths: Sequence[str], options: SharedFlags, changed_files: bool) -> ExitStatus:
    """Report the values that the chosen releases misread, or cannot carry through a template.

    Each argument is checked on its own, and may be a file of group_vars or host_vars. With none,
    it checks the inventory that Ansible is configured with.
    """
    case = options.case(None)
    targets = options.targets()
    cells, results = [], []
    if changed_files:
        results = _read_changed(paths, case, targets, options)
    else:
        cells = [cell for path in paths for cell in reading.cells_of(path, case, targets)]
    if options.inventory or not paths:
        cells += [Cell(reading.case_for(case, options.inventory), target) for target in targets]
    results += _read(cells, options)
    for result in results:
        if result.outcome == "pass":
            result.findings = reading.hazards(result)
    if options.output_format == "json":
        click.echo(dumps(check_document(results)))
    elif options.output_format == "github":
        from harness.report.github import github_report

        click.echo(github_report(results))
    elif any(result.outcome == "pass" for result in results):
        click.echo(check_report(results))
    for problem in dict.fromkeys(result.problem for result in results if result.problem):
        print_error(problem)
    return exit_status(results)


@_subcommand("A B")
def diff(paths: Sequence[str], options: SharedFlags) -> ExitStatus:
    """List each host variable whose type or value differs between two inventories.

    The exit status is 1 if anything differs. Sources given with -i beside A and B go under both.
    """
    shared, sides = options.inventory, paths
    if len(paths) != 2:
        shared, sides = (), (*options.inventory, *paths)
    if len(sides) != 2:
        raise InputError("Give two inventories to compare.")
    before, after = _traces([(*shared, side) for side in sides], options)
    found = differences(before, after, Path.cwd())
    if options.output_format == "json":
        click.echo(dumps(inventory_values.diff_document(found, after.ansible)))
    else:
        click.echo(inventory_values.diff_report(found, (sides[0], sides[1])))
    return ExitStatus.FAILED if found.changes or found.memberships else ExitStatus.PASSED


@_subcommand("[INVENTORY]...")
@click.option("--host", required=True, help="The host whose variables to show.")
@click.option(
    "--var",
    "names",
    metavar="NAME",
    multiple=True,
    help="Show this variable or path, such as tls.certs.0, and each value in it. Repeatable.",
)
def show(paths: Sequence[str], host: str, names: Sequence[str], options: SharedFlags) -> ExitStatus:
    """Show a host's variables with their types, their lines and the definitions they override."""
    (trace,) = _traces([(*options.inventory, *paths)], options)
    hosts = trace.hosts_by_name
    if host not in hosts:
        raise InputError(
            f"--host {host}: the inventory has no such host. {suggestion(host, hosts)}"
        )
    entries = [] if names else list(all_entries(trace, Path.cwd(), hosts[host]))
    for name in names:
        if not (named := list(entries_named(trace, Path.cwd(), hosts[host], name))):
            known = (variable.name for variable in hosts[host].variables)
            raise InputError(
                f"--var {name}: {host} has no such variable. {suggestion(name, known)}"
            )
        entries += named
    if options.output_format == "json":
        document = inventory_values.show_document(hosts[host], entries, trace.ansible)
        click.echo(dumps(document))
    else:
        click.echo(inventory_values.show_report(hosts[host], entries, trace.ansible))
    return ExitStatus.PASSED


def _read(cells: Sequence[Cell], options: SharedFlags) -> list[CellResult]:
    with options.runner() as runner, show_progress("inventories", len(cells)) as progress:
        return [reading.settled(result) for result in runner.run(cells, progress)]


def _read_changed(
    paths: Sequence[str], case: Case, targets: Sequence[Target], options: SharedFlags
) -> list[CellResult]:
    with options.runner() as runner, show_progress("inventories", None) as progress:
        results, skipped = read_changed(
            paths, case, targets, lambda cells: runner.run(cells, progress)
        )
    for path, reason in skipped.items():
        click.echo(f"note: {printable(path)} was passed over: {reason}.", err=True)
    return results


def _traces(inventories: Iterable[Sequence[str]], options: SharedFlags) -> list[Trace]:
    target, *others = options.targets()
    if others:
        raise InputError("This command takes one release.")
    case = options.case(None)
    results = _read([Cell(reading.case_for(case, each), target) for each in inventories], options)
    for result in results:
        if result.problem:
            raise result.as_error()
    return [result.trace for result in results]

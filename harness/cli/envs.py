"""`envs`: list, install, locate and prune the cached environments."""

from collections.abc import Sequence
from datetime import date

import click

from harness.cli.parameters import format_option, with_option
from harness.environments import Environment, Target, cache, ensure, resolve
from harness.errors import InputError
from harness.report.progress import show_progress
from harness.report.schema import dumps, environments


@click.group()
def envs() -> None:
    """Manage the cached Ansible environments."""


@envs.command("list")
@format_option()
def list_(output_format: str) -> None:
    """Show the environments that are built."""
    entries = cache.entries()
    if output_format == "json":
        listed = [_as_json(each.environment, each.requirements, each.source) for each in entries]
        click.echo(dumps(environments.EnvsReport(environments=listed)))
    elif not entries:
        click.echo("No environment is built yet. Try: ansible-harness envs install 2.18", err=True)
    else:
        click.echo(f"{'ANSIBLE':<13}{'PYTHON':<9}{'LAST USED':<12}FOLDER")
        for entry in entries:
            environment, used = entry.environment, date.fromtimestamp(entry.last_used)
            click.echo(
                f"{environment.ansible:<12} {environment.python:<8} {used}  {environment.root}"
                + (f"  from {entry.source}" if entry.source else "")
                + (f"  with {', '.join(entry.requirements)}" if entry.requirements else "")
            )


@envs.command()
@click.argument("specs", nargs=-1, required=True)
@with_option
@format_option()
def install(specs: tuple[str, ...], requirements: tuple[str, ...], output_format: str) -> None:
    """Build the environments for SPECS, such as 2.8.1,2.16..2.18,latest."""
    targets = resolve(specs, requirements)
    built = _ensure_all(targets)
    if output_format == "json":
        listed = [_as_json(environment, targets[0].requirements) for environment in built]
        click.echo(dumps(environments.EnvsReport(environments=listed)))
    else:
        for environment in built:
            click.echo(f"{environment.ansible} on Python {environment.python}: {environment.root}")


@envs.command()
@click.argument("spec")
@with_option
def path(spec: str, requirements: tuple[str, ...]) -> None:
    """Print the folder of SPEC's environment, building it if need be."""
    targets = resolve(spec, requirements)
    if len(targets) > 1:
        labels = ", ".join(target.label for target in targets)
        raise InputError(f"{spec} names several environments ({labels}); choose one")
    click.echo(_ensure_all(targets)[0].root)


@envs.command()
@click.option(
    "--days",
    type=click.IntRange(0, 36500),
    default=30,
    show_default=True,
    help="Keep the environments used within this many days.",
)
@click.option("--all", "everything", is_flag=True, help="Keep no environment.")
def prune(days: int, everything: bool) -> None:
    """Remove unused, broken and half-built environments, and the Pythons that only they used."""
    from harness.environments import cleanup

    removed = cleanup.prune(0 if everything else days)
    for folder in removed:
        click.echo(f"removed {folder}")
    if not removed:
        click.echo("Nothing to remove.", err=True)


def _ensure_all(targets: Sequence[Target]) -> list[Environment]:
    built = []
    with show_progress("environments", len(targets)) as progress:
        for target in targets:
            built.append(ensure(target, progress.say))
            progress.advance()
    return built


def _as_json(
    built: Environment, requirements: Sequence[str], source: str | None = None
) -> environments.Environment:
    path = str(built.root)
    return environments.Environment(built.ansible, built.python, path, list(requirements), source)

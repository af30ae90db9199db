"""The `ansible-harness` command. Each subcommand is a module, imported only when it is run."""

import gc
import importlib
import signal
import sys

import click

from harness.cli.streams import print_error, tolerate_closed_streams
from harness.errors import ExitStatus, HarnessError

# The summaries stand here so that `--help` imports no command.
_COMMANDS = {
    "demo": "Show a type fault and its guard on real releases.",
    "run": "Run a playbook, an action or case files on Ansible releases.",
    "trace": "Show the types of values at each step of each task.",
    "inventory": "Check, compare or show inventories, without a playbook.",
    "check": "Find the faults that are waiting in a role or a project.",
    "upgrade": "List all that a new release breaks, and prove a patch.",
    "compare": "List what changes between two releases or set-ups.",
    "bisect": "Find the releases at which a playbook's outcome changes.",
    "minimize": "Shrink a failure to a small reproducer.",
    "hunt": "Vary a passing case to find where a plugin crashes.",
    "init": "Write a first case, a tox matrix and a workflow.",
    "vendor": "Copy the fact-resolution helper into a project.",
    "matrix": "Print a CI matrix of releases as JSON.",
    "completion": "Print the script that completes commands in a shell.",
    "envs": "Manage the cached Ansible environments.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(
            importlib.import_module(f"harness.cli.{cmd_name}"), cmd_name
        )
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ansible-harness")
def cli() -> None:
    """Run playbooks and action plugins on real Ansible releases, and find where types change."""


def main() -> None:
    """Runs a command and exits with the status that it returns, or 0 if it returns none."""
    tolerate_closed_streams()
    # Traces are millions of objects with no cycles, which Python would search again and again.
    gc.set_threshold(50_000, 20, 20)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        status = cli.main(prog_name="ansible-harness", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = ExitStatus.BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted.", err=True)
        status = ExitStatus.INTERRUPTED
    except HarnessError as error:
        print_error(error)
        status = error.status
    except OSError as error:
        print_error(error)
        status = ExitStatus.BROKEN
    sys.exit(int(status or 0))

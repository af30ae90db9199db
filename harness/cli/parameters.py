"""The arguments and options that several commands take. Importing them loads no runner."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]

folder_argument = click.argument(
    "folder",
    metavar="[DIR]",
    default=".",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
inventory_option = click.option(
    "-i",
    "--inventory",
    metavar="SOURCE",
    multiple=True,
    help="An inventory. Several are merged, as in Ansible.",
)
with_option = click.option(
    "--with",
    "requirements",
    metavar="REQUIREMENT",
    multiple=True,
    help="Add a package, or a requirements file, to each environment. Repeatable.",
)


def ansible_option(
    help: str = "Releases, such as 2.9,2.16..2.19,latest. [default: current]",
) -> Decorator:
    """Passed as `specs`: a tuple, empty if the option was not given."""
    return click.option("--ansible", "specs", metavar="SPECS", multiple=True, help=help)


def format_option(*more: str) -> Decorator:
    """Passed as `output_format`."""
    formats = click.Choice(["text", "json", *more])
    return click.option(
        "--format", "output_format", type=formats, default="text", show_default=True
    )


def output_option(flag: str, help: str) -> Decorator:
    """Names a file that the command writes."""
    file = click.Path(dir_okay=False, path_type=Path)
    return click.option(flag, metavar="FILE", type=file, help=help)


html_option = output_option("--html", "Also write the report as one page.")
baseline_option = click.option(
    "--baseline",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Fail only on findings that this file does not have.",
)

"""The options that commands share, and the cases and runner that they describe."""

import dataclasses
import functools
import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar, get_args, get_origin

import click
from msgspec import Struct

from harness.case import OPTIONS, Case, Flag, Option, Stub
from harness.cli.parameters import Decorator, inventory_option, with_option
from harness.environments import Target, resolve
from harness.errors import InputError
from harness.report.schema import dumps
from harness.runner.result import Cell
from harness.source import yaml
from harness.workflows.run import Runner

T = TypeVar("T")

_AFTER_DASHES = "harness.after_dashes"
# A task's name may have `=` in it, so a stub's result is what begins with a brace.
_STUB = re.compile(r"(.+?)=\s*(\{.*)", re.DOTALL)
_NATIVE: dict[str | None, list[bool | None]] = {
    None: [None],
    "on": [True],
    "off": [False],
    "both": [False, True],
}
# Ansible's own options, by the long name that every release knows, which comes last.
_WITH_VALUES = {
    "extra_vars": ("-e", "--extra-vars"),
    "limit": ("-l", "--limit"),
    "tags": ("-t", "--tags"),
    "skip_tags": ("--skip-tags",),
    "user": ("-u", "--user"),
    "connection": ("-c", "--connection"),
    "forks": ("-f", "--forks"),
    "module_path": ("-M", "--module-path"),
    "vault_id": ("--vault-id",),
    "vault_password_file": ("--vault-pass-file", "--vault-password-file"),
}
_FLAGS = {
    "check": ("-C", "--check"),
    "diff": ("-D", "--diff"),
    "become": ("-b", "--become"),
    "ask_pass": ("-k", "--ask-pass"),
    "ask_become_pass": ("-K", "--ask-become-pass"),
    "ask_vault_pass": ("-J", "--ask-vault-password", "--ask-vault-pass"),
    "verbose": ("-v", "--verbose"),
}


class AnsibleCommand(click.Command):
    """A command that passes whatever follows `--` on to `ansible-playbook`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta[_AFTER_DASHES] = args[split + 1 :]
        return super().parse_args(ctx, args[:split])

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        names = ", ".join(names[0] for names in (*_WITH_VALUES.values(), *_FLAGS.values()))
        with formatter.section("Ansible's options"):
            formatter.write_text(f"{names} mean what they do in Ansible. Put any other after `--`.")
        super().format_epilog(ctx, formatter)


@dataclasses.dataclass(frozen=True)
class SharedFlags:
    """What a command's shared flags say."""

    # The options of `harness.case` that were given.
    given: dict[str, Any]
    ansible_args: Sequence[str]
    requirements: Sequence[str]
    jobs: int | None
    cold: bool
    specs: Sequence[str] = ()
    output_format: str = "text"
    rerun_modules: bool = False
    inventory: Sequence[str] = ()
    each_inventory: Sequence[str] = ()
    action: str | None = None
    args: str = ""
    jinja2_native: str | None = None
    module_stubs: Sequence[str] = ()
    task_stubs: Sequence[str] = ()

    @property
    def stubs(self) -> list[Stub]:
        """The last match wins, so those for one task come after those for a whole module."""
        by_module = [_parse_stub(text, "module") for text in self.module_stubs]
        return by_module + [_parse_stub(text, "task") for text in self.task_stubs]

    def targets(self) -> list[Target]:
        return resolve(self.specs or "current", self.requirements)

    def one_target(self, flag: str, spec: str) -> Target:
        """The release that an option such as `--from` names."""
        first, *others = resolve([spec], self.requirements)
        if others:
            raise InputError(f"{flag} takes one release, and {spec} names {len(others) + 1}.")
        return first

    def runner(self, *, repeated: bool = False) -> Runner:
        """`repeated` is for commands that come back with more cells of the same configuration."""
        return Runner(self.jobs, warm=False if self.cold else repeated or None)

    def cases(self, playbook: str | None) -> list[Case]:
        """One for each inventory and each setting of `jinja2_native`."""
        if self.args and self.action is None:
            raise InputError("--args goes with --action.")
        # A later source wins, so the one that varies comes last.
        inventories = [(*self.inventory, each) for each in self.each_inventory]
        return [
            Case(
                playbook=playbook,
                action=self.action,
                args=self.args,
                inventory=inventory,
                ansible_args=self.ansible_args,
                jinja2_native=native,
                stubs=self.stubs,
                **self.given,
            )
            for inventory in inventories or [tuple(self.inventory)]
            for native in _NATIVE[self.jinja2_native]
        ]

    def cells(self, playbook: str | None) -> list[Cell]:
        cases, targets = self.cases(playbook), self.targets()
        return [Cell(case, target) for case in cases for target in targets]

    def case(self, playbook: str | None) -> Case:
        first, *others = self.cases(playbook)
        if others:
            raise InputError(
                "This command takes one inventory set-up and one --jinja2-native setting."
            )
        return first

    def report(self, found: T, as_text: Callable[[T], str], as_json: Callable[[T], Struct]) -> None:
        """Prints what a command found, in the format that was asked for."""
        click.echo(dumps(as_json(found)) if self.output_format == "json" else as_text(found))


def _parse_stub(text: str, matching: Literal["module", "task"]) -> Stub:
    """Reads `--stub MODULE=RESULT` or `--stub-task NAME=RESULT`."""
    option = "--stub MODULE" if matching == "module" else "--stub-task NAME"
    form = _STUB.fullmatch(text)
    if form is None:
        raise InputError(f"Write {option}=RESULT with the result in braces, as in '{{rc: 0}}'.")
    try:
        result = yaml.load(form[2])
    except (yaml.YAMLError, ValueError) as error:
        problem = getattr(error, "problem", "it is not YAML")
        raise InputError(f"The stub for {form[1]} cannot be read: {problem}.") from None
    if not isinstance(result, dict):
        raise InputError(f"The stub for {form[1]} must be one mapping.")
    if matching == "task":
        return Stub(result, task=form[1])
    return Stub(result, module=form[1])


def decorated(command: Any, *decorators: Decorator) -> Any:
    """The command as if these decorators stood above it, in this order."""
    for decorate in reversed(decorators):
        command = decorate(command)
    return command


def _flag(option: Option, flag: Flag) -> Decorator:
    """The flag for an option of a case. Left out, it leaves the default or a case file's value."""
    name = option.name.replace("_", "-")
    declaration = f"--{name}"
    settings: dict[str, Any] = {"help": flag.help, "metavar": flag.metavar, "default": None}
    if option.type is bool:
        declaration += f"/--no-{name}"
        settings["help"] += f" [default: {'on' if option.default else 'off'}]"
    elif option.type == bool | None:
        settings["type"] = click.Choice(["on", "off", "both"])
    elif option.type == float | None:
        settings["type"] = click.FloatRange(min=0, min_open=True)
    elif get_origin(option.type) is Literal:
        settings["type"] = click.Choice(get_args(option.type))
        settings["help"] += f" [default: {option.default}]"
    elif get_origin(option.type) is Sequence:
        settings["multiple"] = True
    return click.option(declaration, **settings)


def _flags(*, everywhere: bool) -> list[Decorator]:
    return [
        _flag(option, option.flag)
        for option in OPTIONS
        if option.flag and option.flag.everywhere == everywhere
    ]


def runner_options(command: Callable[..., Any]) -> Any:
    """Adds the options of any command that starts Ansible, and passes them as `options`."""

    @functools.wraps(command)
    def with_options(**given: Any) -> Any:
        words = []
        for key, names in _WITH_VALUES.items():
            words += [f"{names[-1]}={value}" for value in given.pop(key)]
        for key, names in _FLAGS.items():
            words += [names[-1]] * given.pop(key)
        words += click.get_current_context().meta.get(_AFTER_DASHES, [])
        names_of_fields = [field.name for field in dataclasses.fields(SharedFlags)]
        ours = {name: given.pop(name) for name in names_of_fields if name in given}
        flags = {option.name: given.pop(option.name, None) for option in OPTIONS}
        chosen = {name: value for name, value in flags.items() if value not in (None, ())}
        return command(options=SharedFlags(chosen, tuple(words), **ours), **given)

    return decorated(
        with_options,
        with_option,
        click.option(
            "-j",
            "--jobs",
            type=click.IntRange(min=1),
            metavar="N",
            help="Cells at a time. [default: one for each core]",
        ),
        click.option("--cold", is_flag=True, help="Start Ansible anew for every cell."),
        *_flags(everywhere=True),
        *(
            click.option(*names, key, multiple=True, hidden=True)
            for key, names in _WITH_VALUES.items()
        ),
        *(click.option(*names, key, count=True, hidden=True) for key, names in _FLAGS.items()),
    )


def case_options(command: Callable[..., Any]) -> Any:
    """`runner_options`, with those that describe a case."""
    return decorated(
        play_options(command),
        click.option(
            "--each-inventory",
            metavar="SOURCE",
            multiple=True,
            help="An inventory that gets cells of its own. Repeatable.",
        ),
        click.option(
            "--action", metavar="NAME", help="Run this one action in place of a playbook."
        ),
        click.option("--args", metavar="YAML", default="", help="The action's arguments."),
    )


def play_options(command: Callable[..., Any]) -> Any:
    """`runner_options`, with the inventory and where module results come from."""
    return decorated(
        runner_options(command),
        inventory_option,
        *_flags(everywhere=False),
        click.option(
            "--stub",
            "module_stubs",
            metavar="MODULE=RESULT",
            multiple=True,
            help="A module's result, such as 'command={stdout: ok}'. Repeatable.",
        ),
        click.option(
            "--stub-task",
            "task_stubs",
            metavar="NAME=RESULT",
            multiple=True,
            help="The module result of the task with this name. Repeatable.",
        ),
    )

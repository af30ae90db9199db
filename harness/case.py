"""What to run: a playbook or one action, with its inventory and options.

A field of `Options` is at once an argument of `harness.Case` and of the pytest fixtures, a key of
case files and, if it is annotated with a `Flag`, a flag of the command line.
"""

import dataclasses
import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

Modules = Literal["stub", "validate", "run"]
FailOn = Literal["deprecation", "warning"]
StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Stub:
    """What a module or a lookup gives in place of its own result. Each selector must match."""

    # A module's is a mapping. A lookup's is a list, or `{"failed": True, "msg": ...}`.
    result: Any = field(default_factory=dict)
    module: str | None = None
    task: str | None = None
    host: str | None = None
    _: dataclasses.KW_ONLY
    lookup: str | None = None
    # Arguments that the call must have. A lookup's terms go by the name `_terms`.
    args: Mapping[str, Any] | None = None
    # In place of `result`, one for each of a host's calls in turn.
    results: Sequence[Any] | None = None


@dataclass(frozen=True)
class Flag:
    """How the command line offers an option. Its name and its values follow from the field."""

    help: str
    metavar: str | None = None
    # False if it describes the play: the inventory commands lack it, and only a case file's own
    # key sets it for that file.
    everywhere: bool = False


@dataclass(frozen=True, kw_only=True, repr=False)
class Options:
    """The options of a case, which every way in takes under the same names."""

    modules: Annotated[
        Modules,
        Flag("Make up module results, also apply each argument spec, or connect and run them."),
    ] = "stub"
    allow: Annotated[
        Sequence[str],
        Flag(
            "A plugin that may start programs, open sockets and write files. Repeatable.",
            "NAME",
            everywhere=True,
        ),
    ] = ()
    network: Annotated[bool, Flag("Let every plugin open sockets.", everywhere=True)] = False
    jinja2_native: Annotated[
        bool | None, Flag("Use Jinja's native types. By default, as Ansible is configured.")
    ] = None
    replay: Annotated[StrPath | None, Flag("Answer module calls from a recording.", "FILE")] = None
    facts: Annotated[
        StrPath | None, Flag("Gather facts from a jsonfile cache or saved `setup` output.", "PATH")
    ] = None
    timeout: Annotated[
        float | None, Flag("Stop a cell after this many seconds.", "SECONDS", everywhere=True)
    ] = None
    show_values: Annotated[
        bool,
        Flag(
            "Show what lookups, modules and plugins gave. Known secrets stay masked.",
            everywhere=True,
        ),
    ] = False
    # A run with one of these does not succeed. Deprecations count as warnings too.
    fail_on: FailOn | None = None
    stubs: Sequence[Stub] = ()
    # By a module's name, the code that plugins get when they import it: text, or a `.py` file.
    fake_libraries: Mapping[str, StrPath] = field(default_factory=dict)
    # More arguments for `ansible-playbook`, such as ("-e", "name=value").
    ansible_args: Sequence[str] = ()
    # Added to this process's environment. None takes a variable out.
    env: Mapping[str, str | None] = field(default_factory=dict)
    # Folders that hold `action_plugins/`, `library/` and the like, searched as a playbook's is.
    plugin_folders: Sequence[StrPath] = ()


@dataclass(frozen=True)
class Option:
    """One field of `Options`, for the ways in to build on."""

    name: str
    type: Any
    default: Any
    flag: Flag | None


def _describe(declared: dataclasses.Field[Any]) -> Option:
    annotation, flag = declared.type, None
    if get_origin(annotation) is Annotated:
        annotation, flag = get_args(annotation)
    return Option(declared.name, annotation, getattr(Options(), declared.name), flag)


OPTIONS = [_describe(declared) for declared in dataclasses.fields(Options)]


def options_of(holder: object) -> dict[str, Any]:
    """The value of each option in a case, or in the keys of a case file."""
    return {option.name: getattr(holder, option.name) for option in OPTIONS}


@dataclass(eq=False, repr=False)
class Ledger:
    """What allowed plugins did in a case's first runs. It may hold secrets, and is never shown."""

    is_closed: bool = False
    # For each cell, what the probe wrote down of each call.
    results: dict[Hashable, dict[str, list[Any]]] = field(default_factory=dict)
    # The names of those that have had an effect.
    plugins: set[str] = field(default_factory=set)


@dataclass(frozen=True, kw_only=True)
class Case(Options):
    """A case as the runner takes it. Relative paths start from `cwd`, where Ansible is started."""

    playbook: StrPath | None = None
    # In place of a playbook: one action on every host, with `args` as YAML text or a mapping.
    action: str | None = None
    args: str | Mapping[str, Any] = ""
    inventory: Sequence[StrPath] = ()
    cwd: Path = field(default_factory=Path.cwd)
    # The playbook only calls a filter, test or lookup, so no lookup's result is made up.
    is_call: bool = False
    # Open a debugger on the terminal where a plugin raises, and at each `FILE:LINE`.
    post_mortem: bool = False
    breakpoints: Sequence[str] = ()
    # Go on with a host after a task fails on it, to find more than its first problem.
    keep_going: bool = False
    # Make up the result of a call that `replay` does not have, as for a task that is newly reached.
    stub_unrecorded: bool = False
    # Evaluate every expression in place of running the plays.
    force: bool = False
    # Trace every variable of every task, not only those that the task reads.
    all_variables: bool = False
    # Trace what the user's filters, tests and lookups are called with.
    notes_calls: bool = False
    # Templates to evaluate in place of the play's task, as YAML that `probe/calls/batch.py` reads.
    batch: str | None = None
    # Read the inventory and its variables, and run no play.
    inventory_only: bool = False
    # Let every plugin change files, also in trials.
    allows_writes: bool = False
    # Shared with each case that is derived from this one, so that its trials replay its effects.
    ledger: Ledger = field(default_factory=Ledger, compare=False)
    # Forced runs that are given the same dict keep in it what they need not evaluate again.
    visits: dict[Any, Any] | None = field(default=None, compare=False)
    # Those of them that it may borrow, as `probe/force/repeats.py` says. With None it borrows none,
    # not even its own.
    lent_visits: tuple[str, ...] | None = field(default=None, compare=False)
    # Those of them that it must evaluate anew.
    stale_visits: tuple[str, ...] = field(default=(), compare=False)
    # Contents that Ansible reads in place of these files' own, by their real paths.
    overlay: Mapping[Path, bytes] = field(default_factory=dict)
    # Like `env`, but set only once Ansible is loaded, so that no new server is needed.
    late_env: Mapping[str, str] = field(default_factory=dict)
    # Go on without roles and modules that are not installed. The trace names them.
    stand_ins: bool = False
    # Leave out a task that Ansible cannot load, and force the rest of a template that fails.
    salvages: bool = False
    # The files and lines of tasks to pass over, as `--skip-tags` would.
    left_out: tuple[tuple[str, int], ...] = ()
    # With `stand_ins`, the folders of roles that Ansible's own search does not find by these names.
    role_aliases: Mapping[str, str] = field(default_factory=dict)
    # Facts that replace those of the made-up Ubuntu host, without their `ansible_` prefix.
    system: Mapping[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        """Leaves out arguments and environment, which may hold passwords."""
        return f"<Case {self.playbook or self.action} on {self.inventory_names}>"

    def asked_anew(self) -> "Case":
        """The same case, for a further cell that the user asked for. It has its own effects."""
        return dataclasses.replace(self, ledger=Ledger())

    def with_fixed_hashes(self, seed: str | None = None) -> "Case":
        """Or else the order of every set would differ between any two runs."""
        seed = seed or os.environ.get("PYTHONHASHSEED", "0")
        return dataclasses.replace(self, env={"PYTHONHASHSEED": seed, **self.env})

    @property
    def playbook_folder(self) -> Path:
        folder = (self.cwd / self.playbook).parent if self.playbook else self.cwd
        return Path(os.path.abspath(folder))

    @property
    def inventory_names(self) -> list[str]:
        return [os.fspath(source) for source in self.inventory]

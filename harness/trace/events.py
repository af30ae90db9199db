"""The probe's events. This form passes between two halves of one version and is never stored."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct

from harness.paths import file_name
from harness.source.plugin_names import short_name
from harness.trace.operation_records import Operation, Traceback
from harness.trace.spec_check import SpecCheck
from harness.trace.values import Value, ValuePath

Status = Literal["ok", "changed", "skipped", "failed", "unreachable"]
# Through text and back; with `jinja2_native`; or by the engine that replaced both.
TemplatingKind = Literal["text", "native", "2.19"]
WarningKind = Literal["warning", "deprecation"]
Purpose = Literal["loop", "condition", "argument", "plugin", "keyword"]


class Origin(NamedTuple):
    """Line and column count from 1. INI has no column, and JSON before 2.19 has neither."""

    file: str
    line: int | None
    column: int | None


class Layer(Struct, gc=False):
    """One definition of a variable. `entity` is the host or group, for inventory layers."""

    source: str
    entity: str | None
    origin: Origin | None
    value_origin: Origin | None
    value: Value


class Variable:
    """A variable as stored, before templating. `host` is set when it was reached by `hostvars`."""

    __slots__ = ("host", "layers", "name", "value")

    def __init__(self, name: str, host: str | None, value: Value, layers: list[Layer]) -> None:
        self.name = name
        self.host = host
        self.value = value
        # In order of precedence, the winner last.
        self.layers = layers


class VariableRead(Struct, gc=False):
    """A variable or a path below it, as a template got it. The name is empty if none is known."""

    host: str | None
    name: str
    path: ValuePath
    value: Value
    # The template only went through this container, so its members were not recorded.
    partial: bool
    # The value that was asked for the path's last step and did not have it.
    missing_from: Value | None


class RefusedPart(Struct, gc=False):
    """A part of rendered text that the release would not evaluate."""

    path: ValuePath
    kind: str
    is_key: bool = False


class Crash(Struct, gc=False):
    exception: str
    message: str
    origin: Origin
    function: str
    in_users_code: bool
    locals: dict[str, Value]

    @property
    def summary(self) -> str:
        return f"{self.exception} at {file_name(self.origin.file)}:{self.origin.line}"


class Render(Struct, eq=False, gc=False):
    """One template, expression or condition. `parent` and `attempt` index the task's lists."""

    text: str
    origin: Origin | None
    purpose: Purpose
    host: str | None
    attempt: int | None
    parent: int | None
    reads: list[VariableRead] = []
    # What the last `{{ }}` gave, before Ansible turned it into text or stored it.
    expression: Value | None = None
    result: Value | None = None
    error: str | None = None
    # The class of Python's own exception behind the error, if there is one.
    exception: str | None = None
    crash: Crash | None = None
    traceback: Traceback | None = None
    refused: list[RefusedPart] | None = None
    evaluator_broken: bool = False
    untrusted: bool = False
    # Whether the action had yet to start, was running, or had given its result.
    moment: Literal["before", "during", "after"] = "before"

    @property
    def has_failed(self) -> bool:
        """From 2.19 an inner template does not raise: it gives an undefined value."""
        return self.error is not None or bool(self.result and self.result.kind == "undefined")


class Unknowns(Struct, frozen=True, gc=False):
    """How a real result might differ from a made-up one."""

    # False if the whole result is certain, as when check mode skips the module.
    values: bool = True
    # Keys that it lacks, and a real one may have.
    keys: tuple[str, ...] = ()
    # Patterns for the facts that a real call may set, and whether on other hosts too.
    facts: tuple[str, ...] = ()
    for_other_hosts: bool = False
    # Only in a forced run: each key that the module documents, such as `stat.exists`, and
    # whether check mode would skip it.
    documented: tuple[str, ...] = ()
    lacks_check_mode: bool = False


class ModuleCall(Struct, gc=False):
    module: str
    args: Value
    result: Value
    # `stub` is made up by the harness, `supplied` is the user's, `replay` was recorded,
    # and `missing` should have been.
    source: Literal["real", "stub", "supplied", "replay", "missing"]
    spec: SpecCheck | None = None
    # The options that the module's source marks so, at any depth of its spec.
    no_log: frozenset[str] = frozenset()
    unknowns: Unknowns = Unknowns()
    # Whether the module would run on the controller, whose files lookups read.
    is_local: bool = False


class WrittenFile(Struct, gc=False):
    """A file that an action sent to the host. `origin` is the project's line that sent it."""

    path: Value
    # A str if it is UTF-8, else bytes. None if it is too large to keep.
    content: Value | None
    # Whether it stayed in the task's temporary folder, since `copy` did not move it on.
    is_temporary: bool
    origin: Origin | None
    mode: Value | None = None


class Attempt(Struct, eq=False, gc=False):
    """A task's execution for one loop item, or its only one."""

    calls: list[ModuleCall]
    status: Status = "failed"
    message: str = ""
    item: Value | None = None
    args: Value | None = None
    plugin_args: Value | None = None
    plugin_file: str | None = None
    # Whether the plugin is the project's or a collection's, and not Ansible's own.
    is_users_plugin: bool = False
    # The values that the plugin gave to the guard, and got back as mappings.
    recovered: list[Value] = []
    crash: Crash | None = None
    traceback: Traceback | None = None
    # Where the project's plugin returned its result. For a failed one, where it first did.
    returned: Traceback | None = None
    result: Value | None = None
    files: list[WrittenFile] = []

    @property
    def written_files(self) -> list[WrittenFile]:
        """Without what Ansible's own plugins only send in passing, such as a script to run."""
        return [file for file in self.files if file.origin or not file.is_temporary]


class Prerequisite(NamedTuple):
    """Something that must hold, and does not now, for a real run to get to an expression."""

    kind: Literal[
        # Of the condition `text`. With `typed`, it is a variable that has a `value_kind`.
        "true", "false", "empty", "not empty", "typed",
        # The loop over `text` has an item, or a task that is now skipped sets the variable.
        "item", "set",
        # That item is like the made-up `least`, `full` or `empty` one, or is `listed` in the task.
        "made up",
        # The file `text` is used, the handler runs, or the `rescue` section does.
        "included", "rendered", "notified", "rescued",
        # The run gets past what stops it now, or a patch has cured what hid this.
        "reached", "fixed",
    ]  # fmt: skip
    text: str = ""
    value_kind: str = ""


class Evaluation(Struct, eq=False, gc=False):
    """One try of one expression in a forced run."""

    # Such as ("when", 1) or ("args", "dest"). ("action",) is the run of the action itself.
    path: ValuePath
    attempt: int | None
    # The range of the task's renders that belong to it.
    renders: tuple[int, int]
    # A condition that gave no bool has its value too.
    value: Value | None
    truth: bool | None
    fault: Literal["undefined", "not a bool", "refused", "error"] | None
    error: str | None
    needs: tuple[Prerequisite, ...]
    # Each name that was given a value for this try, with the kind of that value.
    stand_ins: tuple[tuple[str, str], ...]
    origin: Origin | None = None
    is_condition: bool = False
    # The rest is for conditions. `clause` counts the operands of `and` and `or`.
    text: str = ""
    clause: int | None = None
    # With which truths its value is the result of the whole condition.
    decides: tuple[bool, ...] = (False, True)
    # For a further try of a lone variable: what was put in its place, and its name.
    supposes: tuple[Literal["as set", "a text"], str] | None = None

    @property
    def made_up_items(self) -> list[str]:
        """The variant of each made-up item that it was evaluated for."""
        return [need.text for need in self.needs if need.kind == "made up"]


class Event(Struct, tag_field="event", eq=False, gc=False):
    pass


class Warned(Event, tag="warning"):
    """A warning of Ansible's or a plugin's. `removal` is a deprecation's version or date."""

    kind: WarningKind
    message: str
    removal: str | None
    origin: Origin | None


class MadeUpLookup(Event, tag="made_up_lookup"):
    """A lookup that would have had an effect, and gave a made-up result in place of its own."""

    # As `--allow` takes it.
    name: str
    effect: Literal["program", "network", "file"]
    # These index the task's lists. A `with_` loop, or a plugin that calls it, may have no render.
    render: int | None = None
    attempt: int | None = None
    # Outside a task, the keyword of a play that it served, if it is one of these.
    keyword: Literal["hosts", "vars_files"] | None = None


class TaskHeading(Event):
    worker: int
    host: str
    play: int
    name: str
    action: str
    role: str | None
    origin: Origin | None


class TaskStarted(TaskHeading, tag="task_started"):
    pass


class TaskRun(TaskHeading, tag="task"):
    """One task on one host. `variables` are those it read, or all if the case asked for all."""

    status: Status
    raw_args: Value
    # Its number in the outline, which only a run with made-up results has.
    planned: int | None = None
    register: list[str] = []
    message: str = ""
    loop: Value | None = None
    loop_with: str | None = None
    loop_var: str | None = None
    run_once: bool = False
    delegate_to: Value | None = None
    # The includes and imports that it lies in, the innermost first.
    includes: list[Origin] = []
    no_log: bool = False
    ignore_errors: bool = False
    variables: list[Variable] = []
    renders: list[Render] = []
    operations: list[Operation] = []
    attempts: list[Attempt] = []
    warnings: list[Warned] = []
    evaluations: list[Evaluation] = []
    made_up_lookups: list[MadeUpLookup] = []
    truncated: bool = False
    # In a forced run, what its `Repeat`s know it by. Those with the same one are alike.
    visit: str | None = None
    # The event comes from an earlier trace, which has taken its secrets out.
    is_taken_over: bool = False
    # The event is that of another playbook, which reached the task in another way.
    is_borrowed: bool = False

    @property
    def failed(self) -> bool:
        return self.status in ("failed", "unreachable")

    @property
    def short_action(self) -> str:
        return short_name(self.action)

    @property
    def calls(self) -> list[ModuleCall]:
        return [call for attempt in self.attempts for call in attempt.calls]

    @property
    def made_up_attempts(self) -> list[Attempt]:
        """Those for the items that forcing made up for its own loop, and not for an include's."""
        depths = {tried.attempt: len(tried.made_up_items) for tried in self.evaluations}
        around = min(depths.values(), default=0)
        return [run for index, run in enumerate(self.attempts) if depths.get(index, 0) > around]

    @property
    def stored_facts(self) -> list[str]:
        """The names in its results' `ansible_facts`."""
        results = (attempt.result for attempt in self.attempts if attempt.result)
        facts = filter(None, (result.at("ansible_facts") for result in results))
        return [str(name) for each in facts for name in each.members or ()]

    @property
    def set_fact_names(self) -> list[str]:
        """The names that a `set_fact` is written to set, whether or not it ran."""
        if self.short_action != "set_fact":
            return []
        return [str(name) for name in self.raw_args.members or ()]

    def children(self, render: Render) -> list[Render]:
        """The templates that were rendered for this one, such as its variables' own."""
        index = self.renders.index(render)
        return [each for each in self.renders[index:] if each.parent == index]

    def variable(self, name: str, host: str | None = None) -> Variable | None:
        return next((v for v in self.variables if v.name == name and v.host == host), None)


class Repeat(Event, tag="repeat"):
    """A forced run found all that a task reads as an earlier visit had, and did not evaluate it."""

    visit: str
    host: str
    play: int
    role: str | None = None
    includes: list[Origin] = []
    is_borrowed: bool = False


class HostVariables(Event, tag="host"):
    """A host's variables outside any play, from a run that only reads the inventory."""

    name: str
    groups: list[str]
    variables: list[Variable]
    # A stand-in for a member of a group that has no hosts. `name` is the group's.
    is_group: bool = False
    # Kinds whose text this release would not evaluate back. `float` means inf and nan.
    refused_kinds: list[str] = []


class Play(Event, tag="play"):
    name: str
    pattern: str
    origin: Origin | None
    # Of its hosts and groups. Only the first play has them, since a task may add more.
    inventory_names: list[str] = []


class NoHosts(Event, tag="no_hosts"):
    play: int


class FactsStored(Event, tag="facts"):
    host: str
    facts: Value


class Recap(Event, tag="recap"):
    failed_hosts: list[str]


class Fatal(Event, tag="fatal"):
    """An error that ended the whole run outside any task."""

    exception: str
    message: str
    origin: Origin | None
    traceback: Traceback | None = None


class LoadFailure(Event, tag="load_failure"):
    """One of the project's plugins raised on import. Ansible may have gone on without it."""

    file: str
    message: str
    traceback: Traceback


class ParseAttempt(Struct, gc=False):
    plugin: str
    message: str
    origin: Origin | None


class UnparsedInventory(Event, tag="unparsed_inventory"):
    source: str
    attempts: list[ParseAttempt]


class UnreadFactCache(Event, tag="unread_fact_cache"):
    plugin: str


class Missing(Event, tag="missing"):
    """A role or a module that is not installed, and that a stand-in has replaced."""

    kind: Literal["role", "module"]
    name: str
    origin: Origin | None


class Unsupported(Event, tag="unsupported"):
    """A task's use of something that this release has not, which the probe went on without."""

    kind: Literal["module", "option", "include", "task"]
    # The task's action, as it is written.
    action: str
    # The module's full name, the option, or the keyword that stood in for `include`.
    # For a task that cannot be loaded, Ansible's message.
    name: str
    origin: Origin | None


class ProbeFailure(Event, tag="probe_failure"):
    message: str


class Templating(Event, tag="templating"):
    kind: TemplatingKind


class Ready(Event, tag="ready"):
    pass


class SharedValue(Event, tag="value"):
    key: str
    content: Any


class SharedOperand(Event, tag="operand"):
    key: str
    content: Any


class _VariableContent(Struct, gc=False):
    name: str
    host: str | None
    value: Value
    layers: list[Layer]


class SharedVariable(Event, tag="variable"):
    key: str
    content: _VariableContent


class Arc(Event, tag="arc"):
    """Plugin code in a file went from one line to another."""

    content: tuple[str, int, int]


class Decrypted(Event, tag="secret"):
    content: str

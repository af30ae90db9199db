"""Works out which values of a run are secret.

A value is secret if it was decrypted, if its name or its form says so, if a `no_log` task or option
had it, or if a template made it from another secret. That is only known once the run is over,
since a late task can use what an early one showed.
"""

import re
from collections.abc import Collection, Iterable

from harness.secrets import (
    SHORTEST_SOUGHT,
    could_be_secret,
    credentials_in,
    is_sensitive_name,
    is_sensitive_path,
)
from harness.shapes.samples import STAND_IN
from harness.trace.events import ModuleCall, Render, TaskRun, Variable
from harness.trace.model import Trace
from harness.trace.operations import plugin_reads
from harness.trace.plain_sight import PlainSight, words_in
from harness.trace.values import Value

# Inside a no_log task these are hidden like the rest, but `present` is no secret elsewhere.
_COMMONPLACE = frozenset(
    {"state", "mode", "owner", "group", "encoding", "method"}
    | {"ansible_loop_var", "false_condition", "skip_reason", "skipped_reason"}
)
_NO_VALUE = re.compile(r"None|__omit_place_holder__\w+")
_PRINTED_IN_SEVERAL_FORMS = frozenset({"float", "bytes", "date", "datetime"})
_WORD = re.compile(r"[\w+/]{8,}")
# Filters such as `dict2items` and `urlsplit` make keys of their own.
_FILTERS_OWN_KEY = re.compile(r"[a-z_]*|.{,3}")
# Text that only holds a shorter secret, such as a user's home folder, passes no secrecy on.
_SHORTEST_CARRIED = 8
_LONGEST_TEMPLATE = 1 << 16


def is_telling(leaf: Value) -> bool:
    """Whether a scalar gives anything away. Booleans and small numbers are in every result."""
    if leaf.text is None or leaf.kind in ("bool", "NoneType"):
        return False
    return leaf.kind == "str" or len(leaf.text) >= SHORTEST_SOUGHT


class SecretValues:
    """Adds a run's secrets to `trace.secrets`."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._secrets = trace.secrets
        # The keys that a template made from a secret. These are no coincidence, however short.
        self.keys: set[str] = set()
        # Secrets that were too long for the probe to record.
        self.unrecorded: set[Value] = set()
        self._plain_sight = PlainSight(trace)
        self._carries: dict[str, bool] = {}

    def find(self, values: Collection[Value], variables: Collection[Variable]) -> None:
        trace = self._trace
        for value in values:
            self._add_by_look(value)
        for variable in variables:
            self._add_variable(variable)
        for task in trace.tasks:
            if task.no_log:
                self._add_no_log(task)
            for call in task.calls:
                self._add_no_log_options(call)
        for task in trace.tasks:
            self._add_derived(task)
        if self.unrecorded:
            self._secrets.doubt = "a secret was too long to be recorded"
        elif self._secrets and trace.truncated:
            self._secrets.doubt = "the trace was cut short"
        elif self._secrets and trace.unfinished:
            self._secrets.doubt = "a task never ended, so what it made from secrets is not known"

    def _add(self, leaves: Iterable[Value], *, in_pieces: bool = True) -> None:
        for leaf in leaves:
            if leaf.text is None:
                if leaf.kind in ("str", "bytes"):
                    self.unrecorded.add(leaf)
            elif is_telling(leaf) and leaf.text != STAND_IN:
                self._secrets.add(leaf.text, in_pieces=in_pieces)
                if leaf.kind in _PRINTED_IN_SEVERAL_FORMS:
                    self._secrets.add_value(leaf.to_python())

    def _add_named(self, value: Value) -> None:
        literals = (leaf for leaf in value.leaves() if not leaf.is_template)
        self._add(leaf for leaf in literals if leaf.text is None or could_be_secret(leaf.text))

    def _add_by_look(self, value: Value) -> None:
        """What a key's name or a text's own form marks as secret."""
        for credential in credentials_in(value.text or ""):
            self._secrets.add(credential)
        for key, member in (value.members or {}).items():
            if isinstance(key, str) and is_sensitive_name(key):
                self._add_named(member)
            self._add_by_look(member)

    def _add_variable(self, variable: Variable) -> None:
        """A vaulted file's values count as Ansible read them: `0x1F4A` in INI is also 8010."""
        is_named = is_sensitive_name(variable.name)
        for layer in variable.layers:
            file = layer.origin.file if self._secrets and layer.origin else None
            if file and self._trace.sources.is_encrypted(file):
                self._add(leaf for leaf in layer.value.leaves() if not leaf.is_template)
            elif is_named:
                self._add_named(layer.value)

    def _add_no_log(self, task: TaskRun) -> None:
        handled = [task.raw_args, task.loop]
        for render in task.renders:
            if render.purpose in ("argument", "plugin", "loop"):
                handled += (read.value for read in render.reads)
        for attempt in task.attempts:
            made_up = any(call.source == "stub" for call in attempt.calls)
            handled += (attempt.item, attempt.args, None if made_up else attempt.result)
        # A forced run takes these from the code, as "list" from `item.kind == "list"`.
        items = (attempt.item for attempt in task.made_up_attempts)
        invented = _texts(leaf for item in items if item for leaf in item.leaves())
        for value in filter(None, handled):
            leaves = (
                leaf
                for path, leaf in value.walk()
                if (leaf.text is None or len(leaf.text) >= SHORTEST_SOUGHT)
                and not (leaf.text and (leaf.text in invented or self._is_ordinary(leaf.text)))
                and not (path and path[-1] in _COMMONPLACE)
            )
            self._add(leaves, in_pieces=False)

    def _is_ordinary(self, text: str) -> bool:
        return bool(_NO_VALUE.fullmatch(text)) or text in self._plain_sight

    def _add_no_log_options(self, call: ModuleCall) -> None:
        for path, value in call.args.walk() if call.no_log else ():
            if value.members is None and not call.no_log.isdisjoint(path):
                self._add([value])

    def _add_derived(self, task: TaskRun) -> None:
        for taken in plugin_reads(task):
            if taken.value and is_sensitive_path(*taken.reference.path):
                self._add_named(taken.value)
        passed_on: dict[int | None, set[str]] = {}
        looked_up: dict[int | None, list[Value]] = {}
        for operation in task.operations:
            if operation.kind == "lookup" and operation.result:
                looked_up.setdefault(operation.render, []).append(operation.result)
        # Backwards, so that a variable's own template comes before the one that read the variable.
        for index in reversed(range(len(task.renders))):
            render = task.renders[index]
            for read in render.reads:
                if is_sensitive_path(read.name, *read.path):
                    self._add_named(read.value)
            if render.result is None or not (self._secrets or self.unrecorded):
                continue
            passed_on.setdefault(render.parent, set()).update(_texts(render.result.leaves()))
            self._add_made_by(render, passed_on.get(index, set()), looked_up.get(index, []))

    def _add_made_by(self, render: Render, passed_on: set[str], looked_up: list[Value]) -> None:
        inputs = [leaf for read in render.reads for leaf in read.value.leaves()]
        # A lookup may open a vaulted file.
        inputs += filter(self._is_secret, (leaf for value in looked_up for leaf in value.leaves()))
        unchanged = _texts(inputs) | passed_on
        reads_secret = any(map(self._is_secret, inputs))
        if not reads_secret and not any(map(self._carries_secret, unchanged)):
            return
        outputs = [value for value in (render.result, render.expression) if value]
        keys_read = {key for read in render.reads for key in read.value.all_keys()}
        own_words = " ".join((self._whole_text(render), *keys_read))
        known = " ".join((own_words, *unchanged))
        new = [
            leaf
            for output in outputs
            for leaf in output.leaves()
            if leaf.text not in unchanged and len(leaf.text or "") > 2
        ]
        new = [leaf for leaf in new if not self._is_projects(leaf.text or "", own_words)]
        if not reads_secret:
            # Only what was transformed: in the rest the secret is absent, or is found as it is.
            new = [leaf for leaf in new if not self._is_legible(leaf.text or "", known)]
        for key in {key for output in outputs for key in output.all_keys()} - keys_read:
            if self._secrets.scrub(key) != key and key not in render.text:
                self.keys.add(key)
            elif key not in known and not _FILTERS_OWN_KEY.fullmatch(key):
                self._secrets.add(key)
        self._add(new, in_pieces=False)
        # Output may show only part of the text, so seek the words that the template made.
        known_words = set(_WORD.findall(known))
        for word in {word for text in _texts(new) for word in _WORD.findall(text)} - known_words:
            if word not in known and not self._is_projects(word, own_words):
                self._secrets.add(word)

    def _whole_text(self, render: Render) -> str:
        """Of a long template file the trace has only the start."""
        if render.origin and len(render.text) >= _LONGEST_TEMPLATE:
            return render.text + self._trace.sources.file(render.origin.file).text
        return render.text

    def _is_projects(self, made: str, own_words: str) -> bool:
        """Whether it is a path or a name that owes nothing to the secret, as `dict2items` gives."""
        is_passed_on = all(word in own_words for word in words_in(made))
        return (is_passed_on or not could_be_secret(made)) and made in self._plain_sight

    def _is_secret(self, leaf: Value) -> bool:
        if leaf.kind == "vault" or leaf in self.unrecorded:
            return True
        return leaf.text in self._secrets and is_telling(leaf)

    def _carries_secret(self, text: str) -> bool:
        """Whether a secret stands inside the text, as in what a command printed."""
        if text not in self._carries:
            self._carries[text] = self._secrets.longest_in(text) >= _SHORTEST_CARRIED
        return self._carries[text]

    def _is_legible(self, made: str, known: str) -> bool:
        return made in known or self._carries_secret(made)


def _texts(leaves: Iterable[Value]) -> set[str]:
    return {leaf.text for leaf in leaves if leaf.text}

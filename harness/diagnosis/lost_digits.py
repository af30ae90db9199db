"""Finds literals that print otherwise than they were written, as 4.10 does as 4.1.

They break things far from any type error: in a file name, a URL or a comparison.
"""

import itertools
import re
from collections.abc import Iterator

from harness.diagnosis.evidence import touched_by
from harness.diagnosis.expressions import is_in_arithmetic
from harness.diagnosis.literals import bare_text, misreading
from harness.diagnosis.mismatch import Mismatch
from harness.diagnosis.spelling import loss_in
from harness.source import jinja
from harness.trace.events import Render, TaskRun
from harness.trace.failure import Failure
from harness.trace.lineage import Use, dependencies, uses_in
from harness.trace.model import Trace
from harness.trace.renders import is_one_expression
from harness.trace.values import NUMBERS, Value, nearest_name

_MOST_MEMBERS = 300
# Shorter numbers are in any message by chance.
_SHORTEST_TELLING = 2
_PRINTF_BASE = re.compile(r"%0?\d*[ox]")
_NUMBER_ON_PURPOSE = re.compile(r"0[0-7]{3,4}|0[xXoObB]\w+")


def behind_failure(failure: Failure) -> Iterator[Mismatch]:
    cause = failure.reason
    for use, is_read_itself in _with_members(dependencies(touched_by(failure))):
        spelled = _other_spelling(use)
        if spelled is None or use.value is None:
            continue
        printed = use.value.text or ""
        if failure.is_deliberate:
            if is_read_itself and any(has_word(render.text, spelled) for render in failure.focus):
                yield Mismatch.of(use, "str", f"the condition looks for {spelled}")
            elif is_read_itself and use.value.kind != "bool":
                yield Mismatch.of(
                    use, "str", "the condition that failed depends on it", is_firm=False
                )
        elif len(printed) >= _SHORTEST_TELLING and has_word(cause, printed):
            yield Mismatch.of(use, "str", f"the task fails on that: {failure.summary}")


def in_render(trace: Trace, task: TaskRun, render: Render) -> Iterator[Mismatch]:
    """Numbers that a task went on with, whatever became of it."""
    for use in uses_in(trace, task, render) if render.purpose != "keyword" else ():
        if use.value is None or use.value.kind not in NUMBERS:
            continue
        origin = use.root.layer.origin if use.root.layer else use.root.task.origin
        if origin is None or not trace.sources.file(origin.file).has_odd_numbers:
            continue
        spelled = _other_spelling(use)
        if not spelled or not loss_in(spelled, nearest_name(use.root.name, *use.root.path)):
            continue
        if not is_used_as_a_number(use, use.value, spelled):
            yield Mismatch.of(use, "str", f"the task goes on with {use.value.text}", is_fatal=False)


def _with_members(uses: list[Use]) -> Iterator[tuple[Use, bool]]:
    for use in uses:
        if use.value and use.value.cls != "HostVarsVars":
            for path, member in itertools.islice(use.value.walk(), _MOST_MEMBERS):
                if member.kind in NUMBERS or (member.kind == "bool" and not path):
                    yield use.at(*path) if path else use, not path


def _other_spelling(use: Use) -> str | None:
    """The literal as written, if that is not how its value prints."""
    value, root = use.value, use.root
    misread = misreading(root.place, value) if value and not root.production else None
    if value is None or root.place is None or misread is None:
        return None
    spelled = bare_text(root.place)
    # `no` is a bool on purpose, until a template puts it into text as `False`.
    reader = use.reader
    in_text = reader and jinja.has_tags(reader.text) and not is_one_expression(reader)
    is_printed = value.kind in NUMBERS or (value.kind == "bool" and in_text)
    is_respelled = is_printed and spelled != value.text
    return spelled if misread.loses_text or is_respelled else None


def has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<![^\W_])(?<!\d\.){re.escape(word)}(?![^\W_]|\.\d)", text))


def is_used_as_a_number(use: Use, value: Value, spelled: str) -> bool:
    """1.50 is fine in a sum, and 0644 is the right mode unless it is printed in decimal."""
    render = use.reader
    assert render is not None
    if value.kind == "float" and value.text != "inf":
        return is_in_arithmetic(render.text, use.name)
    stays_number = is_one_expression(render) and render.result and render.result.kind != "str"
    has_format = jinja.mentions(render.text, "format") or _PRINTF_BASE.search(render.text)
    is_formatted = render.purpose == "condition" or has_format
    return bool(_NUMBER_ON_PURPOSE.fullmatch(spelled) and (stays_number or is_formatted))

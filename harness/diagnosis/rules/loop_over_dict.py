"""A dict where a loop wants a list: `with_items` takes its keys, or from 2.19 all of it."""

from collections.abc import Iterator

from harness.diagnosis.evidence import missing_member
from harness.diagnosis.finding import Finding, located, related
from harness.diagnosis.operands import variable_name
from harness.diagnosis.remedies import ConvertOutput
from harness.diagnosis.steps import steps_to
from harness.trace.failure import Failure
from harness.trace.lineage import loop_of

NAME = "loop-over-dict"
ORDER = 110


def find_in_failure(failure: Failure) -> Iterator[Finding]:
    task, missing = failure.task, missing_member(failure)
    item_use = missing.met.use if missing else None
    loop = loop_of(failure.trace, task)
    if not missing or not item_use or not item_use.is_loop_item or item_use.path:
        return
    if task.loop_with not in ("items", "list") or not loop.value or loop.value.kind != "dict":
        return
    wanted, place = missing.key, loop.place
    converter = "dict2items"
    if wanted not in ("key", "value"):
        converter += " | map(attribute='value') | list"
    item = failure.attempt.item if failure.attempt else None
    items = "the dict itself" if item and item.kind == "dict" else "one of its keys"
    name = variable_name(loop.root)
    yield Finding(
        rule=NAME,
        severity="error",
        message=f"`with_{task.loop_with}` was given the dict `{name}`, so `{task.loop_var}` is "
        f"{items}; the task asks it for `{wanted}`",
        fix="make it a list, or loop with `with_dict`",
        host=task.host,
        task=task.name,
        variable=name,
        expected_type="list",
        actual_type="dict",
        label="gives a dict",
        remedies=(ConvertOutput(place, converter),),
        related=related(loop.root.place, "a dict") if loop.root is not loop else (),
        steps=steps_to(loop),
        **located(place),
    )

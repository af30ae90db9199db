"""Views, ranges, generators and sets look like lists, but cannot be indexed or stored like them."""

from collections.abc import Iterator

from harness.diagnosis.evidence import mismatches_of
from harness.diagnosis.finding import Finding, located, related
from harness.diagnosis.mismatch import Mismatch
from harness.diagnosis.remedies import ConvertOutput, ListViews
from harness.diagnosis.steps import step, steps_to
from harness.shapes.kinds import UNLISTED, article
from harness.trace.failure import Failure
from harness.trace.renders import is_one_expression

NAME = "unlisted-collection"
ORDER = 90


def explain(mismatch: Mismatch) -> Finding | None:
    """A variable or argument whose template ends in such a collection."""
    made = mismatch.production
    gave = made.render.expression if made and is_one_expression(made.render) else mismatch.value
    if gave is None or gave.kind not in UNLISTED or mismatch.value.kind == "list":
        return None
    became = ", which Ansible turned into text" if mismatch.value.kind == "str" else ""
    return mismatch.finding(
        NAME,
        f"{mismatch.subject} is {article(gave.kind)}{became}",
        expected_type="list",
        label=f"gives {article(gave.kind)}, not a list",
        fix="end the expression with `| list`",
        remedies=(ConvertOutput(mismatch.root.place, "list"),),
    )


def find_in_failure(failure: Failure) -> Iterator[Finding]:
    """One that never leaves its expression, as in `d.keys()[0]`."""
    met = next(
        (each.met for each in mismatches_of(failure) if each.met.value.kind in UNLISTED), None
    )
    if met is None or met.maker is None or not met.maker.operation.is_in_template:
        return
    value, place, uses = met.value, met.maker.place, met.maker.uses
    use = uses[0] if uses else None
    yield Finding(
        rule=NAME,
        severity="error",
        message=f"the expression makes {article(value.kind)} and then uses it as a list",
        fix=f"pass the {value.kind} through `| list` first",
        host=failure.task.host,
        task=failure.task.name,
        variable=use.root.label if use else None,
        expected_type="list",
        actual_type=value.kind,
        label=f"{article(value.kind)} is no list",
        remedies=(ListViews(place),),
        related=related(use.root.place, "this is sound") if use else (),
        steps=(
            *(steps_to(use) if use else ()),
            step("expression", met.name, value, "not a list"),
        ),
        **located(place),
    )

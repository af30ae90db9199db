"""YAML reads keys as it reads values, so `80:` is an int and `on:` is True."""

from collections.abc import Iterator

from harness.diagnosis.evidence import missing_member
from harness.diagnosis.finding import Finding, located, related
from harness.diagnosis.literals import misreading
from harness.diagnosis.remedies import Quote
from harness.shapes.kinds import article
from harness.trace.failure import Failure
from harness.trace.values import dotted

NAME = "misread-key"
ORDER = 100


def find_in_failure(failure: Failure) -> Iterator[Finding]:
    missing = missing_member(failure)
    if missing is None or missing.met.use is None or missing.site is None:
        return
    wanted, owner, operation = missing.key, missing.met.use.root, missing.site.operation
    # A key that a variable supplied may itself be the one with the wrong type.
    is_written = operation.kind == "attribute" or operation.operands[-1].is_literal
    if not isinstance(wanted, str) or owner.layer is None or not is_written:
        return
    sources = failure.trace.sources
    for step, key in (missing.met.value.keys or {}).items():
        place = sources.of_variable(owner.layer, owner.name, (*owner.path, step), key=True)
        misread = misreading(place, key)
        if place and misread and place.text == wanted:
            yield Finding(
                rule=NAME,
                severity="error",
                message=f"the key `{wanted}` of `{owner.label}` is {article(key.kind)}, but the "
                f"task looks it up as a str",
                fix="put quotes around the key",
                host=failure.task.host,
                task=failure.task.name,
                variable=dotted(owner.label, wanted),
                expected_type="str",
                actual_type=key.kind,
                label=misread.reading,
                remedies=(Quote(place, is_key=True),),
                related=related(missing.used_at, "looked up here"),
                **located(place),
            )

"""To 2.18 a container is rendered to text and evaluated back. One member can stop the way back."""

from collections.abc import Iterator

from harness.diagnosis.clue import located
from harness.diagnosis.edits import filtering_output, in_words, replacing
from harness.diagnosis.finding import Finding
from harness.diagnosis.literals import article, misreading
from harness.diagnosis.round_trips import KeptText, kept_texts
from harness.diagnosis.steps import steps_to
from harness.trace.events import RefusedPart
from harness.trace.lineage import Use, source_of
from harness.trace.model import Trace
from harness.trace.sources import Place
from harness.trace.values import Value, dotted

NAME = "stringified-container"


def find(trace: Trace) -> Iterator[Finding]:
    for kept in kept_texts(trace):
        found = [_finding(kept, part) for part in kept.render.refused or ()]
        yield from sorted(found, key=lambda finding: (finding.file or "~", finding.line or 0))


def _finding(kept: KeptText, part: RefusedPart) -> Finding:
    culprit = _culprit(kept, part)
    place = _place(culprit, part) if culprit else kept.place
    what = (
        f"the key of `{dotted(*part.path)}`"
        if part.is_key
        else f"`{culprit.label if culprit else dotted(*part.path)}`"
    )
    value = culprit.value if culprit else None
    kind = "an infinite or invalid float" if part.kind == "float" else article(part.kind)
    label, fix, edits = f"this gives {article(part.kind)}", f"turn {what} into a str or a list", ()
    if culprit and culprit.production and not part.is_key:
        converter = "string" if part.kind in ("date", "datetime", "bytes", "float") else "list"
        edits = filtering_output(place, converter)
    elif misread := misreading(place, value if value and not part.is_key else Value(part.kind)):
        label, edits = misread.reading, replacing(place, misread.as_text)
        fix = f"put quotes around {what}"
    elif part.kind == "bytes":
        fix = (
            f"keep {what} as base64 text, without `!!binary`, and use `b64decode` where it is read"
        )
    return kept.finding(
        NAME,
        f"{kept.arrival}, because {what} is {kind}",
        variable=culprit.label if culprit else dotted(*part.path),
        label=label,
        fix=in_words(place, edits, fix),
        edits=edits,
        steps=(*(steps_to(culprit) if culprit else ()), *kept.steps()),
        **located(place),
    )


def _culprit(kept: KeptText, part: RefusedPart) -> Use | None:
    """The variable that holds the refused part, followed back to where it was made."""
    expression = kept.render.expression
    assert expression is not None
    # `hostvars[...]` is recorded before its own templates ran, so the part may lie inside one.
    for depth in range(len(part.path), 0, -1):
        if held := expression.at(*part.path[:depth]):
            use = source_of(kept.trace, kept.task, kept.render, part.path[:depth], held)
            return use.at(*part.path[depth:]).root if use else None
    return None


def _place(culprit: Use, part: RefusedPart) -> Place | None:
    if part.is_key and culprit.layer:
        return culprit.trace.sources.of_variable(
            culprit.layer, culprit.name, culprit.path, key=True
        )
    return culprit.place

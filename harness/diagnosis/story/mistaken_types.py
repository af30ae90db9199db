"""Types that went wrong at a step of the story, where no operation refused a value.

An operation may have mistaken a value, as `*` does a text of digits. Failing that, a value whose
type differs from what others have in its place is a suspect, and never a verdict.
"""

from collections.abc import Callable, Iterator, Sequence

from harness.diagnosis.evidence import failing_sites, touched_by
from harness.diagnosis.expressions import names_decided_by, reference_in
from harness.diagnosis.finding import Finding, located
from harness.diagnosis.literals import accidental_misreading
from harness.diagnosis.mismatch import Mismatch
from harness.diagnosis.misuse import misuses
from harness.diagnosis.operands import Site, variable_name, where_used
from harness.diagnosis.steps import steps_to
from harness.diagnosis.story.links import Link
from harness.diagnosis.story.walk import Walk
from harness.diagnosis.witnesses import Witness, witnesses
from harness.shapes.kinds import article
from harness.source import jinja
from harness.trace.events import Render
from harness.trace.failure import Failure
from harness.trace.lineage import Use, operations_on
from harness.trace.model import Trace
from harness.trace.operations import operations_in
from harness.trace.quotations import quotes_class, quotes_value
from harness.trace.renders import is_one_expression

NAME = "suspect"
MOST_SUSPECTS = 5
_CONVERTING = frozenset({"bool", "int", "float", "string", "from_json", "from_yaml", "to_json"})


def behind_skip(walk: Walk) -> Iterator[Mismatch]:
    """A mistake in the condition of a skipped task, which would have set what is now absent."""
    gaps = [link for link in walk.links if link.gap and link.gap.is_fatal]
    setters = (child for gap in gaps for child in gap.children if child.task.status == "skipped")
    for link in list(setters)[:1]:
        for operation in link.task.operations:
            found = misuses(Site(walk.trace, link.task, operation))
            yield from (mismatch for mismatch in found if mismatch.is_firm)


def misuses_behind(failure: Failure, walk: Walk) -> Iterator[Mismatch]:
    """Only those that can have led to the failure. The rest are reported as warnings."""
    task = failure.task
    sites = [earlier for site in failing_sites(failure) for earlier in site.ancestry()]
    for link in _feeding(failure, walk, must_be_quoted=not sites and not failure.is_deliberate):
        if link.use and link.parent is not walk.start:
            yield from _printed_whole(link.use)
        for render in link.renders:
            sites += (Site(walk.trace, link.task, op) for op in operations_in(link.task, render))
    for site in {site.operation: site for site in sites}.values():
        yield from misuses(site)
    for render in (*failure.broken, *failure.conditions):
        for operation in operations_in(task, render):
            found = misuses(Site(failure.trace, task, operation))
            yield from (mismatch for mismatch in found if _chose_the_way(failure, render, mismatch))


def _feeding(failure: Failure, walk: Walk, *, must_be_quoted: bool = False) -> list[Link]:
    """The steps behind what the failed operation met. What fails on a value mostly quotes it."""
    touched = {use.name for use in touched_by(failure)}
    found: dict[Link, None] = {}
    for first in walk.start.children:
        is_touched = first.use is None or not failing_sites(failure) or first.use.name in touched
        is_quoted = quotes_value(failure.message, first.value)
        if first.kind != "condition" and is_touched and (is_quoted or not must_be_quoted):
            found.update(dict.fromkeys(first.behind()))
    return list(found)


def _printed_whole(use: Use) -> Iterator[Mismatch]:
    """A list or a mapping that a template puts into other text, brackets and all."""
    render, value = use.reader, use.value
    if not render or not value or value.kind not in ("list", "dict") or is_one_expression(render):
        return
    template = jinja.parse(render.text) if jinja.has_tags(render.text) else None
    written = (reference_in(node) for node in template.outputs) if template else ()
    is_text = render.result is not None and render.result.kind == "str"
    if is_text and any(each and each.matches(use) for each in written):
        symptom = "the template prints it with its brackets and quotes"
        fields = {"consumer": "the template", "used_at": where_used(use), "is_firm": False}
        yield Mismatch.of(use, "str", symptom, **fields)


def _chose_the_way(failure: Failure, render: Render, mismatch: Mismatch) -> bool:
    """Whether the mistake let the task run, or led its template to the undefined name."""
    use = mismatch.met.use
    if not mismatch.is_firm or use is None:
        return False
    if render in failure.broken:
        undefined = {read.name for read in render.reads if read.value.kind == "undefined"}
        return bool(undefined & names_decided_by(render, use.name))
    # An assert's earlier conditions held.
    return render in failure.focus or failure.task.short_action != "assert"


def suspects(
    failure: Failure,
    walk: Walk,
    passing: Sequence[Trace],
    explain: Callable[[Mismatch], Finding | None],
) -> list[Finding]:
    """A suspect that a rule can `explain` comes with that rule's fix, and is still a suspect."""
    ranked: dict[object, tuple[Use, list[Witness]]] = {}
    behind = (link.use for link in _feeding(failure, walk) if link.use)
    for use in (*touched_by(failure), *behind):
        if use.value is None or use.value.kind == "undefined" or _is_converted(use):
            continue
        found = [
            each for each in witnesses(use, (*passing, use.trace)) if each.kind != use.value.kind
        ]
        # An error that does not name its type leaves only what others have in its place.
        if failure.is_deliberate or quotes_class(failure.message, use.value):
            found += _accidents(use)
        if found:
            ranked.setdefault(_identity(use), (use, found))
    # A value that a template made from another suspect only shows that one's fault.
    earliest = [
        (use, found)
        for key, (use, found) in ranked.items()
        if not any(other != key and other in ranked for other in map(_identity, use.root.inputs()))
    ]
    best = sorted(earliest, key=lambda entry: -len({each.text for each in entry[1][:3]}))
    return [_finding(use, found, explain) for use, found in best[:MOST_SUSPECTS]]


def _identity(use: Use) -> object:
    return use.root.host, use.root.label


def _accidents(use: Use) -> Iterator[Witness]:
    """What shows that a value's type was not chosen."""
    value, root = use.value, use.root
    assert value is not None
    made = root.production
    if made and not made.rest and is_one_expression(made.render):
        before = made.render.expression
        if before and before.kind != value.kind:
            yield Witness(before.kind, f"templating made it so out of {article(before.kind)}")
    if not made and (misread := accidental_misreading(root.place, value)):
        yield Witness("str", misread.reading.replace("this", "its text"))


def _is_converted(use: Use) -> bool:
    """After `| int` it no longer matters what type the value had."""
    ways = {operation.name for operation in operations_on(use)}
    return bool(ways) and ways <= _CONVERTING


def _finding(
    use: Use, found: list[Witness], explain: Callable[[Mismatch], Finding | None]
) -> Finding:
    assert use.value is not None
    name, expected = variable_name(use.root), found[0].kind
    reasons = "; ".join(dict.fromkeys(each.text for each in found[:3]))
    mismatch = Mismatch.of(
        use, expected, f"this may be why the task failed: {reasons}", is_firm=False
    )
    return explain(mismatch) or Finding(
        rule=NAME,
        severity="warning",
        confidence="suspected",
        message=f"`{name}` is {article(use.value.kind)}, and may be why the task failed: {reasons}",
        fix=f"check whether it should be {article(expected)}; "
        f"`ansible-harness trace --var {name}` shows its whole way",
        host=use.task.host,
        task=use.task.name,
        variable=name,
        expected_type=expected,
        actual_type=use.value.kind,
        steps=steps_to(use),
        **located(use.root.place),
    )

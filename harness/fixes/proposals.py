"""Proposes edits for a failure or a template. It runs nothing, and proves nothing."""

from collections.abc import Iterator, Sequence

from harness.diagnosis.evidence import mismatches_of
from harness.diagnosis.finding import Finding
from harness.diagnosis.mismatch import Mismatch
from harness.fixes import ends, keywords, plugins
from harness.fixes.fix import DOUBTFUL, GUESSED, SENSELESS, Fix, ranked, together
from harness.fixes.needs import Unmet, guesses, unmet_in
from harness.fixes.remedies import fixes_of, leading_fixes
from harness.fixes.sites import WrittenTemplate, sites_of
from harness.fixes.templates import of_condition, of_site
from harness.shapes.shape import BYTES, LIST, MAPPING, PAIRS, of_name, records_with
from harness.shapes.texts import is_numeral
from harness.source import jinja
from harness.trace import lineage
from harness.trace.events import Render, TaskRun
from harness.trace.failure import Failure
from harness.trace.model import Trace
from harness.trace.operation_records import Operation
from harness.trace.operations import failing_operation, failing_plugin_operation, traceback_of
from harness.trace.values import NUMBERS, Value

# A check says what its author expected, so the value is more likely to be wrong.
_IN_A_CHECK = 2
_MOST_SITES = 60
_MOST_FIXES_ALONE = 6


def propose(failure: Failure, findings: Sequence[Finding] = ()) -> list[Fix]:
    """Edits that might repair a failure, the best first. `findings` add their own fixes."""
    trace, task = failure.trace, failure.task
    failing = [failed for render in failure.broken if (failed := failing_operation(task, render))]
    failing += filter(None, [failing_plugin_operation(task, failure.index)])
    found = [*_of_findings(failure, findings), *_of_consumer(failure, failing)]
    found += _of_mismatches(failure)
    sites = _sites_behind(failure)
    for site in sites:
        found += of_site(site, failing)
    for operation in task.operations:
        if not operation.is_in_template and operation.attempt in (failure.index, None):
            found += _of_plugin(trace, task, operation, operation in failing)
    if traceback := traceback_of(task, failure.index):
        frame = traceback.frames[-1]
        found += plugins.of_line(trace.sources.file(frame.file), frame.line)
    checks = [site for site in sites if site.is_check]
    return ranked(fix.dearer(_IN_A_CHECK) if _edits_any(fix, checks) else fix for fix in found)


def _edits_any(fix: Fix, sites: list[WrittenTemplate]) -> bool:
    return not fix.findings and any(site.holds(edit) for site in sites for edit in fix.edits)


def propose_for(trace: Trace, task: TaskRun, render: Render, kind: str | None = None) -> list[Fix]:
    """Edits to one template, or to what it reads, whether it failed or not.

    `kind` is the type that it should give, such as `bool` for a condition.
    """
    failing = list(filter(None, [failing_operation(task, render)]))
    found = [
        fix.dearer(SENSELESS)
        for site in sites_of(trace, task, render)
        for fix in of_site(site, failing)
    ]
    if kind == "bool" and render.purpose == "condition":
        found += of_condition(sites_of(trace, task, render)[0])
    elif need := of_name(kind):
        found += ends.for_render(trace, task, render, need)
    return ranked(found)


def _of_mismatches(failure: Failure) -> Iterator[Fix]:
    """For the variables that the diagnosis found at odds with their use, whatever used them."""
    for mismatch in mismatches_of(failure):
        for need in filter(None, map(of_name, mismatch.wanted.kinds) if mismatch.met.use else ()):
            assert mismatch.met.use is not None
            if need.kind == "dict":
                need = MAPPING.having(mismatch.key)
            cost = DOUBTFUL if need.kind == "str" and _is_between_numbers(mismatch) else 0.25
            yield from (fix.dearer(cost) for fix in ends.for_use(mismatch.met.use, need))


def _is_between_numbers(mismatch: Mismatch) -> bool:
    """As text, two numbers would be joined and not added, or be ordered by their letters."""
    values = (
        [operand.value for operand in mismatch.site.operation.operands] if mismatch.site else []
    )
    return len(values) == 2 and all(value.kind in NUMBERS or is_numeral(value) for value in values)


def _sites_behind(failure: Failure) -> list[WrittenTemplate]:
    """The templates that had a part in the failure, with those that they rendered in turn."""
    renders = dict(failure.contributing)
    for render, task in list(renders.items()):
        inside = {task.renders.index(render)}
        for index, other in enumerate(task.renders):
            if other.parent in inside:
                inside.add(index)
                renders.setdefault(other, task)
    nearest = list(renders.items())[:_MOST_SITES]
    return [site for render, task in nearest for site in sites_of(failure.trace, task, render)]


def _of_consumer(failure: Failure, failing: list[Operation]) -> Iterator[Fix]:
    """For a value that no template refused: Ansible did, or a module, or a check."""
    trace, task = failure.trace, failure.task
    if failure.index is None:
        yield from ends.for_loop(trace, task, None)
    elif task.loop is not None:
        yield from (fix.dearer(DOUBTFUL) for fix in ends.for_loop(trace, task, None))
    yield from keywords.of_conditions(trace, task)
    if failure.is_deliberate or any(
        operation.kind not in ("output", "raise", "return") for operation in failing
    ):
        return
    for render in failure.broken[:1]:
        if render.purpose == "condition" and not jinja.has_tags(render.text):
            yield from of_condition(sites_of(trace, task, render)[0])
    for render in failure.renders:
        for need in guesses(render.result) if render.result and render.purpose == "keyword" else ():
            yield from (fix.dearer(GUESSED) for fix in ends.for_render(trace, task, render, need))
    for use in failure.given:
        for need in guesses(use.value) if use.value else ():
            yield from (fix.dearer(GUESSED) for fix in ends.for_use(use, need))


def _of_plugin(
    trace: Trace, task: TaskRun, operation: Operation, has_failed: bool
) -> Iterator[Fix]:
    unmet = unmet_in(operation)
    if operation.raised and operation.kind == "iteration":
        unmet.append(Unmet(0, PAIRS))
    if operation.raised and not unmet:
        for index, operand in enumerate(operation.operands):
            unmet += (Unmet(index, need) for need in (*guesses(operand.value), BYTES))
    for index, need, is_firm in unmet:
        if not (has_failed or is_firm) or operation.file is None:
            continue
        operand, distance = operation.operands[index], 0 if has_failed else SENSELESS
        file = trace.sources.file(operation.file)
        found = [fix.dearer(1) for fix in plugins.of_operand(file, operation, index, need)]
        if operand.reference and need.kind != "bytes":
            use = lineage.use_at(trace, task, operation, operand.reference, operand.value)
            found += ends.for_use(use, need) if use else ()
        yield from (fix.dearer(distance) for fix in found)


def _of_findings(failure: Failure, findings: Sequence[Finding]) -> Iterator[Fix]:
    """Their own fixes, and edits that give the values which they name the types which they ask."""
    own = [finding for finding in findings if finding.host is None or failure.host in finding.hosts]
    fixes = [fix for finding in own for fix in fixes_of(finding)]
    for rank, fix in enumerate(fixes[:_MOST_FIXES_ALONE]):
        cost = rank / 100 - 1 if fix.findings[0].severity == "error" else DOUBTFUL
        # A fix on the command line is no patch, so a plain edit to a file comes before it.
        yield fix.dearer(cost if fix.edits else 1.25)
    if len(leading := leading_fixes(findings)) > 1:
        yield together(leading, -0.5)
    for finding in findings:
        need = of_name((finding.expected_type or "").split(" ")[0].rstrip(","))
        named = [use for use in failure.dependencies if use.label == finding.variable]
        for use in named[:1] if need else ():
            assert need is not None
            yield from (fix.dearer(SENSELESS) for fix in ends.for_use(use, need))
    yield from _of_role_spec(failure)


def _of_role_spec(failure: Failure) -> Iterator[Fix]:
    """A role's argument spec says what each variable must be. The spec itself is a check."""
    spec = failure.attempt and failure.attempt.args and failure.attempt.args.at("argument_spec")
    for name, option in ((spec and spec.members) or {}).items():
        declared = option.at("type")
        need = of_name(declared.text if declared else "str")
        if need is None:
            continue
        inner = (option.at("options") or Value("dict")).members or {}
        required = [key for key, member in inner.items() if member.at("required")]
        key = next(iter(required or inner), None)
        need = records_with(key) if need == LIST else need.having(key)
        use = lineage.Use(failure.trace, failure.task, failure.index, str(name))
        yield from ends.for_use(use, need)

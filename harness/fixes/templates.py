"""Proposes edits for one template, from what each of its operations met."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from jinja2 import nodes

from harness.diagnosis.literals import bare_text
from harness.diagnosis.operands import Site
from harness.diagnosis.refusals import refused_at
from harness.fixes import ends, plugins, rewrites, texts
from harness.fixes.fix import DOUBTFUL, SENSELESS, Fix, ranked
from harness.fixes.needs import Unmet, guesses, unmet_in
from harness.fixes.sites import WrittenTemplate, clauses_of, operands_of
from harness.shapes.kinds import UNLISTED
from harness.shapes.shape import BOOL, JSON_TEXT, LIST, NUMBER, PAIRS, TEXT, Shape, list_of, of_name
from harness.shapes.texts import apparent_kind
from harness.source import jinja
from harness.trace.operation_records import Operand, Operation
from harness.trace.operations import ancestry
from harness.trace.renders import is_one_expression
from harness.trace.values import NUMBERS, Value


def of_site(site: WrittenTemplate, failing: list[Operation]) -> Iterator[Fix]:
    is_broken = site.render.error is not None
    yield from (fix.dearer(0 if is_broken else DOUBTFUL) for fix in texts.of_text(site))
    near = [
        ancestor
        for failed in failing
        if failed in site.task.operations
        for ancestor in ancestry(site.task, failed)
    ]
    seen = set()
    for operation, node in site.operations:
        kinds = tuple(operand.value.kind for operand in operation.operands)
        has_failed = operation in failing
        if (id(node), operation.kind, kinds) in seen and not has_failed:
            continue
        seen.add((id(node), operation.kind, kinds))
        distance = 0 if has_failed else SENSELESS if operation in near else DOUBTFUL
        for fix in rewrites.of_operation(site, operation, node):
            yield fix.dearer(distance)
        yield from _of_operands(site, operation, node, distance)
    yield from _of_outputs(site)


def _of_operands(
    site: WrittenTemplate, operation: Operation, node: nodes.Expr, distance: float
) -> Iterator[Fix]:
    parts = operands_of(operation, node)
    unmet = unmet_in(operation) if parts else []
    if operation.kind == "iteration" and _is_unpacked(site, node):
        unmet = [Unmet(0, PAIRS)]
    if operation.kind == "lookup" and operation.raised and operation.operands:
        yield from plugins.of_lookup(site.trace, site.task, operation.operands[0].value.text or "")
    if operation.raised and parts:
        unmet = unmet or list(_refused(Site(site.trace, site.task, operation)))
    if operation.raised and parts and not unmet:
        operands = enumerate(operation.operands)
        unmet = [
            Unmet(index, need) for index, operand in operands for need in guesses(operand.value)
        ]
        distance += DOUBTFUL
    numbers: dict[int, list[Fix]] = {}
    for index, need, is_firm in unmet:
        operand = operation.operands[index]
        found = ranked(ends.for_expression(site, parts[index], operand, need))
        cost = min(distance, SENSELESS) if is_firm else distance
        yield from (fix.dearer(cost) for fix in found)
        if found and need.is_number:
            numbers[index] = [fix.dearer(cost) for fix in found[:2]]
    if len(numbers) == 2:
        # With text on both sides, converting either alone only makes another error.
        for one, other in product(*numbers.values()):
            both = replace(one, edits=(*one.edits, *other.edits), cost=max(one.cost, other.cost))
            yield both.dearer(-0.25)
    if operation.is_missing and operation.result and distance == 0:
        yield from _of_missing(site, operation, node)


def _refused(site: Site) -> Iterator[Unmet]:
    """What the diagnosis knows that the operation refuses, in an operand or among its items."""
    for mismatch in refused_at(site):
        match mismatch.position, of_name(mismatch.expected):
            case (int(operand),), Shape() as need:
                yield Unmet(operand, need)
            case (int(operand), _), Shape() as need if need in (TEXT, NUMBER):
                yield Unmet(operand, list_of(need))


def _of_missing(site: WrittenTemplate, operation: Operation, node: nodes.Expr) -> Iterator[Fix]:
    """A key that other items of the same loop have is optional, and may be left out."""
    if not operation.read or len(operation.read.path) != 2 or site.task.loop is None:
        return
    name, key = operation.read.path
    items = [attempt.item for attempt in site.task.attempts if attempt.item]
    held = next(filter(None, (item.at(key) for item in items)), None)
    if name != site.task.loop_var or held is None or operation.operands[0].value.kind != "dict":
        return
    is_whole = site.template is not None and site.template.outputs == [node]
    empty = {"list": "[]", "dict": "{}", "bool": "false", "str": "''"}.get(held.kind)
    if is_whole and is_one_expression(site.render) and site.render.purpose == "argument":
        empty = "omit"
    if empty:
        edits = site.edits(site.around(node, "", f" | default({empty})"))
        yield Fix(edits, f"let `{empty}` stand in where an item has no `{key}`", 4, True)


def _is_unpacked(site: WrittenTemplate, node: nodes.Expr) -> bool:
    loops = site.template.tree.find_all(nodes.For) if site.template else ()
    return any(loop.iter is node and isinstance(loop.target, nodes.Tuple) for loop in loops)


def _of_outputs(site: WrittenTemplate) -> Iterator[Fix]:
    """Values that were put into text as Python spells them, and conditions that gave text."""
    for node in site.template.outputs if site.template else ():
        value = site.value_at(node)
        if not jinja.has_tags(site.text):
            if value and apparent_kind(value) == "bool":
                found = ends.for_expression(site, node, Operand(value), BOOL)
                yield from (fix.dearer(SENSELESS) for fix in found)
            continue
        if value is None or value.kind in ("str", "undefined"):
            continue
        needs = [LIST] if value.kind in UNLISTED else []
        if not is_one_expression(site.render) and not _is_put_out_as_written(site, node, value):
            needs += TEXT, JSON_TEXT
        if value.kind == "float" and any(isinstance(n, nodes.Div) for n in jinja.walk(node)):
            needs.append(NUMBER)
        for need in needs:
            for fix in ends.for_expression(site, node, Operand(value), need):
                # Text around it makes a str of it anyway.
                if not any(edit.replacement.endswith("| string") for edit in fix.edits):
                    yield fix.dearer(SENSELESS if value.kind in UNLISTED else DOUBTFUL)


def _is_put_out_as_written(site: WrittenTemplate, node: nodes.Expr, value: Value) -> bool:
    use = site.use_at(node)
    if use is None or use.root.production or use.root.place is None:
        return value.kind in NUMBERS
    return value.kind in NUMBERS and bare_text(use.root.place) == value.text


def of_condition(site: WrittenTemplate) -> Iterator[Fix]:
    """Makes a bool of each clause that gave something else, or of the whole."""
    if site.template is None or not site.template.outputs:
        return
    whole = site.template.outputs[0]
    clauses = []
    for node in clauses_of(site.template):
        if (value := site.value_at(node)) and value.kind != "bool":
            clauses.append(ranked(ends.for_expression(site, node, Operand(value), BOOL)))
    for found in clauses:
        yield from found
    if len(best := [found[0] for found in clauses if found]) > 1:
        edits = tuple(edit for fix in best for edit in fix.edits)
        yield Fix(edits, "make a bool of each clause", min(fix.cost for fix in best) - 0.25)
    yield Fix(site.edits(site.around(whole, "", " is truthy")), "test whether it is truthy", 3)
    edits = site.edits(site.around(whole, "true if (", ") else false"))
    yield Fix(edits, "make a bool of it", 3.5)

"""Follows a value of the wrong type back to where it was made, and proposes edits on the way.

The other evidence sets the order. A definition that lost has the type that the role's author meant,
and an operation that took the value gladly speaks for the value.
"""

from collections.abc import Iterator
from dataclasses import replace

from jinja2 import nodes

from harness.fixes import keywords, literals, plugins, rewrites, texts
from harness.fixes.conversions import conversions
from harness.fixes.fix import Fix
from harness.fixes.sites import WrittenTemplate, operands_of, sites_of
from harness.shapes.shape import MAPPING, Shape, of_kinds, records_with
from harness.source import jinja
from harness.trace import lineage
from harness.trace.events import Render, TaskRun
from harness.trace.lineage import Use
from harness.trace.model import Trace
from harness.trace.operation_records import Operand
from harness.trace.operations import giver_of
from harness.trace.renders import is_one_expression, loop_renders
from harness.trace.values import Value

# A conversion where the value is used helps only that use, so the other end comes first.
_CONVERTING = 1
_MOST_HOPS = 6
_MOST_SIBLINGS = 100
_PASSING_ON = ("default", "d", "mandatory")


def for_expression(
    site: WrittenTemplate, node: nodes.Expr, operand: Operand, need: Shape, hops: int = 0
) -> Iterator[Fix]:
    """Edits that make an expression give what is needed, here or further back."""
    value = operand.value
    use = site.use_at(node)
    if operand.reference and site.operations:
        operation = site.operations[0][0]
        use = lineage.use_at(site.trace, site.task, operation, operand.reference, value)
    found = [*_converted(site, node, value, need), *rewrites.of_giver(site, node, need)]
    if use and need.key is not None:
        found += keywords.of_result(site, node, use, need.key)
    if hops < _MOST_HOPS:
        found += _further_back(site, node, operand, need, hops + 1)
        if use:
            found += for_use(use, need, hops + 1)
    for fix in found:
        yield replace(
            fix,
            variable=fix.variable or (use.label if use else None),
            actual_type=fix.actual_type or value.kind,
            expected_type=fix.expected_type or need.kind,
        )


def for_use(use: Use, need: Shape, hops: int = 0) -> Iterator[Fix]:
    """Edits to whatever made a variable or an argument, or passed it on."""
    for link in use.chain:
        value = link.value
        if value is None or hops > _MOST_HOPS or need.fits(value):
            return
        found = [_weighed(fix, link, need) for fix in _literals(link, need)]
        made = link.production
        if made and not made.rest:
            found += for_render(link.trace, made.task, made.render, need, hops + 1)
        if link.is_loop_item and not link.path:
            found += for_loop(link.trace, link.task, need, hops + 1)
        for fix in found:
            yield replace(
                fix,
                variable=fix.variable or link.label,
                actual_type=fix.actual_type or value.kind,
                expected_type=fix.expected_type or need.kind,
            )
        if made and not made.rest:
            # The template's own operands lead on from here.
            return


def for_render(
    trace: Trace, task: TaskRun, render: Render, need: Shape, hops: int = 0
) -> Iterator[Fix]:
    """Edits that make a whole template give what is needed."""
    site = sites_of(trace, task, render)[0]
    if site.template is None or not site.template.outputs:
        return
    if jinja.has_tags(render.text) and not is_one_expression(render):
        if need.kind != "str":
            yield from texts.as_one_expression(site)
        return
    node = site.template.outputs[-1]
    value = site.value_at(node) or render.expression or render.result
    if value is not None and not need.fits(value):
        yield from for_expression(site, node, Operand(value), need, hops)


def for_loop(trace: Trace, task: TaskRun, item: Shape | None, hops: int = 0) -> Iterator[Fix]:
    """Edits to a loop that was refused, or whose items were not what `item` asks."""
    need = records_with(keywords.item_key(trace, task))
    yield from keywords.of_loop(trace, task, item)
    if task.loop_with == "dict":
        need = MAPPING
    for render in loop_renders(task)[:1]:
        yield from for_render(trace, task, render, need, hops)


def _literals(use: Use, need: Shape) -> Iterator[Fix]:
    """Each edit to a literal, made as well to its like in the other items of the same list."""
    others = [
        other
        for sibling in _siblings(use)
        if sibling.value and not need.fits(sibling.value)
        for other in literals.rewritten(sibling, need)
    ]
    for fix in literals.rewritten(use, need):
        alike = (edit for other in others if other.words == fix.words for edit in other.edits)
        if fix.edits:
            yield replace(fix, edits=(*fix.edits, *alike))


def _siblings(use: Use) -> list[Use]:
    depths = [depth for depth, step in enumerate(use.path) if isinstance(step, int)]
    if not depths:
        return []
    above, own, below = use.path[: depths[-1]], use.path[depths[-1]], use.path[depths[-1] + 1 :]
    whole = replace(use, path=above, seen=None)
    steps = list(whole.value.members or ()) if whole.value else []
    return [whole.at(step, *below) for step in steps[:_MOST_SIBLINGS] if step != own]


def _converted(site: WrittenTemplate, node: nodes.Expr, value: Value, need: Shape) -> Iterator[Fix]:
    if isinstance(node, nodes.Const):
        return
    for before, after, words, cost, is_choice in conversions(value, need):
        edits = site.edits(site.around(node, before, after))
        yield Fix(edits, words, cost + _CONVERTING, is_choice)


def _further_back(
    site: WrittenTemplate, node: nodes.Expr, operand: Operand, need: Shape, hops: int
) -> Iterator[Fix]:
    """Through the operations of the same template that only handed the value on."""
    giver = giver_of(site.task, operand) or site.operation_at(node)
    at = next((own for operation, own in site.operations if operation is giver), None)
    if giver is None or at is None or not (parts := operands_of(giver, at)):
        return
    if giver.kind == "iteration":
        members = records_with(need.key)
        if not members.fits(giver.operands[0].value):
            yield from for_expression(site, at, giver.operands[0], members, hops)
    elif giver.kind == "lookup" and giver.operands:
        found = plugins.of_lookup(site.trace, site.task, giver.operands[0].value.text or "")
        yield from found
    elif giver.kind == "filter" and giver.short_name in _PASSING_ON:
        for part, given in zip(parts[:2], giver.operands, strict=False):
            if given.value.same_as(operand.value):
                yield from for_expression(site, part, given, need, hops)


def _weighed(fix: Fix, use: Use, need: Shape) -> Fix:
    """The variable's other definitions speak for or against changing this literal."""
    others = list(filter(None, (layer.value.at(*use.path) for layer in use.shadowed)))
    if any(of_kinds(*need.kinds).fits(other) for other in others):
        return replace(fix, is_borne_out=True)
    if use.value and any(other.kind == use.value.kind for other in others):
        return replace(fix.dearer(2), is_choice=True)
    return fix.dearer(0.5)

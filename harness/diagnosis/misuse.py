"""Finds values that an operation mistakes without any error: it just gives the wrong answer.

A firm mismatch is a mistake wherever it stands. The others count only behind a failure.
"""

import operator
from collections.abc import Iterator

from harness.diagnosis.comparisons import (
    SELECTIONS,
    equality,
    selected,
    selection_test,
    selects_false_text,
)
from harness.diagnosis.mismatch import Mismatch
from harness.diagnosis.operands import Met, Site
from harness.shapes.kinds import UNCALLED
from harness.shapes.texts import apparent_kind, appearance

_ITERATING = frozenset(
    {"for", "join", "list", "map", "select", "reject", "sort", "unique", "selectattr"}
    | {"rejectattr", "difference", "union", "intersect", "length", "count", "first", "last"}
)
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def misuses(site: Site) -> Iterator[Mismatch]:
    operation = site.operation
    if operation.raised or not operation.operands:
        return
    name = operation.short_name
    for find in (_truth, _characters, _sums, equality, _unused_default, _conversion, _others):
        yield from find(site, name)


def _truth(site: Site, name: str) -> Iterator[Mismatch]:
    operation = site.operation
    tested: list[Met] = []
    if operation.kind == "truth" or name in ("not", "and", "or", "ternary"):
        if apparent_kind(operation.operands[0].value) == "bool":
            tested = [site.met(operation.operands[0])]
    elif name in SELECTIONS and not selection_test(operation) and selects_false_text(operation):
        tested = selected(site)
    for met in tested:
        if appearance(met.value) == ("bool", False):
            yield Mismatch.at(
                site, met, "bool", "it counts as true, like any text that is not empty"
            )


def _characters(site: Site, name: str) -> Iterator[Mismatch]:
    operands = site.operation.operands
    if name not in _ITERATING or site.operation.kind not in ("filter", "iteration"):
        return
    for operand in operands[: 2 if name in ("difference", "union", "intersect") else 1]:
        value, apparent = operand.value, apparent_kind(operand.value)
        if value.kind != "str" or len(value.text or "") < 2:
            continue
        symptom = f"{site.name} goes through it one character at a time"
        if apparent in ("list", "dict"):
            yield Mismatch.at(site, site.met(operand), apparent, symptom)
        elif name not in ("length", "count", "first", "last"):
            has_separator = name == "join" and len(operands) > 1 and bool(operands[1].value.text)
            yield Mismatch.at(site, site.met(operand), "list", symptom, is_firm=has_separator)


def _sums(site: Site, name: str) -> Iterator[Mismatch]:
    """Text that looks like a number is repeated by `*`, joined by `+` and ordered as words are."""
    operands = site.operation.operands
    if len(operands) != 2 or (name not in ("*", "+") and name not in _ORDERINGS):
        return
    numbers = [operand for operand in operands if apparent_kind(operand.value) in ("int", "float")]
    variables = [operand for operand in numbers if not operand.is_literal]
    if not variables or (name != "*" and len(numbers) < 2):
        return
    symptom, is_firm = f"{site.name} joins the text of the two numbers", False
    if name == "*":
        symptom, is_firm = "`*` repeats its text", True
    elif name in _ORDERINGS:
        texts = [operand.value.text or "" for operand in operands]
        if _ORDERINGS[name](*texts) == _ORDERINGS[name](*map(float, texts)):
            return
        symptom, is_firm = f"{site.name} compares text letter by letter", True
    yield Mismatch.at(
        site,
        site.met(variables[0]),
        apparent_kind(variables[0].value) or "",
        symptom,
        is_firm=is_firm,
    )


def _unused_default(site: Site, name: str) -> Iterator[Mismatch]:
    operands = site.operation.operands
    if name not in ("default", "d") or len(operands) != 2 or not site.operation.is_in_template:
        return
    value, fallback = operands[0].value, operands[1].value
    is_empty = value.kind == "NoneType" or value.text == ""
    if not is_empty or fallback.kind == "NoneType" or fallback.text == "":
        return
    met = site.met(operands[0])
    # A lookup is never undefined, so nothing else can have been meant.
    is_lookup = met.maker is not None and met.maker.operation.kind == "lookup"
    if is_lookup or value.kind == "NoneType":
        symptom = "`default` replaces only what is undefined"
        advice = "give `default` the second argument `true`, so that it replaces this too"
        yield Mismatch.at(site, met, fallback.kind, symptom, is_firm=is_lookup, advice=advice)


def _conversion(site: Site, name: str) -> Iterator[Mismatch]:
    operation = site.operation
    value = operation.operands[0].value
    if name not in ("int", "float") or operation.kind != "filter" or operation.result is None:
        return
    is_no_number = value.members is not None or (bool(value.text) and not apparent_kind(value))
    if is_no_number and value.kind in ("str", "list", "dict") and not operation.result.to_python():
        symptom = f"{site.name} gives 0 for what is no number"
        yield Mismatch.at(site, site.met(operation.operands[0]), name, symptom, is_firm=False)


def _others(site: Site, name: str) -> Iterator[Mismatch]:
    operation = site.operation
    first = operation.operands[0]
    if name == "string" and operation.kind == "test":
        if first.value.kind == "vault" and site.trace.templating != "2.19":
            yield Mismatch.at(site, site.met(first), "str", "`is string` is false for it")
    elif operation.kind == "return" and name == "lookup":
        yield Mismatch.at(site, Met(first.value), "list", "a lookup must return a list")
    elif operation.kind == "attribute" and operation.is_in_template:
        member, result = first.value.at(name), operation.result
        if member and result and result.kind in UNCALLED:
            symptom = f"the mapping's own method hides its key `{name}`"
            advice = f"write `['{name}']` in place of `.{name}`"
            yield Mismatch.at(site, Met(result, maker=site), member.kind, symptom, advice=advice)
    elif name in ("[]", "==", "!=") and operation.is_in_template:
        for operand in operation.operands:
            if operand.is_literal and operand.value.is_template:
                advice = "write the name bare, and join it to any text with `~`"
                yield Mismatch.at(
                    site, Met(operand.value), "str", "braces do not nest", advice=advice
                )
    elif name == "~":
        for operand in operation.operands:
            if operand.value.kind in ("list", "dict"):
                symptom = "`~` puts it into text with its brackets"
                yield Mismatch.at(site, site.met(operand), "str", symptom, is_firm=False)

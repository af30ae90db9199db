"""Carries out what the rules ask for: each remedy of a finding becomes a `Fix`.

A fix's words are the edited text itself where that fits on a line, so that what the user reads is
what a trial ran. Otherwise they are the finding's own.
"""

import ast
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import singledispatch

from jinja2 import nodes

from harness.diagnosis import remedies
from harness.diagnosis.finding import Choice, Finding
from harness.diagnosis.literals import bare_text, quoted, without_comment, written_as
from harness.diagnosis.rules import shadowed_type
from harness.diagnosis.rules.unevaluated_text import sums_outside
from harness.diagnosis.spec_source import Declaration
from harness.fixes.edits import (
    ending_condition,
    filtering_output,
    filtering_references,
    filtering_use,
    in_a_list,
    in_words,
    replacing,
    rewriting,
)
from harness.fixes.fix import Fix
from harness.fixes.surprises import turned
from harness.shapes.texts import appearance
from harness.source import jinja, python
from harness.source.edits import Edit
from harness.source.scalars import Splice
from harness.trace.sources import Place

_LAZY_FILTERS = ("map", "select", "reject", "zip")
_NEED_A_LIST = ("length", "count", "last", "random")


def advised(findings: Iterable[Finding]) -> list[Finding]:
    """The findings with the words of their leading fixes, which nothing has tried yet."""
    return list(map(_advised, findings))


def _advised(finding: Finding) -> Finding:
    fixes = fixes_of(finding)
    offers = (fix for remedy in finding.remedies for fix in carried_out(remedy))
    in_general = next((fix.words for fix in offers if fix.words and not fix.edits), finding.fix)
    words = next((fix.words for fix in fixes if not fix.is_choice), in_general)
    choices = (Choice(fix.words, finding.file, finding.line) for fix in fixes if fix.is_choice)
    return replace(finding, fix=words, choices=tuple(choices))


def fixes_of(finding: Finding) -> list[Fix]:
    """One for each remedy that can be carried out."""
    fixes = (fix for remedy in finding.remedies for fix in carried_out(remedy))
    return [
        replace(
            fix,
            words=fix.words or finding.fix,
            variable=finding.variable,
            actual_type=finding.actual_type,
            expected_type=finding.expected_type,
            findings=(finding,),
            is_borne_out=finding.rule == shadowed_type.NAME,
        )
        for fix in fixes
        if fix.edits or fix.extra_vars
    ]


def leading_fixes(findings: Iterable[Finding]) -> list[Fix]:
    """The first fix of each finding that has one."""
    return [fix for finding in findings for fix in fixes_of(finding)[:1]]


@singledispatch
def carried_out(remedy: remedies.Remedy) -> Iterator[Fix]:
    """The ways to carry out a remedy, the best first. Empty words stand for the finding's own."""
    raise NotImplementedError(type(remedy))


carried_out.register(remedies.Turn, turned)


def _at(place: Place | None, edits: tuple[Edit, ...], *, is_choice: bool = False) -> Fix:
    return Fix(edits, in_words(place, edits, ""), is_choice=is_choice)


@carried_out.register
def _quote(remedy: remedies.Quote) -> Iterator[Fix]:
    place = remedy.place
    if place is None or (text := bare_text(place)) is None:
        return
    written = quoted(text, place)
    fix = _at(place, replacing(place, written))
    yield replace(fix, words=f"{written}:") if remedy.is_key else fix


@carried_out.register
def _quote_match(remedy: remedies.QuoteMatch) -> Iterator[Fix]:
    if (place := remedy.place) and place.text:
        yield _at(place, replacing(place, re.sub(remedy.pattern, r"\1'\2'", place.text)))


@carried_out.register
def _respell(remedy: remedies.Respell) -> Iterator[Fix]:
    place = remedy.place
    if place is None or place.text is None:
        return
    start = place.span[0]
    found = re.finditer(rf"(?<!\w){re.escape(remedy.written)}(?!\w)", place.text)
    edits = (Edit(place.file, start + at.start(), start + at.end(), remedy.meant) for at in found)
    yield Fix(tuple(edits), f"write `{remedy.meant}` in place of `{remedy.written}`")


@carried_out.register
def _keep_backslashes(remedy: remedies.KeepBackslashes) -> Iterator[Fix]:
    if (place := remedy.place) and place.text:
        yield _at(place, replacing(place, shlex.quote(place.text)))


@carried_out.register
def _drop_comment(remedy: remedies.DropComment) -> Iterator[Fix]:
    if (place := remedy.place) and place.text:
        fix = _at(place, replacing(place, without_comment(place.text)))
        yield replace(
            fix, words=fix.words and f"{fix.words}, with the comment on a line of its own"
        )


@carried_out.register
def _retype(remedy: remedies.Retype) -> Iterator[Fix]:
    place = remedy.place
    if place is None:
        return
    text = (place.text or "").strip("'\" ")
    if isinstance(remedy.meant, float) and str(remedy.meant) != text:
        yield Fix((), "keep it as text, since a number would lose a digit, and change its use")
        return
    edits = replacing(place, written_as(remedy.meant, place))
    yield replace(_at(place, edits), reshapes=True)


@carried_out.register
def _make_list(remedy: remedies.MakeList) -> Iterator[Fix]:
    edits = in_a_list(remedy.place, remedy.value)
    yield replace(_at(remedy.place, edits), reshapes=True)


@carried_out.register
def _fill_literal(remedy: remedies.FillLiteral) -> Iterator[Fix]:
    if place := remedy.place:
        edits = replacing(place, remedy.empty if place.text else f" {remedy.empty}")
        yield replace(_at(place, edits, is_choice=True), reshapes=True)


@carried_out.register
def _fill_output(remedy: remedies.FillOutput) -> Iterator[Fix]:
    place, empty = remedy.place, remedy.empty
    if place and (place.text or "").startswith('"'):
        empty = empty.replace('"', "'")
    yield _at(place, filtering_output(place, f"default({empty}, true)"), is_choice=True)


@carried_out.register
def _fill_undefined(remedy: remedies.FillUndefined) -> Iterator[Fix]:
    place = remedy.place
    if place is None or place.syntax == "ini-host":
        return
    default = 'default("")' if (place.text or "").startswith("'") else "default('')"
    edits = filtering_references(place, lambda reference: reference.name == remedy.name, default)
    yield _at(place, edits, is_choice=True)


@carried_out.register
def _convert_output(remedy: remedies.ConvertOutput) -> Iterator[Fix]:
    yield _at(remedy.place, filtering_output(remedy.place, remedy.filter))


@carried_out.register
def _convert_use(remedy: remedies.ConvertUse) -> Iterator[Fix]:
    yield _at(remedy.place, filtering_use(remedy.place, remedy.use, remedy.filter))


@carried_out.register
def _make_bool(remedy: remedies.MakeBool) -> Iterator[Fix]:
    place, value, use = remedy.place, remedy.value, remedy.use
    apparent = appearance(value)
    is_a_bool = apparent is not None and apparent[0] == "bool"
    is_sized = value.kind in ("list", "dict", "str", "tuple")
    if use and use.reader and not _has_filter(use.reader.text) and (is_a_bool or is_sized):
        yield _at(place, filtering_use(place, use, "bool" if is_a_bool else "length > 0"))
    else:
        yield _at(place, ending_condition(place, "| bool" if is_a_bool else "is truthy"))


def _has_filter(condition: str) -> bool:
    return any(isinstance(node, nodes.Filter) for node in jinja.nodes_in(condition))


@carried_out.register
def _make_data(remedy: remedies.MakeData) -> Iterator[Fix]:
    place = remedy.place
    if joined := rewriting(place, _sums_inside):
        yield _at(place, joined)
    elif remedy.is_one_expression:
        name = "from_yaml" if remedy.kind in ("list", "dict") else remedy.kind
        yield _at(place, filtering_output(place, name))
    elif place and place.text:
        quote, inside = place.text[0], place.text[1:-1].strip()
        if quote in "'\"" and [part.kind for part in jinja.segments(inside)] == ["output"]:
            yield _at(place, replacing(place, quote + inside + quote))


def _sums_inside(template: jinja.Template) -> list[Splice]:
    """Makes `{{ a + b }}` of `{{ a }} + {{ b }}`."""
    return [Splice(start, end, " + ") for start, end in sums_outside(template.text)]


@carried_out.register
def _drop_trailing_text(remedy: remedies.DropTrailingText) -> Iterator[Fix]:
    def changes(template: jinja.Template) -> list[Splice]:
        last = jinja.segments(template.text)[-1]
        return [Splice(last.start, len(template.text.rstrip()), "")] if last.kind == "text" else []

    yield _at(remedy.place, rewriting(remedy.place, changes))


@carried_out.register
def _list_views(remedy: remedies.ListViews) -> Iterator[Fix]:
    yield _at(remedy.place, rewriting(remedy.place, _listings))


def _listings(template: jinja.Template) -> Iterator[Splice]:
    """Add `| list` wherever a view or a generator is used as a list."""
    for node in jinja.walk(template.tree):
        match node:
            case nodes.Getitem(node=view) | nodes.Getattr(node=view) | nodes.Add(left=view):
                if _is_view(view):
                    start, end = template.span(view)
                    yield from (Splice(start, start, "("), Splice(end, end, " | list)"))
            case nodes.Filter(node=nodes.Filter() as inner, name=name):
                needs_list = name in _NEED_A_LIST or name.startswith("to_")
                if needs_list and jinja.short_name(inner).startswith(_LAZY_FILTERS):
                    end = template.span(inner).end
                    yield Splice(end, end, " | list")


def _is_view(node: nodes.Expr) -> bool:
    match node:
        case nodes.Call(node=nodes.Getattr(attr="keys" | "values" | "items"), args=[]):
            return True
    return False


@carried_out.register
def _accept_subclasses(remedy: remedies.AcceptSubclasses) -> Iterator[Fix]:
    check, wanted = remedy.check, remedy.check.comparators[0]
    classes = ast.Tuple(wanted.elts) if isinstance(wanted, ast.List | ast.Set) else wanted
    code = f"isinstance({remedy.operand}, {ast.unparse(classes)})"
    if isinstance(check.ops[0], ast.IsNot | ast.NotEq | ast.NotIn):
        code = f"not {code}"
    yield Fix((Edit(remedy.file.path, *python.span(remedy.file, check), code),), code)


@carried_out.register
def _read_directly(remedy: remedies.ReadDirectly) -> Iterator[Fix]:
    """Replaces each `"{{ name }}"` on the line, if `task_vars` is at hand there."""
    file, line = remedy.file, remedy.place and remedy.place.line
    if not line or "task_vars" not in python.parameters_at(file.text, line):
        return
    code = f'task_vars["{remedy.name}"]'
    edits = []
    for node in ast.walk(python.parse(file.text)):
        if isinstance(node, ast.Constant) and node.lineno == line:
            segments = jinja.segments(str(node.value))
            if [[token.text for token in part.tokens] for part in segments] == [[remedy.name]]:
                edits.append(Edit(file.path, *python.span(file, node), code))
    yield Fix(tuple(edits), f"template {code} instead")


@carried_out.register
def _declare(remedy: remedies.Declare) -> Iterator[Fix]:
    yield Fix(_declared(remedy.declaration, remedy.keyword, remedy.kind), "")


def _declared(declaration: Declaration, keyword: str, value: str) -> tuple[Edit, ...]:
    """Set one key of the entry, in the style of the line."""
    number = declaration.line_of(keyword)
    line = declaration.file.line(number)
    quote = "'" if line.count("'") > line.count('"') else '"'
    quoted = quote + value + quote
    if node := declaration.settings.get(keyword):
        if node.end_lineno != number:
            return ()
        return (Edit(declaration.file.path, *python.span(declaration.file, node), quoted),)
    start, _ = python.span(declaration.file, declaration.node)
    line_start = declaration.file.line_starts[number - 1]
    opening = re.compile(r"\{|dict\(").match(line, start - line_start)
    if opening is None:
        return ()
    is_call = isinstance(declaration.node, ast.Call)
    entry = f"{keyword}={quoted}" if is_call else f"{quote}{keyword}{quote}: {quoted}"
    rest = line[opening.end() :].strip()
    if not rest:
        entry += ","
    elif not rest.startswith((")", "}")):
        entry += ", "
    inside = line_start + opening.end()
    return (Edit(declaration.file.path, inside, inside, entry),)


@carried_out.register
def _give_as_json(remedy: remedies.GiveAsJson) -> Iterator[Fix]:
    yield Fix((), "", extra_vars=(remedy.document,), is_by_hand=True)

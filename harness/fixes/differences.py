"""Says how to make a value the same on both sides."""

from collections.abc import Iterator

from harness.diagnosis.literals import written_as
from harness.fixes.edits import filtering_output, in_words, replacing, rewriting
from harness.fixes.fix import Fix
from harness.fixes.texts import writes_none
from harness.shapes.kinds import article
from harness.source import jinja
from harness.source.scalars import Splice
from harness.trace.differences import Difference
from harness.trace.lineage import Use
from harness.trace.renders import is_one_expression
from harness.trace.values import CONTAINERS, Value

_CONVERTERS = ("int", "float", "bool")


def for_difference(difference: Difference, use: Use) -> Fix:
    """`use` is the value as the second run had it."""
    old, new = difference.before, difference.after
    name = use.label
    if new is None or new.kind == "undefined":
        return Fix((), f"define `{name}` on both sides, or give it a `| default(...)`")
    if old is None or old.kind == "undefined":
        return Fix((), f"check that `{name}` is wanted; if not, leave it out or use `omit`")
    if use.production:
        return _for_template(difference, use, old, new)
    place = use.place
    in_general = "give it the same value on both sides, unless the difference is meant"
    if difference.kind == "type":
        in_general = f"write it as {article(old.kind)} on both sides"
    if old.is_secret or new.is_secret or old.members is not None or place is None:
        return Fix((), in_general)
    edits = replacing(place, written_as(old.to_python(), place))
    return Fix(edits, in_words(place, edits, in_general))


def _for_template(difference: Difference, use: Use, old: Value, new: Value) -> Fix:
    made, place = use.production, use.place
    assert made is not None
    is_whole = is_one_expression(made.render) and not made.rest

    def filtered(name: str, aim: str) -> Fix:
        if jinja.mentions(made.render.text, "omit"):
            # From 2.19 a filter fails on `omit`, or makes a text of it.
            return Fix((), f"{aim}: pass the value, but not `omit`, through `| {name}`")
        edits = filtering_output(place, name) if is_whole else ()
        return Fix(edits, f"{aim}: {in_words(place, edits, f'pass it through `| {name}`')}")

    if new.is_template and not old.is_template:
        return Fix(
            (),
            "text that a module, lookup or plugin gave is no longer rendered again: "
            "put the template in a variable, or use the `template` lookup",
        )
    if new.kind == "NoneType" and old.kind == "str" and not (old.text or "").strip():
        aim = "to keep the blank text" if old.text else "to keep the empty text"
        if not old.text and not made.rest and (edits := rewriting(place, _never_silent)):
            return Fix(edits, f"{aim}, end the template with `{{{{ '' }}}}`")
        return filtered(f"default('{old.text}', true)", aim)
    if old.kind == "NoneType" and new.text == "":
        return Fix(
            (), "end the template with `{% else %}{{ none }}`, or test the value with `| length`"
        )
    if old.kind == "str" and new.kind != "str":
        keeping = filtered("to_json" if new.kind in CONTAINERS else "string", "to keep the text")
        words = f"nothing, if {article(new.kind)} is what was meant; {keeping.words}"
        return Fix(keeping.edits, words)
    if old.kind in CONTAINERS and new.kind == "str":
        words = f"text is no longer evaluated: build the {old.kind} inside one `{{{{ }}}}`"
        if writes_none(made.render.text):
            return Fix((), words)
        if is_whole:
            return filtered("from_yaml", "text is no longer evaluated, so parse it")
        return Fix(() if made.rest else rewriting(place, _parsing_its_text), words)
    if old.kind in _CONVERTERS and old.kind != new.kind:
        if use.trace.templating == "text" and old.kind != "bool":
            return Fix(
                (), f"convert it with `| {old.kind}` where it is used, or turn on `jinja2_native`"
            )
        return filtered(old.kind, f"to keep {article(old.kind)}")
    if difference.kind == "order":
        return filtered("sort", "to fix the order")
    if "None" in (new.text or "") and "None" not in (old.text or ""):
        return Fix((), "a null is now written as `None`: give it `| default('', true)`")
    return Fix(
        (),
        "the same inputs give another result, so convert them in the template "
        "(`| int`, `| string`, `| to_json`) until both sides agree",
    )


def _never_silent(template: jinja.Template) -> Iterator[Splice]:
    """From 2.19 a template whose statements write nothing gives None."""
    last = jinja.segments(template.text.strip())[-1]
    if last.kind == "statement":
        _, end = jinja.trimmed(template.text)
        yield Splice(end, end, "{{ '' }}")


def _parsing_its_text(template: jinja.Template) -> Iterator[Splice]:
    """Keeps a template that writes a container as text, and parses what it wrote."""
    text = template.text
    start, end = jinja.trimmed(text)
    yield Splice(start, start, "{% set as_text %}")
    yield Splice(end, end, "{% endset %}{{ as_text | from_yaml }}")

"""The other values that the variables behind an edit can have, each given at its origin.

An edit that suits today's value may not suit tomorrow's. So where `wipe` comes from
`lookup('env', 'WIPE')`, a proof also runs the old and the new code with `WIPE=False`, `WIPE=0` and
so on. The origin matters as much as the value: the environment and `-e key=value` only ever give
text, INI makes a bool of the same word, and a list in YAML stays a list.
"""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from harness.case import Stub
from harness.diagnosis.literals import written_as
from harness.fixes.edits import replacing
from harness.fixes.sites import WrittenTemplate, edited_sites, sites_of
from harness.fixes.texts import writes_none
from harness.shapes.texts import apparent_kind, is_numeral
from harness.source import jinja
from harness.source.edits import Edit
from harness.source.plugin_names import short_name
from harness.trace import lineage
from harness.trace.lineage import Use
from harness.trace.model import Trace
from harness.trace.values import Value

_MOST_VARIABLES = 12
_OUTPUTS = ("stdout", "stderr")


@dataclass(frozen=True, repr=False)
class OtherValue:
    """One origin with another value. It takes one of the four ways to give it."""

    # For people, such as `WIPE="False"`. It quotes samples only, and never the project's values.
    words: str
    edits: tuple[Edit, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    extra_vars: tuple[str, ...] = ()
    stubs: tuple[Stub, ...] = ()


def other_values(
    trace: Trace, edits: Sequence[Edit], beside: Sequence[Edit] = ()
) -> dict[object, list[OtherValue]]:
    """For each origin of what the edited templates read, its other values, the likeliest first.

    `beside` has the rest of the patch.
    """
    found: dict[object, list[OtherValue]] = {}
    parses = any("from_yaml" in edit.replacement for edit in edits)
    for site in edited_sites(trace, edits):
        uses = lineage.dependencies(_read_near(site, edits))[:_MOST_VARIABLES]
        for origin, values in _origins(site, uses, parses):
            # A value that the patch itself rewrites has no other.
            usable = [value for value in values if not _clashes(value, (*edits, *beside))]
            if usable:
                found.setdefault(origin, usable)
    return found


def at_once(values: Sequence[OtherValue]) -> OtherValue:
    """Several origins varied in one run."""
    return OtherValue(
        ", ".join(value.words for value in values),
        tuple(edit for value in values for edit in value.edits),
        {name: text for value in values for name, text in value.env.items()},
        tuple(word for value in values for word in value.extra_vars),
        tuple(stub for value in values for stub in value.stubs),
    )


def _clashes(value: OtherValue, edits: Sequence[Edit]) -> bool:
    return any(own == edit or own.clashes_with(edit) for own in value.edits for edit in edits)


def _read_near(site: WrittenTemplate, edits: Sequence[Edit]) -> list[Use]:
    """What the template read. In a long one, only what the edited lines name."""
    uses = list(lineage.uses_in(site.trace, site.task, site.render))
    if site.text.count("\n") < 3:
        return uses
    lines = []
    for edit in filter(site.holds, edits):
        file = site.trace.sources.file(edit.file)
        lines.append(file.line(file.line_at(edit.start)))
    return [use for use in uses if any(jinja.mentions(line, use.name) for line in lines)] or uses


def _origins(
    site: WrittenTemplate, uses: list[Use], parses: bool
) -> Iterator[tuple[object, list[OtherValue]]]:
    yield from _of_lookups(site)
    for use in uses:
        if made := use.production:
            yield from _of_lookups(sites_of(use.trace, made.task, made.render)[0])
            if parses and writes_none(made.render.text):
                words = f"the `None` in `{use.label}`"
                yield made.render.origin, list(_written(use, "{{ '[None]' }}", words))
        elif use.value and not use.value.is_secret and not use.is_loop_item:
            key = use.label, use.layer and use.layer.origin
            with_nulls = _with_nulls(use, use.value) if parses else ()
            yield key, [*with_nulls, *_of_variable(use, use.value)]


def _of_lookups(site: WrittenTemplate) -> Iterator[tuple[object, list[OtherValue]]]:
    for operation, node in site.operations:
        given, result = [operand.value.text for operand in operation.operands], operation.result
        if operation.kind != "lookup" or result is None or result.kind != "str" or not given:
            continue
        name, texts = short_name(given[0] or ""), _texts_like(result, is_open=True)
        if name == "env" and len(given) > 1 and (variable := given[1]):
            values = [OtherValue(f"{variable}={text!r}", env={variable: text}) for text in texts]
            yield ("env", variable), values
        elif name in ("file", "pipe", "ini", "csvfile", "url"):
            # What these read is not ours to change, so the text stands in for the call.
            values = []
            for text in texts:
                if edits := site.edits(site.instead(node, repr(text))):
                    values.append(OtherValue(f"{text!r} from the `{name}` lookup", edits))
            yield (site.render.origin, site.source(node)), values


def _of_variable(use: Use, value: Value) -> Iterator[OtherValue]:
    if use.setter and use.name in use.setter[0].register:
        yield from _of_output(use, value)
    elif use.layer and use.layer.source == "extra vars key=value" and not use.path:
        for text in _texts_like(value, is_open=True):
            word = f"{use.name}={shlex.quote(text)}"
            yield OtherValue(f"-e {word}", extra_vars=(word,))
    elif use.layer and (use.place or use.layer.source == "extra vars"):
        yield from _of_literal(use, value)


def _of_output(use: Use, value: Value) -> Iterator[OtherValue]:
    assert use.setter is not None
    if len(use.path) != 1 or use.path[0] not in _OUTPUTS:
        return
    for text in _texts_like(value, is_open=True):
        result = {str(use.path[0]): text, f"{use.path[0]}_lines": text.splitlines()}
        yield OtherValue(f"{use.label}={text!r}", stubs=(Stub(result, task=use.setter[0].name),))


def _of_literal(use: Use, value: Value) -> Iterator[OtherValue]:
    """The definitions that lost, which win wherever this one is left out, and then samples."""
    lost = (layer.value.at(*use.path) for layer in use.shadowed)
    for other in filter(None, lost):
        if _is_plain(other) and not other.same_as(value):
            yield from _written(use, other.to_python(), f"another definition of `{use.label}`")
    place = use.place
    if value.kind == "str" and place and place.syntax.startswith("ini") and not place.is_nested:
        for text in _texts_like(value, is_open=True):
            if edits := replacing(place, text):
                yield OtherValue(f"{use.label}={text}", edits)
        return
    for sample in _values_like(value):
        yield from _written(use, sample, f"{use.label}: {json.dumps(sample)}")


def _with_nulls(use: Use, value: Value) -> Iterator[OtherValue]:
    """A template may write a null into its text as `None`, which YAML reads as a word."""
    # A text that spells a container is what gets parsed, and has samples of its own.
    if use.layer is None or use.setter or apparent_kind(value) in ("list", "dict"):
        return
    words = f"a null in `{use.label}`"
    whole = OtherValue(words, extra_vars=(json.dumps({use.name: _hollow(use.layer.value)}),))
    yield next(_written(use, _hollow(value), words), whole)


def _hollow(value: Value) -> object:
    if value.members is None:
        return None
    members = {step: _hollow(member) for step, member in value.members.items()}
    return members if value.kind == "dict" else list(members.values())


def _is_plain(value: Value) -> bool:
    kinds = ("str", "int", "float", "bool", "NoneType", "list", "dict")
    parts = [part for _, part in value.walk()]
    return all(part.kind in kinds and not part.is_secret and not part.is_template for part in parts)


def _written(use: Use, value: object, words: str) -> Iterator[OtherValue]:
    """In its file where it stands on one line. Else as JSON on `-e`, which keeps every type."""
    place = use.place
    is_editable = place and place.text and place.syntax not in ("text", "yaml-other")
    if place and is_editable and place.text != str((use.name, *use.path)[-1]):
        yield OtherValue(words, replacing(place, written_as(value, place)))
    elif not use.path and not use.setter:
        yield OtherValue(words, extra_vars=(json.dumps({use.name: value}),))


def _values_like(value: Value) -> list[object]:
    if value.kind == "str":
        return list(_texts_like(value, is_open=False))
    others: dict[str, list[object]] = {
        "bool": [True, False],
        "int": [0, 1],
        "float": [0.0],
        "list": [[]],
        "dict": [{}],
        "NoneType": ["", False, "word"],
    }
    today = value.to_python() if _is_plain(value) else None
    return [other for other in others.get(value.kind, ()) if other != today]


def _texts_like(value: Value, *, is_open: bool) -> list[str]:
    """Texts of the same look. At an open origin a user writes `False` or `0` to say "none"."""
    kind = apparent_kind(value)
    if kind in ("list", "dict"):
        texts = ["[]" if kind == "list" else "{}"]
        if is_open and '"' not in (value.text or ""):
            # It may be Python's spelling, of which YAML reads `None` as a word.
            texts.append("[None]" if kind == "list" else "{'key': None}")
    elif kind == "bool" or (is_open and value.text in ("0", "1")):
        texts = ["False", "True", "no", "0"]
    elif is_numeral(value):
        texts = ["3.10" if "." in (value.text or "") else "10", "0"]
        if is_open:
            texts.append("False")
    elif is_open or not value.text:
        texts = ["False", "no", "0", "3.10", "word"]
    else:
        texts = []
    if is_open or not (kind or is_numeral(value)):
        texts.append("")
    return [text for text in texts if text != value.text]

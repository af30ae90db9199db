"""A value that changed its form on the way: flattened, joined, padded, or printed into text."""

import re
from collections.abc import Iterator

from harness.diagnosis.operands import Site
from harness.diagnosis.story.hints import Hints
from harness.diagnosis.story.links import Link
from harness.diagnosis.story.record import BACKED, DECISIVE, LIKELY, POSSIBLE, UNUSUAL, Surprise
from harness.diagnosis.story.templates import TemplateText, texts_of
from harness.diagnosis.story.walk import Walk
from harness.shapes.texts import apparent_kind
from harness.source import jinja
from harness.trace.events import Render
from harness.trace.lineage import Use, operations_on
from harness.trace.operations import operations_in
from harness.trace.renders import loop_renders
from harness.trace.sources import Place
from harness.trace.values import Value

OMIT = "__omit_place_holder__"
_LONE_OMIT = re.compile(OMIT + r"[0-9a-f]*")
_FLATTENING = ("items", "flattened")
# These give one result for each term. Any other may give several for one.
_ONE_FOR_ONE = ("env", "file", "pipe", "template", "password", "ini", "csvfile", "first_found")
_TRIMMING = ("trim", "int", "float", "from_json", "from_yaml", ".strip", ".rstrip", ".split")
_LINE_NUMBER = re.compile(r"(?:\bline |\.\w+:)(\d+)")
_SHORTEST_QUOTE = 5


def surprises(walk: Walk, link: Link, hints: Hints) -> Iterator[Surprise]:
    if link.kind == "loop" and link.use:
        yield from _flattened(link, link.use, hints)
    elif link.kind == "lookup":
        yield from _joined(link, hints)
    elif link.use:
        yield from _padded(walk, link, link.use, hints)
        yield from _folded(link, link.use, hints)
        yield from _omit_in_list(link, link.use)
    for render in link.renders:
        yield from _omit_in_text(walk, link, render)
        yield from _bytes_in_text(walk, link, render)
        yield from _unused_default(walk, link, render, hints)
    if link.kind in ("template", "argument") and link.renders:
        yield from _refused_line(walk, link, hints)


def _flattened(link: Link, use: Use, hints: Hints) -> Iterator[Surprise]:
    task = use.task
    if task.loop_with not in _FLATTENING or task.loop is None:
        return
    # `with_items: ["{{ a }}", "{{ b }}"]` is the usual way to join two lists.
    given = (
        [render.result for render in loop_renders(task)] if task.loop.is_template else [task.loop]
    )
    members = (member for value in given if value for member in (value.members or {}).values())
    if not any(member.kind in ("list", "tuple") for member in members):
        return
    is_taken_apart = bool(use.path) or bool(link.parent and link.parent.gap)
    weight = BACKED if is_taken_apart or hints.refused(use.value) else LIKELY
    place = use.trace.sources.in_task(task, link.source)
    yield Surprise("flattened", use.name, place, weight, None, {"keyword": link.source})


def _joined(link: Link, hints: Hints) -> Iterator[Surprise]:
    operation, value = link.operation, link.value
    assert operation is not None
    if operation.name != "lookup" or value is None or "," not in (value.text or ""):
        return
    terms = [operand for operand in operation.operands[1:] if operand.keyword is None]
    if len(terms) < 2 and link.source in (*_ONE_FOR_ONE, "vars", "url", "config"):
        return
    weight = BACKED if hints.refused(value) or hints.quotes(value) else LIKELY
    name = link.parent.subject if link.parent and link.parent.use else link.subject
    details = {"lookup": link.source, "value": value.preview(40)}
    yield Surprise("joined", name, link.place, weight, None, details)


def _padded(walk: Walk, link: Link, use: Use, hints: Hints) -> Iterator[Surprise]:
    """One line of text with white space around it, which a block scalar put there."""
    value, scalar = use.value, link.place.scalar if link.place else None
    if value is None or value.kind != "str" or scalar is None or scalar.style not in ("|", ">"):
        return
    text = value.text or ""
    bare = text.strip()
    if bare == text or "\n" in bare or _is_trimmed(use):
        return
    core = Value("str", text=bare)
    weight = POSSIBLE if use.is_argument and use.name in ("content", "block", "msg") else UNUSUAL
    if link.parent and link.parent.kind in ("condition", "failure", "absent") and use.reader:
        weight = LIKELY
    is_quoted = bool(bare) and (text in hints.said.rstrip() or repr(text)[1:-1] in hints.said)
    is_key = any(other.gap and other.gap.key == text for other in walk.links)
    if apparent_kind(core) or hints.wants(core) or is_key or is_quoted:
        weight = BACKED
    details = {"value": value.preview(40), "style": scalar.style}
    yield Surprise("newline", use.label, link.place, weight, None, details)


def _folded(link: Link, use: Use, hints: Hints) -> Iterator[Surprise]:
    """A path or an address that was broken over lines."""
    value, scalar = use.value, link.place.scalar if link.place else None
    if value is None or scalar is None or scalar.style != ">" or " " not in (value.text or ""):
        return
    whole = Value("str", text="".join((value.text or "").split()))
    if hints.wants(whole) and " " in (value.text or "").strip():
        yield Surprise("folded", use.label, link.place, BACKED, None, {"value": value.preview(40)})


def _unused_default(walk: Walk, link: Link, render: Render, hints: Hints) -> Iterator[Surprise]:
    for operation in operations_in(link.task, render) if hints.wanted else ():
        if operation.short_name not in ("default", "d") or len(operation.operands) != 2:
            continue
        given, fallback = operation.operands
        if given.value.text == "" and given.reference and hints.wants(fallback.value):
            place = Site(walk.trace, link.task, operation).place
            yield Surprise("unused_default", given.reference.label, place, BACKED)


def _omit_in_list(link: Link, use: Use) -> Iterator[Surprise]:
    """An `omit` that a plugin still gets is one that Ansible did not take out."""
    leaves = use.value.leaves() if use.is_argument and use.value else ()
    if any(_LONE_OMIT.fullmatch(leaf.text or "") for leaf in leaves) and use.seen:
        makers = (step for step in link.behind() if any(map(_reads_omit, step.renders)))
        yield Surprise("omit_in_list", use.label, next(makers, link).place, BACKED)


def _reads_omit(render: Render) -> bool:
    return any(read.name == "omit" for read in render.reads)


def _is_trimmed(use: Use) -> bool:
    ways = [operation.short_name for operation in operations_on(use)]
    return bool(ways) and all(way in _TRIMMING for way in ways)


def _has_omit_inside(value: Value) -> bool:
    return OMIT in (value.text or "") and not _LONE_OMIT.fullmatch(value.text or "")


def _omit_in_text(walk: Walk, link: Link, render: Render) -> Iterator[Surprise]:
    if render.result is None or not any(map(_has_omit_inside, render.result.leaves())):
        return
    for read in render.reads:
        texts = (leaf.text or "" for leaf in read.value.leaves())
        if read.name and any(map(_LONE_OMIT.fullmatch, texts)):
            place = _mention(walk, render, read.name) or link.place
            others = [other.name for other in render.reads if other.value.kind == "undefined"]
            name = others[0] if others and read.name == "omit" else read.name
            yield Surprise("omit_in_text", name, place, DECISIVE)
            return


def _mention(walk: Walk, render: Render, name: str) -> Place | None:
    for text in texts_of(walk.trace.sources, render):
        for node in text.names():
            if node.name == name:
                return text.place(text.line(node))
    return None


def _bytes_in_text(walk: Walk, link: Link, render: Render) -> Iterator[Surprise]:
    text = "".join(leaf.text or "" for leaf in render.result.leaves()) if render.result else ""
    if "b'" not in text and 'b"' not in text:
        return

    def is_printed(value: Value | None) -> bool:
        leaves = (leaf for leaf in value.leaves() if leaf.kind == "bytes") if value else ()
        return any(repr((leaf.text or "").encode("latin-1", "replace")) in text for leaf in leaves)

    makers = [below for below in link.behind() if is_printed(below.value)]
    sites = (Site(walk.trace, link.task, op) for op in operations_in(link.task, render))
    printed_at = next((site.place for site in sites if is_printed(site.operation.result)), None)
    returns = [maker for maker in makers if maker.operation and maker.operation.kind == "result"]
    if maker := next(iter(returns or makers[-1:]), None):
        yield Surprise(
            "bytes_in_text", maker.subject, maker.place, DECISIVE, printed_at or link.place
        )
    elif printed_at:
        yield Surprise("bytes_in_text", link.subject, printed_at, DECISIVE)


def _refused_line(walk: Walk, link: Link, hints: Hints) -> Iterator[Surprise]:
    """A program or a parser refused a text that a template wrote, and said at which line."""
    render, failure = link.renders[0], walk.failure
    if failure is None or failure.is_deliberate or render.result is None or render.has_failed:
        return
    lines = (render.result.text or "").splitlines()
    if len(lines) < 2 and link.kind != "template":
        return
    said = {line.strip() for line in hints.said.splitlines()}
    refused = [
        line for line in lines if len(line.strip()) >= _SHORTEST_QUOTE and line.strip() in said
    ]
    numbers = [int(number) for number in _LINE_NUMBER.findall(hints.said)]
    if not refused and numbers and _is_about(walk, link, hints):
        refused = lines[numbers[-1] - 1 : numbers[-1]]
    for line in refused[-1:]:
        texts = texts_of(walk.trace.sources, render)
        if place := _maker_of(texts, line):
            names = (
                node.name
                for text in texts
                for node in text.names()
                if text.line(node) == place.line
            )
            details = {"number": str(lines.index(line) + 1)}
            yield Surprise("refused_line", next(names, link.subject), place, LIKELY, None, details)


def _is_about(walk: Walk, link: Link, hints: Hints) -> bool:
    """Whether the error's line numbers count in this text."""
    assert walk.failure is not None
    if any(above.kind == "file" and above.subject in hints.said for above in link.above()):
        return True
    if link.task is walk.failure.task and link.task.raw_args.at("validate"):
        return True
    failed = walk.failure.operation
    is_parser = failed is not None and failed.short_name.startswith("from_")
    return is_parser and any(above.kind == "lookup" for above in link.above())


def _maker_of(texts: list[TemplateText], written: str) -> Place | None:
    """The template's line whose own text fits the written line best."""
    best: tuple[int, Place | None] = (-1, None)
    for text in texts:
        offset = 0
        for line in text.template.text.splitlines(keepends=True):
            start, offset = offset + len(line) - len(line.lstrip()), offset + len(line)
            segments = jinja.segments(line.strip())
            parts = [segment.text for segment in segments if segment.kind == "text"]
            is_put_out = any(segment.kind in ("text", "output") for segment in segments)
            size = len("".join(parts))
            if is_put_out and size > best[0] and _has_in_order(written, parts):
                best = size, text.place(text.line_at(start))
    return best[1]


def _has_in_order(text: str, parts: list[str]) -> bool:
    position = 0
    for part in parts:
        position = text.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return True

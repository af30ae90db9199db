"""Turns a surprise the other way, so that a trial can tell whether it made the task fail.

Some turns are plain fixes, as `loop` is for `with_items`. Others only take one of two definitions
out of the way, and so are choices: the trial names the line, and the user decides what is meant.
"""

import re
from collections.abc import Callable, Iterator

from jinja2 import nodes

from harness.diagnosis.remedies import Turn
from harness.fixes.edits import replacing, rewriting
from harness.fixes.fix import Fix
from harness.source import jinja, playbook, yaml
from harness.source.edits import Edit
from harness.source.file import SourceFile
from harness.source.jinja_scopes import bindings, inclusions
from harness.source.scalars import Splice
from harness.trace.sources import Place

_Maker = Callable[[Turn, Place, SourceFile], Iterator[Fix]]
_MAKERS: dict[str, _Maker] = {}


def turned(turn: Turn) -> Iterator[Fix]:
    if turn.place and (maker := _MAKERS.get(turn.surprise.cause)):
        yield from maker(turn, turn.place, turn.sources.file(turn.place.file))


def _turns(*causes: str) -> Callable[[_Maker], _Maker]:
    def register(maker: _Maker) -> _Maker:
        _MAKERS.update(dict.fromkeys(causes, maker))
        return maker

    return register


def _on_line(place: Place, file: SourceFile, pattern: str, written: str) -> tuple[Edit, ...]:
    """Replaces the first match on the place's line."""
    found = re.search(pattern, file.line(place.line or 0))
    if found is None:
        return ()
    start, end = (place.line_start + offset for offset in found.span())
    return (Edit(file.path, start, end, found.expand(written)),)


def _renaming_key(place: Place, file: SourceFile, old: str, new: str) -> tuple[Edit, ...]:
    """Renames the key under which the place stands, or the name that `register` is given."""
    if place.text == old and file.text[: place.span[0]].rstrip().endswith("register:"):
        return replacing(place, new)
    key = re.compile(rf"(?<![\w.]){re.escape(old)}(?=['\"]?\s*[:=])")
    found = [m for m in key.finditer(file.text) if m.start() <= place.span[0]]
    return tuple(Edit(file.path, *match.span(), new) for match in found[-1:])


@_turns("outranked", "replaced", "skip_overwrote", "written_twice")
def _step_aside(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    if turn.surprise.other is None:
        return
    name = turn.surprise.details.get("written") or turn.surprise.name.partition(".")[0]
    words = f"give this `{name}` another name, so that the other definition stands"
    yield Fix(_renaming_key(place, file, name, f"other_{name}"), words, is_choice=True)


@_turns("misspelt", "unread_override")
def _respell(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    near, key = turn.surprise.details["near"], turn.surprise.details["key"]
    asked = turn.surprise.asked_at
    if asked and (asked.file, asked.line) == (place.file, place.line):
        edits = _on_line(place, file, rf"\b{re.escape(key)}\b", near.replace("\\", r"\\"))
        yield Fix(edits, f"write `{near}` in place of `{key}`")
    else:
        yield Fix(_renaming_key(place, file, near, key), f"write `{key}` in place of `{near}`")


@_turns("flattened")
def _keep_lists(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    yield Fix(_renaming_key(place, file, turn.surprise.details["keyword"], "loop"), "")


@_turns("joined")
def _query(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    call = rf"\blookup(?=\(\s*\\?['\"]+[\w.]*{re.escape(turn.surprise.details['lookup'])})"
    yield Fix(_on_line(place, file, call, "query"), "")


@_turns("newline")
def _strip(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    scalar = place.scalar
    header = re.compile(r"[|>][+-]?").match(file.text, scalar.start) if scalar else None
    if scalar is None or header is None:
        return
    splices = []
    for tag in (segment for segment in jinja.segments(scalar.value) if segment.kind == "statement"):
        splices.append(Splice(tag.start, tag.start + len(tag.text), _tight(tag.text)))
    edits = (Edit(file.path, *header.span(), f"{scalar.style}-"), *scalar.edits(splices))
    if not any("\n" in splice.replacement for splice in splices):
        yield Fix(edits, "")


def _tight(tag: str) -> str:
    return "{%- " + tag[2:-2].strip("+- ") + " -%}"


@_turns("omit_in_text")
def _empty_text(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    def splices(template: jinja.Template) -> Iterator[Splice]:
        for token in jinja.mentions(template.text, "omit"):
            yield Splice(token.start, token.end, "''")

    yield Fix(rewriting(place, splices), "")


@_turns("bytes_in_text")
def _decode(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    if file.path.endswith(".py"):
        yield Fix(_on_line(place, file, r"(?<=return )([\w.]+(?:\(.*\))?)$", r"\1.decode()"), "")


@_turns("combined")
def _recursive(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    def splices(template: jinja.Template) -> Iterator[Splice]:
        for node in template.tree.find_all(nodes.Filter):
            end = template.span(node).end
            if jinja.short_name(node) == "combine" and node.args and not node.kwargs:
                yield Splice(end - 1, end, ", recursive=true)")

    yield Fix(rewriting(place, splices), "")


@_turns("no_context")
def _with_context(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    template = jinja.parse(place.scalar.value) if place.scalar else None
    if template and any(not inclusion.has_context for inclusion in inclusions(template)):
        statement = r"(\{%[-+]?\s*(?:import|from|include)\b.*?)(?: without context)?(\s*-?%\})"
        yield Fix(_on_line(place, file, statement, r"\1 with context\2"), "")


@_turns("lost_set")
def _namespace(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    """`set n = 0` becomes `set n = namespace(value=0)`, and each other `n` becomes `n.value`."""
    template = jinja.parse(place.scalar.value) if place.scalar else None
    if template is None or place.scalar is None:
        return
    first = next(b for b in bindings(template) if b.name == turn.surprise.name)
    if not isinstance(first.statement, nodes.Assign) or first.scope_name == "for":
        return
    start = template.span(first.target).end
    tag = next(s for s in jinja.segments(template.text) if s.start + len(s.text) > start)
    _equals, operand, *_ = (token for token in tag.tokens if token.start >= start)
    splices = [
        Splice(operand.start, operand.end, f"namespace(value={operand.text}"),
        Splice(tag.tokens[-1].end, tag.tokens[-1].end, ")"),
    ]
    for node in template.tree.find_all(nodes.Name):
        if node.name == turn.surprise.name and node is not first.target:
            splices.append(Splice(*template.span(node), f"{node.name}.value"))
    yield Fix(place.scalar.edits(splices), "")


@_turns("run_once", "not_gathered")
def _switch(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    was_on = yaml.load_or_none(place.text or "")
    if isinstance(was_on, bool):
        yield Fix(replacing(place, str(not was_on).lower()), "", is_choice=was_on)


@_turns("skipped_setter")
def _let_run(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    words = f"let task `{turn.surprise.details['task']}` run"
    yield Fix(replacing(place, "true") if place.scalar else (), words, is_choice=True)


@_turns("delegated", "foreign_facts")
def _delegate_facts(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    written = r"\1delegate_facts: true" + "\n" + r"\1\2"
    yield Fix(_on_line(place, file, r"^( +)(delegate_to:)", written), "")


@_turns("late_item")
def _own_loop_variable(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    """The inner task gets a `loop_var`, which takes the place of its own every `item`."""
    task, item = _node_of(turn), turn.surprise.details["item"]
    if task is None or yaml.child(task[1], "loop_control"):
        return
    source, node = task
    edits = []
    for key, value in yaml.entries(node):
        assert key is not None
        if playbook.is_loop(str(key.value)):
            control = f"loop_control: {{loop_var: inner_{item}}}\n" + " " * key.start_mark.column
            edits.append(Edit(source.path, key.start_mark.index, key.start_mark.index, control))
            continue
        name = re.compile(rf"(?<![\w.'\"/-]){re.escape(item)}\b(?!:)")
        found = name.finditer(source.text, value.start_mark.index, value.end_mark.index)
        if key.value != "name":
            edits += (Edit(source.path, *match.span(), f"inner_{item}") for match in found)
    yield Fix(tuple(edits), "")


@_turns("rendered_anew")
def _set_first(turn: Turn, place: Place, file: SourceFile) -> Iterator[Fix]:
    if task := _node_of(turn):
        source, node = task
        start, name = node.start_mark.index, turn.surprise.name
        dash = " " * (node.start_mark.column - 2) + "- "
        if source.text[:start].endswith("\n" + dash) or source.text[:start] == dash:
            added = f'set_fact: {{{name}: "{{{{ {name} }}}}"}}\n{dash}'
            yield Fix((Edit(source.path, start, start, added),), "", is_choice=True)


def _node_of(turn: Turn) -> tuple[SourceFile, yaml.Node] | None:
    origin = turn.surprise.task.origin if turn.surprise.task else None
    node = turn.sources.node_at(origin)
    if origin is None or not isinstance(node, yaml.MappingNode) or node.flow_style:
        return None
    return turn.sources.file(origin.file), node

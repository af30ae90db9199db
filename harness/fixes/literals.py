"""Rewrites a value where it is written, so that it has the type that is needed."""

import re
from collections.abc import Iterator
from dataclasses import replace

from harness.diagnosis.literals import bare_text, misreading, quoted, written_as
from harness.fixes.conversions import empty_for, is_absent, is_one_item
from harness.fixes.edits import replacing
from harness.fixes.fix import Fix
from harness.shapes.kinds import either
from harness.shapes.shape import JSON_TEXT, TEXT, Shape
from harness.shapes.texts import apparent_value, is_numeral
from harness.source import python, yaml
from harness.source.edits import Edit
from harness.source.file import SourceFile
from harness.trace.lineage import Use
from harness.trace.sources import Place
from harness.trace.values import NUMBERS, Value

_LONGEST_MENDED = 2000
_JSON_WORDS = re.compile(r"""(?<!['"\w])(true|false|null)(?!['"\w])""")


def rewritten(use: Use, need: Shape) -> Iterator[Fix]:
    """Edits to the literal that this use ends in. Quotes only keep what was written."""
    is_container = use.value is not None and use.value.members is not None
    for fix in _rewritten(use, need):
        yield replace(fix, reshapes=is_container or need.kind != "str")


def _rewritten(use: Use, need: Shape) -> Iterator[Fix]:
    place, value = use.place, use.value
    if place is None or value is None or use.production or value.is_secret:
        return
    if use.setter and use.setter[0].short_action != "set_fact":
        return
    if value.members is None:
        yield from _of_scalar(place, value, need)
        yield from _without_override(use, place, need)
    elif node := _node_at(use, place):
        file = use.trace.sources.file(place.file)
        yield from _of_container(file, node, value, need)
        yield from _with_lost_members(use, file, node, need)


def _of_scalar(place: Place, value: Value, need: Shape) -> Iterator[Fix]:
    def writing(new: object, words: str, cost: float = 0, *, choice: bool = False) -> Fix:
        return Fix(replacing(place, written_as(new, place)), words, cost, choice)

    text = value.text or ""
    if value.kind == "undefined" or place.text is None or place.syntax in ("text", "yaml-other"):
        return
    if is_absent(value):
        if empty := empty_for(need):
            written = written_as(yaml.load(empty), place)
            edits = replacing(place, written if place.text else f" {written}")
            yield Fix(edits, f"write `{empty}` for no value", 1.5, is_choice=True)
        return
    if need == TEXT and (misread := misreading(place, value)):
        yield Fix(replacing(place, misread.as_text), "put it in quotes")
    if value.kind == "str":
        apparent = apparent_value(text)
        if apparent and apparent[0] == "float" and str(apparent[1]) != text.strip():
            # `4.10` would lose a digit, wherever else it is used.
            return
        if apparent and apparent[0] in need.kinds and need != JSON_TEXT:
            yield writing(apparent[1], f"write it as {either(need.kinds)}, not as text")
        elif need.is_number and is_numeral(value) and "." not in text:
            yield writing(int(text), "write it as a number, without its zeros", 1, choice=True)
        elif need.kind in ("list", "dict") and text.lstrip()[:1] in ("[", "{"):
            yield from _mended(place, text)
    if need.kind == "list" and (value.kind in NUMBERS or is_one_item(text)):
        if value.kind == "str" and "," in text:
            yield _as_list(place, re.split(r"\s*,\s*", text.strip()), "write it as a list")
        elif value.kind == "str" and " " in text.strip():
            yield writing(text.split(), "write its words as a list", 1, choice=True)
        if value.kind in ("str", "int", "float"):
            one = _as_list(place, [value.to_python()], "write it as a list of one")
            yield one.dearer(2) if re.search("[, ]", text.strip()) else one
    if need.kind == "dict" and value.kind == "str" and is_one_item(text):
        pairs = [re.fullmatch(r"(\w+)[=:](.+)", word) for word in re.split(r"[,\s]+", text.strip())]
        if all(pairs) and need.key in (None, *(pair[1] for pair in pairs if pair)):
            yield writing({p[1]: _typed(p[2]) for p in pairs if p}, "write it as a dict")
        elif need.key is not None:
            yield writing(
                {need.key: text}, f"give it as the `{need.key}` of a dict", 3, choice=True
            )


def _without_override(use: Use, place: Place, need: Shape) -> Iterator[Fix]:
    """A key with no value does not leave a variable as it was, but overrides it with None."""
    if use.path or use.value is None or not is_absent(use.value) or place.line is None:
        return
    file = use.trace.sources.file(place.file)
    line = file.line(place.line)
    is_alone = re.fullmatch(rf"\s*{re.escape(use.name)}\s*[:=]\s*(~|null|''|\"\")?\s*", line)
    if is_alone and use.shadowed and need.fits(use.shadowed[0].value):
        start = place.line_start
        end = min([*file.line_starts[place.line : place.line + 1], len(file.text)])
        # An empty default says no more than `[]` would, which is the smaller change.
        cost = 1 if use.shadowed[0].value.members or use.shadowed[0].value.text else 2
        words = "remove the empty definition, so that the one below it counts"
        yield Fix((Edit(file.path, start, end, ""),), words, cost, is_choice=True)


def _typed(text: str) -> object:
    apparent = apparent_value(text)
    return apparent[1] if apparent else text


def _as_list(place: Place, items: list[object] | list[str], words: str) -> Fix:
    plain = f"[{', '.join(map(str, items))}]"
    if place.syntax != "yaml-plain" or yaml.load_or_none(plain) != items:
        plain = written_as(items, place)
    return Fix(replacing(place, plain), words)


def _mended(place: Place, text: str) -> Iterator[Fix]:
    """Text that was meant as a list or dict, and is one slip away from being read as one."""
    if (
        not place.syntax.startswith("ini")
        or bare_text(place) != text
        or len(text) > _LONGEST_MENDED
    ):
        return
    spellings = {"true": "True", "false": "False", "null": "None"}
    attempts = [_JSON_WORDS.sub(lambda word: spellings[word[1]], text)]
    borders = [found.start() for found in re.finditer(r"""[,:\]}]|(?<=[ \[{])[\w'"{]|$""", text)]
    attempts += (text[:at] + mark + text[at:] for mark in "'\"]}," for at in borders)
    # A quote in the wrong place parses too, by swallowing members. The fullest reading is right.
    readings = {
        attempt: len(str(parsed).split("'")) for attempt in attempts if (parsed := _read(attempt))
    }
    for mended in sorted(readings, key=lambda attempt: -readings[attempt])[:1]:
        written = mended if place.syntax == "ini-vars" else written_as(_read(mended), place)
        yield Fix(replacing(place, written), "mend the literal, which INI reads as text")


def _read(text: str) -> object:
    try:
        return python.literal(text)
    except (ValueError, SyntaxError, TypeError):
        return None


def _node_at(use: Use, place: Place) -> yaml.Node | None:
    """The container's node. A place is that of its key, if it takes several lines."""
    index = use.trace.sources.file(place.file).index
    position = (place.line or 0, place.start + 1)
    kind = yaml.MappingNode if use.value and use.value.kind == "dict" else yaml.SequenceNode
    tables = (index.by_key, index.by_value)
    if use.path and isinstance(use.path[-1], int):
        tables = (index.by_value, index.by_key)
    found = (table[position][1] for table in tables if position in table)
    return next((node for node in found if isinstance(node, kind)), None)


def _of_container(file: SourceFile, node: yaml.Node, value: Value, need: Shape) -> Iterator[Fix]:
    start, end = node.start_mark.index, node.end_mark.index
    is_flow = file.text[start] in "[{"
    items = [item for _, item in yaml.entries(node)]
    if not items and need.kind in ("list", "dict") and (empty := empty_for(need)):
        yield Fix((Edit(file.path, start, end, empty),), f"write `{empty}` for no value", 0.5)
    elif value.kind == "dict" and need.kind == "list":
        if need.item_key is None or not value.at(need.item_key):
            return
        edits = [Edit(file.path, start, start, "["), Edit(file.path, end, end, "]")]
        if not is_flow:
            edits = [Edit(file.path, start, start, "- ")]
            edits += (Edit(file.path, at, at, "  ") for at in _later_lines(file, node))
        yield Fix(tuple(edits), "write it as a list of one")
    elif value.kind == "list" and need.kind == "dict":
        keys = [key.value for item in items for key, _ in yaml.entries(item) if key]
        are_mappings = all(isinstance(item, yaml.MappingNode) for item in items)
        if are_mappings and len(keys) == len(set(keys)) and need.key in (None, *keys):
            yield Fix(_merged(file, node), "write it as one dict, and not as a list")
    elif value.kind == "list" and len(items) == 1 and need.fits(value.at(0) or value):
        inner = file.text[items[0].start_mark.index : items[0].end_mark.index]
        if "\n" not in inner:
            last = end if is_flow else items[0].end_mark.index
            indent = "" if is_flow else "  "
            edit = Edit(file.path, start, last, indent + inner)
            yield Fix((edit,), "write it without the list around it", 0.5)
    elif need.item_kind in ("str", "int"):
        yield from _with_items_retyped(file, items, need)


def _with_items_retyped(file: SourceFile, items: list[yaml.Node], need: Shape) -> Iterator[Fix]:
    edits = []
    for item in items:
        if isinstance(item, yaml.ScalarNode) and re.fullmatch(r"-?[\d.]+", item.value):
            text = quoted(item.value, Place(file.path)) if need.items == TEXT else item.value
            edits.append(Edit(file.path, item.start_mark.index, item.end_mark.index, text))
    yield Fix(
        tuple(edits), f"write its items as {'texts' if need.items == TEXT else 'numbers'}", 0.5
    )


def _later_lines(file: SourceFile, node: yaml.Node) -> list[int]:
    """Where each line of a block begins, but for its first and for empty ones."""
    last = max(part.end_mark.index for _, part in yaml.walk(node) if not _is_block(part))
    inside = (at for at in file.line_starts if node.start_mark.index < at < last)
    return [at for at in inside if file.text[at] not in "\r\n"]


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.MappingNode | yaml.SequenceNode) and not node.flow_style


def _merged(file: SourceFile, node: yaml.Node) -> tuple[Edit, ...]:
    """Takes the brackets or dashes out of a list of mappings."""
    if not _is_block(node):
        items = (item for _, item in yaml.entries(node))
        texts = (file.text[item.start_mark.index : item.end_mark.index] for item in items)
        inner = ", ".join(text[1:-1].strip() if text[0] == "{" else text for text in texts)
        return (Edit(file.path, node.start_mark.index, node.end_mark.index, f"{{{inner}}}"),)
    starts = (item.start_mark.index for _, item in yaml.entries(node))
    dashes = (file.text.rindex("-", 0, start) for start in starts)
    return tuple(Edit(file.path, at, at + 1, " ") for at in dashes)


def _with_lost_members(use: Use, file: SourceFile, node: yaml.Node, need: Shape) -> Iterator[Fix]:
    """A dict replaces one of lower precedence whole, where its author expected a merge."""
    if need.key is None or use.value is None or not isinstance(node, yaml.MappingNode):
        return
    hidden = (layer.value.at(*use.path) for layer in use.shadowed)
    loser = next((other for other in hidden if other and other.at(need.key)), None)
    if loser is None or any(leaf.is_secret or leaf.text is None for leaf in loser.leaves()):
        return
    lost = {key: held for key, held in loser.to_python().items() if not use.value.at(key)}
    at = node.start_mark.index
    if node.flow_style:
        at += 1
        text = written_as(lost, Place(file.path))[1:-1] + (", " if node.value else "")
    else:
        ending = "\r\n" if "\r\n" in file.text else "\n"
        indent = " " * node.start_mark.column
        text = "".join(line + ending + indent for line in yaml.dump(lost).splitlines())
    words = "repeat the members of the definition that it replaces"
    yield Fix((Edit(file.path, at, at, text),), words)

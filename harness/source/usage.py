"""Reads how a file's templates and loops use each variable, and so which kinds they can take."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from jinja2 import nodes

from harness.source import jinja, playbook, yaml
from harness.source.file import SourceFile
from harness.source.inventories import YAML_ONLY_SUFFIXES

_Aliases = dict[str, jinja.Path]

_SCALAR = ("str", "int", "float", "bool")
NUMBER_OR_ITS_TEXT = ("int", "float", "str")
_KINDS_BY_NAME = {
    name: kinds
    for names, kinds in {
        "dict2items dictsort combine items keys values get update with_dict": ("dict",),
        "join map select reject selectattr rejectattr unique flatten union difference": ("list",),
        "intersect items2dict subelements sum append loop with_items with_list": ("list",),
        "length count first last sort list": ("list", "dict", "str"),
        "split splitlines startswith endswith strip from_json basename dirname": ("str",),
        "match search regex_search regex_replace lower upper trim replace": ("str",),
        "bool quote version": _SCALAR,
        "int float": NUMBER_OR_ITS_TEXT,
    }.items()
    for name in names.split()
}


class Usage(NamedTuple):
    path: jinja.Path
    kinds: tuple[str, ...]
    line: int


@functools.lru_cache(maxsize=256)
def usages(file: SourceFile) -> list[Usage]:
    if not file.path.endswith(YAML_ONLY_SUFFIXES):
        return list(_in_text(file.text, 1, {}))
    found: list[Usage] = []
    for _, node in yaml.walk(file.root):
        if isinstance(node, yaml.MappingNode):
            found += _in_mapping(node)
    return list(dict.fromkeys(found))


def _in_mapping(mapping: yaml.MappingNode) -> Iterator[Usage]:
    """A mapping's own texts. A task with a loop also gives what it asks of each item."""
    aliases: _Aliases = {}
    for key, node in mapping.value:
        if playbook.is_loop(str(key.value)) and isinstance(node, yaml.ScalarNode):
            template = jinja.parse(node.value)
            path = _path(template.outputs[0], {}) if template and template.outputs else None
            if path and (kinds := _KINDS_BY_NAME.get(key.value)):
                yield Usage(path, kinds, node.start_mark.line + 1)
                if kinds == ("list",):
                    aliases["item"] = (*path, None)
    for key, value in mapping.value:
        is_condition = str(key.value) in playbook.BARE_EXPRESSIONS
        inner = yaml.walk(value) if aliases else [(key, value), *yaml.entries(value)]
        for _, node in inner:
            if isinstance(node, yaml.ScalarNode) and (is_condition or jinja.has_tags(node.value)):
                line = node.start_mark.line + 1 + (node.style in ("|", ">"))
                yield from _in_text(node.value, line, aliases)


def _in_text(text: str, first_line: int, aliases: _Aliases) -> Iterator[Usage]:
    template = jinja.parse(text)
    if template is None:
        return
    aliases = dict(aliases)
    has_text = any(each.kind == "text" and each.text.strip() for each in jinja.segments(text))
    for node in jinja.walk(template.tree):
        for subject, kinds in _used_by(node, is_printed=has_text and jinja.has_tags(text)):
            if isinstance(subject, nodes.Expr) and (path := _path(subject, aliases)):
                line = first_line + text.count("\n", 0, template.span(subject).start)
                yield Usage(path, kinds, line)
        if isinstance(node, nodes.For) and isinstance(node.target, nodes.Name):
            source = _path(node.iter, aliases)
            aliases[node.target.name] = (*source, None) if source else ("",)


def _used_by(node: nodes.Node, *, is_printed: bool) -> Iterator[tuple[object, tuple[str, ...]]]:
    match node:
        case nodes.Filter() | nodes.Test() if kinds := _KINDS_BY_NAME.get(jinja.short_name(node)):
            yield node.node, kinds
        case nodes.Getattr():
            yield (
                node.node,
                _KINDS_BY_NAME.get(node.attr, ("dict",)) if _is_method(node) else ("dict",),
            )
        case nodes.Getitem(arg=nodes.Const(value=int())):
            yield node.node, ("list",)
        case nodes.Getitem(arg=nodes.Const()):
            yield node.node, ("dict",)
        case nodes.For(target=nodes.Name()):
            yield node.iter, ("list",)
        case nodes.Output() if is_printed:
            yield from ((each, _SCALAR) for each in node.nodes)
        case nodes.Concat():
            yield from ((each, _SCALAR) for each in node.nodes)


def _is_method(node: nodes.Getattr) -> bool:
    return any(hasattr(cls, node.attr) for cls in (dict, list, str))


def _path(node: nodes.Node, aliases: _Aliases) -> jinja.Path | None:
    """A loop's variable stands for any member of what the loop draws on."""
    path = jinja.path_of(node, through_default=True)
    return path and (*aliases.get(str(path[0]), path[:1]), *path[1:])

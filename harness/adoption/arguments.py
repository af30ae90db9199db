"""Guesses at arguments that an action plugin will accept, from its docs and its code.

The project's own tasks are no source: their arguments may point a plugin at real systems.
"""

import ast
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from harness.adoption.project import ActionPlugin, parse_python
from harness.source import yaml
from harness.source.plugin_names import short_name
from harness.trace.sources import SourceFile

MOST_GUESSES = 24

_BY_TYPE: dict[str, Any] = {
    "str": "example",
    "path": "/nonexistent/example",
    "dict": {},
    "list": [],
    "int": 1,
    "float": 1.0,
    "bool": False,
    "json": "{}",
}
_OF_UNKNOWN_TYPE: list[Any] = ["example", {}, [], 1]


@dataclass
class _Argument:
    is_required: bool = False
    values: list[Any] = field(default_factory=lambda: _OF_UNKNOWN_TYPE)


def guesses(plugin: ActionPlugin) -> list[dict[str, Any]]:
    """Sets of arguments to try, the likeliest first. There is always one."""
    docs = _docs(plugin)
    known = {name: _Argument(required) for name, required in _read_in_code(plugin.code).items()}
    for name, option in (*_argument_specs(plugin.code), *_options(docs.get("DOCUMENTATION"))):
        known[name] = _Argument(option.get("required") is True, _values(option))
    required = {name: argument for name, argument in known.items() if argument.is_required}
    candidates = itertools.chain(
        _examples(docs.get("EXAMPLES"), plugin.name),
        itertools.islice(_filled(required), MOST_GUESSES // 2),
        _filled(known),
    )
    distinct = {repr(guess): guess for guess in itertools.islice(candidates, MOST_GUESSES)}
    return list(distinct.values())


def _filled(arguments: dict[str, _Argument]) -> Iterator[dict[str, Any]]:
    # All of one type first: a full product would spend every guess on the last few arguments.
    for turn in range(len(_OF_UNKNOWN_TYPE)):
        yield {name: each.values[turn % len(each.values)] for name, each in arguments.items()}
    for values in itertools.product(*(each.values for each in arguments.values())):
        yield dict(zip(arguments, values, strict=True))


def _values(option: dict[str, Any]) -> list[Any]:
    if option.get("default") is not None:
        return [option["default"]]
    choices = option.get("choices")
    if choices and isinstance(choices, list | tuple | dict):
        return [next(iter(choices))]
    kind = str(option.get("type"))
    return [_BY_TYPE[kind]] if kind in _BY_TYPE else _OF_UNKNOWN_TYPE


def _docs(plugin: ActionPlugin) -> dict[str, Any]:
    """The plugin's docs and examples, also from the module or YAML file of the same name."""
    top = plugin.file.parent.parent
    twins = [top / folder / plugin.file.name for folder in ("modules", "library")]
    docs: dict[str, Any] = {}
    for twin in twins:
        sidecar = yaml.load_or_none(SourceFile(str(twin.with_suffix(".yml"))).text)
        docs.update(sidecar if isinstance(sidecar, dict) else {})
    for code in (*map(parse_python, twins), plugin.code):
        for statement in code.body:
            match statement:
                case ast.Assign(
                    [ast.Name("DOCUMENTATION" | "EXAMPLES" as name)], ast.Constant(text)
                ):
                    docs[name] = text
    return {
        name: yaml.load_or_none(text) if isinstance(text, str) else text
        for name, text in docs.items()
    }


def _examples(tasks: Any, action: str) -> Iterator[dict[str, Any]]:
    for task in tasks[:4] if isinstance(tasks, list) else ():
        for key, arguments in task.items() if isinstance(task, dict) else ():
            if short_name(str(key)) == short_name(action) and isinstance(arguments, dict):
                yield arguments


def _options(documentation: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    options = documentation.get("options") if isinstance(documentation, dict) else None
    for name, option in options.items() if isinstance(options, dict) else ():
        if isinstance(option, dict):
            yield str(name), option


def _argument_specs(code: ast.Module) -> Iterator[tuple[str, dict[str, Any]]]:
    for node in ast.walk(code):
        match node:
            case ast.keyword("argument_spec", spec) | ast.Call(
                ast.Attribute(_, "validate_argument_spec"), [spec, *_]
            ):
                yield from _options({"options": _literal(spec)})
            case ast.Assign([ast.Name(name)], spec) if name.lower().endswith("spec"):
                yield from _options({"options": _literal(spec)})


def _literal(node: ast.expr) -> Any:
    """Like `ast.literal_eval`, but it takes `dict(...)`, and gives None for what it cannot read."""
    match node:
        case ast.Call(ast.Name("dict"), [], keywords):
            return {word.arg: _literal(word.value) for word in keywords if word.arg}
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            return {k.value: _literal(v) for k, v in pairs if isinstance(k, ast.Constant)}
        case ast.List(items) | ast.Tuple(items):
            return list(map(_literal, items))
        case ast.Constant(value) if value is not ...:
            return value
    return None


def _read_in_code(code: ast.Module) -> dict[str, bool]:
    """The names that are read from the task's arguments, and whether a read fails without one."""
    names: dict[str, bool] = {}
    for node in ast.walk(code):
        match node:
            case ast.Subscript(source, ast.Constant(str(name)), ast.Load()) if _is_args(source):
                names[name] = True
            case ast.Call(ast.Attribute(source, "get" | "pop"), [ast.Constant(str(name)), *_]):
                if _is_args(source):
                    names.setdefault(name, False)
    return names


def _is_args(node: ast.expr) -> bool:
    return ast.unparse(node).endswith("args")

"""Edits the project's plugin code, at the line where it failed."""

import ast
import os
import re
from collections.abc import Iterator

from harness.fixes.conversions import empty_for, is_absent, is_one_item
from harness.fixes.fix import Fix
from harness.shapes.kinds import UNLISTED
from harness.shapes.shape import PAIRS, TEXT, Shape
from harness.shapes.texts import apparent_kind, is_numeral
from harness.source import python
from harness.source.edits import Edit
from harness.source.file import SourceFile
from harness.source.plugin_names import short_name
from harness.source.python import PYTHON_2_METHODS
from harness.trace.events import TaskRun
from harness.trace.model import Trace
from harness.trace.operation_records import Operation
from harness.trace.values import Value

_PYTHON_2_NAMES = {
    **PYTHON_2_METHODS,
    **{"basestring": "str", "unicode": "str", "xrange": "range", "long": "int"},
}
_PYTHON_2 = re.compile(rf"\b({'|'.join(_PYTHON_2_NAMES)})\b")


def of_line(file: SourceFile, line: int) -> Iterator[Fix]:
    """For a line that raised, whatever its operands were."""
    if not 0 < line <= len(file.line_starts):
        return
    start = file.line_starts[line - 1]
    edits = tuple(
        Edit(file.path, start + found.start(), start + found.end(), _PYTHON_2_NAMES[found[1]])
        for found in _PYTHON_2.finditer(python.without_comment(file.line(line)))
    )
    yield Fix(edits, "use the names that Python 3 has")
    for node in _nodes_on(file, line):
        match node:
            case ast.Call(func=ast.Attribute(value=owner, attr="has_key"), args=[key]):
                text = f"({_source(file, key)} in {_source(file, owner)})"
                yield _instead(file, node, text, "use `in`")
            case ast.Call(func=ast.Attribute(value=owner, attr="decode")):
                yield _instead(file, node, _source(file, owner), "leave out `decode`", 1)
            case ast.Call(func=ast.Attribute(attr="loads"), args=[given]):
                yield _instead(file, node, _source(file, given), "leave out `loads`", 2)


def of_operand(file: SourceFile, operation: Operation, index: int, need: Shape) -> Iterator[Fix]:
    """Converts one operand, in each expression on the line that may be the operation."""
    value = operation.operands[index].value
    for node in _nodes_on(file, operation.line):
        parts = _operands(node, operation)
        if index < len(parts) and not isinstance(parts[index], ast.Constant):
            source = _source(file, parts[index])
            for form, words, is_choice in _conversions(file, value, need):
                edit = Edit(file.path, *python.span(file, parts[index]), form.replace("@", source))
                yield Fix((edit,), words, 2 * is_choice, is_choice)
        if isinstance(node, ast.Subscript) and parts and value.kind == "dict" and need.key:
            text = f"{_source(file, node.value)}.get({_source(file, node.slice)})"
            edits = _instead(file, node, text, "").edits
            yield Fix(edits, "let None stand in for the missing key", 4, is_choice=True)


def of_lookup(trace: Trace, task: TaskRun, name: str) -> Iterator[Fix]:
    """A lookup must return a list. Up to some release, Ansible let other values through."""
    module = short_name(name) + ".py"
    origins = [play.origin for play in trace.plays] + [task.origin]
    folders = {os.path.dirname(origin.file) for origin in origins if origin}
    paths = {
        operation.file
        for operation in task.operations
        if operation.file and operation.file.endswith(module)
    }
    paths |= {
        os.path.normpath(os.path.join(folder, below, module))
        for folder in folders
        for below in ("lookup_plugins", "../lookup_plugins", "plugins/lookup")
    }
    for file in map(trace.sources.file, sorted(paths)):
        functions = ast.walk(python.parse(file.text))
        runs = [function for function in functions if getattr(function, "name", None) == "run"]
        edits: list[Edit] = []
        for node in (node for run in runs for node in ast.walk(run)):
            returned = node.value if isinstance(node, ast.Return) else None
            if returned and not isinstance(returned, ast.List | ast.ListComp):
                start, end = python.span(file, returned)
                edits += Edit(file.path, start, start, "["), Edit(file.path, end, end, "]")
        yield Fix(tuple(edits), "return a list, as every lookup must", expected_type="list")


def _conversions(file: SourceFile, value: Value, need: Shape) -> Iterator[tuple[str, str, bool]]:
    """Each is a form with `@` for the operand, what it does, and whether it is a choice."""
    if value.is_template:
        yield "self._templar.template(@)", "render the variable, which a plugin gets raw", False
    elif is_absent(value):
        empty = empty_for(need)
        if empty and need.kind != "bool":
            yield f"(@ or {empty})", f"let `{empty}` stand in when it is empty or None", True
    elif need.is_number and is_numeral(value):
        name = "float" if "." in (value.text or "") else "int"
        yield f"{name}(@)", "convert the text to a number", False
    elif need.kind == "str" and value.kind == "bytes":
        yield "@.decode()", "decode it", False
    elif need.kind == "bytes" and value.kind == "str":
        yield "@.encode()", "encode it", False
    elif need.kind == "str" and value.members is None:
        yield "str(@)", "convert it to text", False
    elif need.items == TEXT:
        yield "map(str, @)", "convert its items to text", False
    elif need == PAIRS:
        yield "@.items()", "go through its keys and values", False
    elif need.kind == "list" and value.kind in (*UNLISTED, "tuple"):
        yield "list(@)", "make a list of it", False
    elif apparent_kind(value) == need.kind and re.search(
        r"^import json\b", file.text, re.MULTILINE
    ):
        yield "json.loads(@)", "parse the text", False
    elif need.kind == "list" and value.kind == "str" and is_one_item(value.text):
        yield "([@] if isinstance(@, str) else @)", "take text as a list of one", False


def _operands(node: ast.AST, operation: Operation) -> list[ast.expr]:
    """The node's operands as the probe counts them, if it can be this operation."""
    match operation.kind, node:
        case "attribute", ast.Attribute(value=owner, attr=operation.name):
            return [owner]
        case "index", ast.Subscript(value=owner, slice=key):
            return [owner, key]
        case "call", ast.Call(func=ast.Attribute(value=owner, attr=name), args=args):
            return [owner, *args] if operation.name == f".{name}" else []
        case "call", ast.Call(func=ast.Name(id=operation.name), args=args):
            return args
        case "operator", ast.BinOp(left=left, right=right):
            return [left, right]
        case "comparison", ast.Compare(left=left, comparators=[right]):
            return [left, right]
        case "iteration", ast.For(iter=members):
            return [members]
        case "iteration", _ if hasattr(node, "generators"):
            return [node.generators[0].iter]
    return []


def _nodes_on(file: SourceFile, line: int) -> list[ast.AST]:
    return [
        node for node in ast.walk(python.parse(file.text)) if getattr(node, "lineno", 0) == line
    ]


def _source(file: SourceFile, node: ast.expr) -> str:
    return file.text[slice(*python.span(file, node))]


def _instead(file: SourceFile, node: ast.expr, text: str, words: str, cost: float = 0) -> Fix:
    return Fix((Edit(file.path, *python.span(file, node), text),), words, cost)

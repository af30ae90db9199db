"""Rewrites the operation itself, where the value is sound and the expression is not."""

import re
from collections.abc import Iterator

from jinja2 import nodes

from harness.fixes import names
from harness.fixes.conversions import empty_for
from harness.fixes.fix import Fix
from harness.fixes.sites import WrittenTemplate
from harness.shapes.shape import Shape
from harness.shapes.signatures import CALLS, FILTERS, names_that
from harness.shapes.texts import apparent_kind, apparent_value, is_numeral
from harness.source import jinja
from harness.source.plugin_names import short_name
from harness.source.python import PYTHON_2_METHODS
from harness.source.scalars import Splice
from harness.trace.operation_records import Operation
from harness.trace.values import NUMBERS, Value

_GIVES = {
    **{name: (FILTERS | CALLS)[name].gives.kinds for name in names_that("converts")},
    **dict.fromkeys(("join", "first", "last"), ("str", "int", "dict")),
}
# Filters that change a value's type and nothing else, so that no meaning is lost with them.
_RETYPING = frozenset({*_GIVES, *names_that("serializes"), "list", "trim"})
_ONE_TEXT_EACH = ("env", "file", "pipe", "template", "ini")
# A name, three parts, or a bound in quotes tells a version from a fraction.
_OF_VERSIONS = re.compile(r"""(?i)vers|release|\d\.\d+\.\d|['"]\d+\.\d""")
_VERSION = re.compile(r"\d+(\.\d+)+")


def of_operation(site: WrittenTemplate, operation: Operation, node: nodes.Expr) -> Iterator[Fix]:
    """Other ways to write an operation that failed, or that may have given the wrong answer."""
    values = [operand.value for operand in operation.operands]
    if operation.kind in ("truth", "iteration", "output"):
        return
    if operation.kind == "variable":
        yield from names.of_variable(site, node, operation.name)
    elif not values:
        return
    elif isinstance(node, nodes.Filter):
        yield from _of_filter(site, node, values)
    elif isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
        yield from _of_method(site, node, node.node, values[0])
    elif isinstance(node, nodes.Getattr | nodes.Getitem):
        yield from names.of_member(site, node, values[0])
    elif len(values) == 2:
        yield from _of_pair(site, node, operation.name, *values)


def of_giver(site: WrittenTemplate, node: nodes.Expr, need: Shape) -> Iterator[Fix]:
    """Other ways to write an expression that gave the wrong type."""
    operation = site.operation_at(node)
    first = operation.operands[0].value if operation and operation.operands else None
    match node:
        case nodes.Call(node=nodes.Name(name="lookup") as name) if need.kind == "list":
            # Where the lookup gave one text, a list of that text is seldom what was meant.
            plugin = short_name(first.text or "") if first else ""
            cost = 2.5 if plugin in _ONE_TEXT_EACH and len(node.args) == 2 else 0
            yield site.rewritten(name, "query", "use `query`, which always gives a list", cost)
        case nodes.Call(node=nodes.Name(name="query" | "q") as name) if need.kind != "list":
            yield site.rewritten(name, "lookup", "use `lookup`, since `query` gives a list")
        case nodes.Filter() if need.kind == "bool" and jinja.short_name(node) == "regex_search":
            edits = site.edits(site.around(node, "", " is not none"))
            yield Fix(edits, "test whether it matched")
        case nodes.Filter(node=nodes.Expr() as inner) if first and need.fits(first):
            if jinja.short_name(node) in _RETYPING:
                yield site.reduced(node, inner, f"leave out `{node.name}`")
        case nodes.Div(left=left, right=right):
            text = f"{site.operand(left)} // {site.operand(right)}"
            yield site.rewritten(node, text, "divide with `//`, which gives a whole number", 1)
        case nodes.Const(value="" | None) | nodes.List(items=[]) | nodes.Dict(items=[]):
            if need.kind in ("list", "dict") and (empty := empty_for(need)):
                yield site.rewritten(node, empty, f"write `{empty}` for no value")
        case nodes.Const(value=int() | float()) if need.kind == "str" and not _is_added(site, node):
            yield site.rewritten(node, f"'{site.source(node)}'", "put the number in quotes", 1.5)
        case nodes.Const(value=str(text)) if need.kind == "list" and _is_added(site, node):
            yield site.rewritten(node, f"[{site.source(node)}]", "make it a list of one", 0.5)
        case nodes.Const(value=str(text)) if need.kind != "str":
            # `'users' | length`, or `default('[]')`.
            if apparent_value(text) or text in names.known(site):
                yield site.rewritten(node, text, "leave out the quotes", 0.5)
        case (
            nodes.Getattr(node=owner, attr=key)
            | nodes.Getitem(node=owner, arg=nodes.Const(value=key))
        ) if first:
            yield from names.of_twin(site, node, owner, first, key, need)


def _of_filter(site: WrittenTemplate, node: nodes.Filter, values: list[Value]) -> Iterator[Fix]:
    assert site.template is not None
    name, first = jinja.short_name(node), values[0]
    if node.node is None:
        return
    if first.kind in _GIVES.get(name, ()):
        cost = 0 if first.members is not None and name != "first" else 2.5
        yield site.reduced(node, node.node, f"leave out `{name}`", cost)
    is_empty = first.kind == "NoneType" or (first.kind == "str" and not first.text)
    if name in ("default", "d") and is_empty and len(node.args) == 1 and not node.kwargs:
        end = site.template.span(node.args[0]).end
        edits = site.edits([Splice(end, end, ", true")])
        yield Fix(edits, "let the default stand in for an empty value too", 0, True)
    if name == "int" and is_numeral(first) and "." in (first.text or ""):
        yield site.rewritten(node, f"{site.operand(node.node)} | float", "keep the fraction", 1)
    if name == "bool" and first.kind in ("str", "list", "dict") and not apparent_kind(first):
        text = f"{site.operand(node.node)} | length > 0"
        yield site.rewritten(node, text, "test whether it is empty, since `bool` reads only words")
    if name in ("from_json", "from_yaml") and (jinja.path_of(node.node) or ("",))[-1] == "content":
        yield Fix(site.edits(site.around(node.node, "", " | b64decode")), "decode it first")
    if name == "from_json" and apparent_kind(first) in ("list", "dict"):
        text = f"{site.operand(node.node)} | from_yaml"
        yield site.rewritten(node, text, "parse it as YAML, which takes either kind of quotes", 1)
    if name == "union" and len(node.args) == 1 and {value.kind for value in values} == {"dict"}:
        text = f"{site.operand(node.node)} | combine({site.source(node.args[0])})"
        yield site.rewritten(node, text, "merge the dicts with `combine`", -1)
    if name == "subelements" and len(node.args) == 1 and not node.kwargs:
        end = site.template.span(node.args[0]).end
        edits = site.edits([Splice(end, end, ", skip_missing=true")])
        yield Fix(edits, "pass over the items that lack it", 2, is_choice=True)
    if name in ("selectattr", "rejectattr") and len(values) > 1:
        yield from _of_selection(site, node, values)
    for outer in site.template.tree.find_all((nodes.BinExpr, nodes.Concat)):
        *_, last = outer.iter_child_nodes()
        if last is node and isinstance(outer, nodes.Expr):
            # A filter binds more tightly than any operator.
            start, end = site.template.span(outer).start, site.template.span(node.node).end
            edits = site.edits([Splice(start, start, "("), Splice(end, end, ")")])
            if not isinstance(outer, nodes.And | nodes.Or):
                yield Fix(edits, f"apply `{name}` to the whole expression", 0.75)


def _of_selection(site: WrittenTemplate, node: nodes.Filter, values: list[Value]) -> Iterator[Fix]:
    assert node.node is not None
    key = values[1].text or ""
    held = [item.at(*key.split(".")) for item in (values[0].members or {}).values()]
    if any(held) and not all(held):
        edits = site.edits(site.around(node.node, "", f" | selectattr('{key}', 'defined')"))
        yield Fix(edits, f"pass over the items that have no `{key}`", 2, is_choice=True)
    kinds = {value.kind for value in held if value}
    if len(node.args) == 3 and len(values) == 4 and values[3].kind not in kinds:
        for kind, name in (("str", "string"), ("int", "int"), ("bool", "bool")):
            if kinds == {kind}:
                edits = site.edits(site.around(node.args[2], "", f" | {name}"))
                yield Fix(edits, f"compare `{key}` with a value of its own type", 1)


def _of_method(
    site: WrittenTemplate, node: nodes.Call, method: nodes.Getattr, owner: Value
) -> Iterator[Fix]:
    name, source = method.attr, site.source(method.node)
    if name in PYTHON_2_METHODS:
        text = f"{site.source(method).removesuffix(name)}{PYTHON_2_METHODS[name]}()"
        yield site.rewritten(node, text, f"use `{PYTHON_2_METHODS[name]}`, which Python 3 has")
    elif name == "has_key" and len(node.args) == 1:
        yield site.rewritten(node, f"{site.operand(node.args[0])} in {source}", "use `in`")
    elif (name, owner.kind) in (("split", "list"), ("splitlines", "list"), ("decode", "str")):
        yield site.reduced(node, method.node, f"leave out `{name}`")


def _of_pair(
    site: WrittenTemplate, node: nodes.Expr, symbol: str, left: Value, right: Value
) -> Iterator[Fix]:
    assert site.template is not None
    kinds = {left.kind, right.kind}
    is_sized = left.kind in ("list", "dict", "str") and not is_numeral(left) and not left.at("rc")
    if isinstance(node, nodes.Compare) and is_sized and right.kind == "int":
        edits = site.edits(site.around(node.expr, "", " | length"))
        is_text = left.kind == "str"
        yield Fix(edits, "compare its length", 0.5 + 2 * is_text, is_choice=is_text)
    if isinstance(node, nodes.Add):
        texts = [value for value in (left, right) if value.kind == "str"]
        if kinds == {"dict"}:
            text = f"{site.operand(node.left)} | combine({site.source(node.right)})"
            yield site.rewritten(node, text, "merge the dicts with `combine`")
        elif (left.kind, right.kind) == ("list", "dict"):
            yield Fix(site.edits(site.around(node.right, "[", "]")), "add it as one item", 0.5)
        elif len(texts) == 1 and kinds & NUMBERS:
            if isinstance(node.right if left.kind == "str" else node.left, nodes.Const):
                # Nobody writes a bare number to join it to text.
                return
            whole = _whole_sum(site, node)
            plus = [part for part in jinja.walk(whole) if _is_in_sum(part, whole)]
            changes = [_symbol(site, part, "~") for part in plus if isinstance(part, nodes.Add)]
            is_doubtful = is_numeral(texts[0]) and len(changes) == 1
            cost = 4 if is_doubtful else -0.5
            yield Fix(site.edits(changes), "join the texts with `~`", cost, is_doubtful)
    elif isinstance(node, nodes.Concat) and kinds == {"list"} and len(node.nodes) == 2:
        text = " + ".join(map(site.operand, node.nodes))
        yield site.rewritten(node, text, "join the lists with `+`")
    elif isinstance(node, nodes.Compare) and symbol in ("<", "<=", ">", ">="):
        bound = node.ops[0].expr
        other = site.source(bound)
        if right.kind != "str" and isinstance(bound, nodes.Const):
            other = f"'{other}'"
        text = f"{site.operand(node.expr)} is version({other}, '{symbol}')"
        if any(_VERSION.fullmatch(value.text or "") for value in (left, right)):
            is_named_so = _OF_VERSIONS.search(f"{site.source(node)} {left.text}")
            cost = -2 if is_named_so else 0.75
            words = "compare them as versions"
            yield site.rewritten(node, text, words, cost, is_choice=not is_named_so)
    elif isinstance(node, nodes.Compare) and symbol in ("==", "!="):
        for part, value in ((node.expr, left), (node.ops[0].expr, right)):
            if value.kind == "str" and value.text and value.text != value.text.strip():
                edits = site.edits(site.around(part, "", " | trim"))
                yield Fix(edits, "take the white space off its ends", 1)


def _is_added(site: WrittenTemplate, node: nodes.Expr) -> bool:
    sums = site.template.tree.find_all(nodes.Add) if site.template else ()
    return any(node is addition.left or node is addition.right for addition in sums)


def _whole_sum(site: WrittenTemplate, node: nodes.Add) -> nodes.Add:
    assert site.template is not None
    sums = site.template.tree.find_all(nodes.Add)
    return next(addition for addition in sums if _is_in_sum(node, addition))


def _is_in_sum(node: nodes.Node, whole: nodes.Expr) -> bool:
    while isinstance(whole, nodes.Add) and whole is not node:
        whole = whole.left
    return whole is node


def _symbol(site: WrittenTemplate, node: nodes.Add, symbol: str) -> Splice:
    assert site.template is not None
    at = site.text.index("+", site.template.span(node.left).end)
    return Splice(at, at + 1, symbol)

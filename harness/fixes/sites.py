"""A template that ran, joined to where it is written and to the values that its parts had."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from jinja2 import nodes

from harness.fixes.fix import Fix
from harness.source import jinja, yaml
from harness.source.edits import Edit, applied
from harness.source.file import SourceFile
from harness.source.plugin_names import OBJECTING
from harness.source.scalars import Scalar, Splice
from harness.trace import lineage
from harness.trace.events import Render, TaskRun
from harness.trace.lineage import Use
from harness.trace.model import Trace
from harness.trace.operation_nodes import node_of
from harness.trace.operation_records import Operation
from harness.trace.operations import operations_in
from harness.trace.values import Step, Value

_MOST_TURNS = 8
_TAKE_A_MEMBER = (nodes.Name, nodes.Getattr, nodes.Getitem, nodes.Call)


@dataclass(frozen=True, eq=False)
class WrittenTemplate:
    """`text` is the render's own, or that of a template in `file` that the render included."""

    trace: Trace
    task: TaskRun
    render: Render
    text: str
    file: str | None = None

    @cached_property
    def template(self) -> jinja.Template | None:
        return jinja.parse(self.text)

    @cached_property
    def operations(self) -> list[tuple[Operation, nodes.Expr]]:
        found = []
        for operation in operations_in(self.task, self.render):
            located = node_of(self.task, operation)
            if located and (node := self._own(*located)):
                found.append((operation, node))
        return found

    def _own(self, template: jinja.Template, node: nodes.Expr) -> nodes.Expr | None:
        """The same node in this text. Some releases compile a condition inside a wrapper."""
        if template.text == self.text:
            return node
        if self.template is None or not _wraps(template.text, self.render):
            return None
        start, end = template.span(node)
        for found in re.finditer(re.escape(self.text), template.text):
            for own in self.template.tree.find_all(type(node)):
                if self.template.span(own) == (start - found.start(), end - found.start()):
                    return own
        return None

    @property
    def is_check(self) -> bool:
        return self.render.purpose == "condition" and self.task.short_action in OBJECTING

    def holds(self, edit: Edit) -> bool:
        if self._written is None:
            return False
        scalar = self._written[0]
        return edit.file == scalar.file and scalar.start <= edit.start <= scalar.end

    def operation_at(self, node: nodes.Node) -> Operation | None:
        """The last run of the operation that this expression is."""
        own = (operation for operation, at in reversed(self.operations) if at is node)
        return next((operation for operation in own if operation.kind not in _STATEMENTS), None)

    def use_at(self, node: nodes.Node) -> Use | None:
        """The variable, or the path below one, that this expression reads."""
        operation = self.operation_at(node)
        if operation and operation.read:
            value = operation.result
            return lineage.use_at(self.trace, self.task, operation, operation.read, value)
        for read in self.render.reads:
            if (read.name, *read.path) == jinja.path_of(node):
                return lineage.use_of(self.trace, self.task, self.render, read)
        return None

    def value_at(self, node: nodes.Node) -> Value | None:
        operation = self.operation_at(node)
        if operation and operation.result:
            return operation.result
        use = self.use_at(node)
        return use.value if use else None

    def source(self, node: nodes.Expr) -> str:
        assert self.template is not None
        return self.template.source(node)

    def edits(self, changes: list[Splice]) -> tuple[Edit, ...]:
        """Edits that make these changes to the text. None if it is not found, or is secret."""
        if self._written is None or not changes:
            return ()
        scalar, offset = self._written
        moved = [Splice(start + offset, end + offset, text) for start, end, text in changes]
        try:
            return scalar.edits(moved)
        except (KeyError, ValueError):
            # The change begins or ends in white space that YAML has folded.
            return ()

    def around(self, node: nodes.Expr, before: str, after: str) -> list[Splice]:
        """Changes that put text around an expression, with the brackets that it then needs."""
        assert self.template is not None
        start, end = self.template.span(node)
        is_bracketed = self.text[:start].endswith("(") and self.text[end:].startswith(")")
        is_member = after[:1] in ".["
        is_tight = isinstance(node, _TAKE_A_MEMBER) if is_member else jinja.takes_a_filter(node)
        if not is_tight and is_bracketed and not before:
            # The brackets may be a call's, and then the result means something else.
            outside = [Splice(end + 1, end + 1, self._quoted(after))]
            if self._tree(outside) == self._tree(_both(start, end, "((", f"){after})")):
                return outside
        if not is_tight and not before.endswith(("[", "(")):
            before, after = before + "(", ")" + after
        before, after = self._quoted(before), self._quoted(after)
        bare = _both(start, end, before, after)
        bracketed = _both(start, end, "(" + before, after + ")")
        return bare if self._tree(bare) == self._tree(bracketed) else bracketed

    def instead(self, node: nodes.Expr, text: str) -> list[Splice]:
        """Changes that put another expression in this one's place."""
        assert self.template is not None
        start, end = self.template.span(node)
        text = " ".join(line.strip() for line in text.splitlines())
        bracketed = [Splice(start, end, f"({text})")]
        plainer = [[Splice(start, end, text)]]
        if self.text[:start].endswith("(") and self.text[end:].startswith(")"):
            plainer.insert(0, [Splice(start - 1, end + 1, text)])
        return next(
            (plain for plain in plainer if self._tree(plain) == self._tree(bracketed)), bracketed
        )

    def rewritten(
        self, node: nodes.Expr, text: str, words: str, cost: float = 0, *, is_choice: bool = False
    ) -> Fix:
        return Fix(self.edits(self.instead(node, text)), words, cost, is_choice)

    def reduced(self, node: nodes.Expr, part: nodes.Expr, words: str, cost: float = 0) -> Fix:
        """The expression with only this part of it left."""
        return self.rewritten(node, self.source(part), words, cost)

    def operand(self, node: nodes.Expr) -> str:
        """The expression, written so that a filter can follow."""
        text = self.source(node)
        return text if jinja.takes_a_filter(node) else f"({text})"

    def _tree(self, changes: list[Splice]) -> nodes.Template | None:
        """Of the `{{ }}` that is changed, since a long file would be parsed once for each."""
        first, last = changes[0].start, changes[-1].end
        start, end = self.text.rfind("{{", 0, first), self.text.find("}}", last) + 2
        if start < 0 or jinja.parse(self.text[start:end]) is None or "}}" in self.text[start:first]:
            start, end = 0, len(self.text)
        edits = (Edit("", one.start - start, one.end - start, one.replacement) for one in changes)
        template = jinja.parse(applied(self.text[start:end], edits))
        return template.tree if template else None

    def _quoted(self, text: str) -> str:
        """Uses the quotes that the string around the template does not."""
        if self._written is None:
            return text
        scalar = self._written[0]
        opening = scalar.style or scalar.text[scalar.start - 1 : scalar.start]
        return text.replace("'", '"') if opening == "'" else text

    @cached_property
    def _written(self) -> tuple[Scalar, int] | None:
        """The string that holds the text, and where in its value the text begins."""
        sought = self.text.strip()
        margin = self.text.index(sought)
        for scalar in self._holders():
            if scalar.value.strip() == sought or (
                jinja.has_tags(sought) and sought in scalar.value
            ):
                return scalar, scalar.value.index(sought) - margin
        # `debug` puts braces around its `var`.
        place = self.trace.sources.in_task(self.task, None, ("var",))
        if place and place.scalar and self.text == "{{" + place.scalar.value + "}}":
            return place.scalar, -2
        return None

    def _holders(self) -> Iterator[Scalar]:
        """The strings that may hold the text, the likeliest first. Ansible often keeps no place."""
        sources, origin = self.trace.sources, self.render.origin
        if whole := self.file or (origin and origin.line is None and origin.file):
            file = sources.file(whole)
            if not whole.endswith(".json"):
                yield Scalar.verbatim(file.path, file.text)
        elif (place := sources.of_text(origin)) and place.scalar:
            yield place.scalar
        for variable in self.task.variables:
            for path, value in variable.value.walk():
                if value.text == self.text:
                    use = Use(self.trace, self.task, None, variable.name, path, variable.host)
                    if use.place and use.place.scalar:
                        yield use.place.scalar
        if self.task.origin and not self.task.no_log:
            file = sources.file(self.task.origin.file)
            yield from scalars_in(file, sources.node_at(self.task.origin))
            # A block's keywords stand above its tasks.
            yield from scalars_in(file, file.root)


_STATEMENTS = ("truth", "iteration", "output")


def sites_of(trace: Trace, task: TaskRun, render: Render) -> list[WrittenTemplate]:
    """The render's own template, then those that it included."""
    texts: dict[str, str | None] = {render.text: None}
    for operation in operations_in(task, render):
        text = operation.template.text if operation.template else None
        if text and not _wraps(text, render):
            texts.setdefault(text, operation.file)
    return [WrittenTemplate(trace, task, render, text, file) for text, file in texts.items()]


def edited_sites(trace: Trace, edits: Sequence[Edit]) -> Iterator[WrittenTemplate]:
    """The templates that ran and hold one of the edits, each on a few of its hosts."""
    if _SitesByFile not in trace.derived:
        trace.derived[_SitesByFile] = _SitesByFile(trace)
    index: _SitesByFile = trace.derived[_SitesByFile]
    near = (site for file in dict.fromkeys(edit.file for edit in edits) for site in index.of(file))
    return (site for site in near if any(map(site.holds, edits)))


class _SitesByFile:
    """The templates that may be written in each file. Finding where one stands costs far more."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._renders: dict[str, list[tuple[TaskRun, Render]]] = defaultdict(list)
        self._sites: dict[str, list[WrittenTemplate]] = {}
        turns: Counter[object] = Counter()
        for task in (task for task in trace.tasks if not task.is_borrowed):
            for render in task.renders:
                turns[task.origin, render.text] += 1
                if turns[task.origin, render.text] <= _MOST_TURNS:
                    for file in _possible_files(task, render):
                        self._renders[file].append((task, render))

    def of(self, file: str) -> list[WrittenTemplate]:
        if file not in self._sites:
            renders = self._renders[file]
            self._sites[file] = [site for pair in renders for site in sites_of(self._trace, *pair)]
        return self._sites[file]


def _possible_files(task: TaskRun, render: Render) -> set[str]:
    if render.origin and render.origin.line:
        return {render.origin.file}
    layers = (layer for variable in task.variables for layer in variable.layers)
    origins = (render.origin, task.origin, *(layer.origin for layer in layers))
    included = (operation.file for operation in task.operations if operation.file)
    return {*(origin.file for origin in origins if origin), *included}


def clauses_of(template: jinja.Template | None) -> Iterator[nodes.Expr]:
    """The parts of a condition that `and` and `or` join, any of which may become its result."""
    pending = template.outputs[:1] if template else []
    while pending:
        node = pending.pop()
        if isinstance(node, nodes.And | nodes.Or):
            pending += node.left, node.right
        else:
            yield node


def _wraps(text: str, render: Render) -> bool:
    return not jinja.has_tags(render.text) and render.text in text


def scalars_in(file: SourceFile, root: yaml.Node | None) -> Iterator[Scalar]:
    for _, node in yaml.walk(root):
        if isinstance(node, yaml.ScalarNode) and not node.tag.startswith("!"):
            yield Scalar.of_node(file.path, file.text, node)


def operands_of(operation: Operation, node: nodes.Expr) -> list[nodes.Expr]:
    """The expression of each operand, or nothing if they cannot be matched up."""
    parts: list[nodes.Node]
    if operation.kind in _STATEMENTS:
        parts = [node]
    elif isinstance(node, nodes.Call):
        owner = [node.node.node] if isinstance(node.node, nodes.Getattr) else []
        parts = [*owner, *node.args, *node.kwargs]
    else:
        parts = list(node.iter_child_nodes())
    found = []
    for part in parts:
        # A keyword, a comparison's right side and a slice wrap their expressions.
        is_wrapper = isinstance(part, nodes.Helper | nodes.Slice)
        found += list(part.iter_child_nodes()) if is_wrapper else [part]
    expressions = [part for part in found if isinstance(part, nodes.Expr)]
    return expressions if len(expressions) >= len(operation.operands) else []


def member(step: Step) -> str:
    """How a template asks for a member. A dict's method would win over a key after a dot."""
    if isinstance(step, str) and step.isidentifier() and not hasattr(dict, step):
        return f".{step}"
    return f"[{step!r}]"


def _both(start: int, end: int, before: str, after: str) -> list[Splice]:
    changes = [Splice(start, start, before), Splice(end, end, after)]
    return [change for change in changes if change.replacement]

"""Rewrites for the deprecated features that have one right successor.

    ansible_os_family             ansible_facts['os_family']
    play_hosts                    ansible_play_batch
    when: "{{ port > 1024 }}"     when: "port > 1024"

A release names only the uses that it evaluated, so a file is rewritten wherever it has one.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from jinja2 import nodes

from harness.fixes.fix import Fix
from harness.source import jinja, playbook, yaml
from harness.source.edits import Edit, applied
from harness.source.file import SourceFile
from harness.source.scalars import Scalar, Splice

Feature = Literal["injected facts", "play_hosts", "braces"]

# Ansible gives a deprecation no code, so each is known by a part of its message.
_FEATURES: dict[str, Feature] = {
    "INJECT_FACTS_AS_VARS": "injected facts",
    "`play_hosts`": "play_hosts",
    "should not be surrounded by templating delimiters": "braces",
}


def feature_of(message: str) -> Feature | None:
    return next((feature for sign, feature in _FEATURES.items() if sign in message), None)


@dataclass(frozen=True)
class Rewrite:
    """Of one string in a YAML file, or of a whole template."""

    fix: Fix
    lines: range


def rewrites_in(
    file: SourceFile, features: Collection[Feature], facts: Collection[str], *, is_template: bool
) -> Iterator[Rewrite]:
    """`facts` are the names, such as `ansible_os_family`, that nothing but a module sets."""
    if is_template:
        strings = [(Scalar.verbatim(file.path, file.text), False)]
    else:
        strings = list(_strings(file))
    for scalar, is_condition in strings:
        is_code = is_condition or jinja.has_tags(scalar.value)
        template = jinja.parse(scalar.value) if is_code else None
        if template is None:
            continue
        # A doubled quote is hard to read.
        quote = '"' if scalar.style == "'" else "'"
        splices = list(_renamings(template, features, facts, quote))
        lines = range(file.line_at(scalar.start), file.line_at(scalar.end - 1) + 1)
        # An edit must leave each line its number.
        if is_condition and "braces" in features and len(lines) == 1:
            splices = _without_braces(template, splices)
        if splices:
            yield Rewrite(Fix(scalar.edits(splices), "replace what is deprecated"), lines)


def _strings(file: SourceFile) -> Iterator[tuple[Scalar, bool]]:
    """Each string that Ansible may render, with whether it is a bare expression."""
    bare: set[int] = set()
    seen: set[int] = set()
    is_task_list = isinstance(file.root, yaml.SequenceNode)
    for key, node in yaml.walk(file.root):
        if key and is_task_list and str(key.value) in playbook.BARE_EXPRESSIONS:
            bare.update(map(id, (node, *(item for _, item in yaml.entries(node)))))
        if key and is_task_list and str(key.value).endswith("debug"):
            bare.add(id(yaml.at(node, "var")))
        if isinstance(node, yaml.ScalarNode) and id(node) not in seen:
            seen.add(id(node))
            if node.value and not node.tag.startswith("!"):
                yield Scalar.of_node(file.path, file.text, node), id(node) in bare


def _renamings(
    template: jinja.Template, features: Collection[Feature], facts: Collection[str], quote: str
) -> Iterator[Splice]:
    every = list(jinja.walk(template.tree))
    own = {node.name for node in every if isinstance(node, nodes.Name) and node.ctx != "load"}
    for node in every:
        match jinja.path_of(node):
            case (str(name),) if name not in own:
                owner = ""
            case ("hostvars", _, str(name)):
                assert isinstance(node, nodes.Getattr | nodes.Getitem)
                owner = template.source(node.node)
            case _:
                continue
        assert isinstance(node, nodes.Expr)
        if name in facts and "injected facts" in features:
            key = f"[{quote}{name.removeprefix('ansible_')}{quote}]"
            start, end = template.span(node)
            mapping = f"[{quote}ansible_facts{quote}]" if owner else "ansible_facts"
            yield Splice(start + len(owner), end, mapping + key)
        elif name == "play_hosts" and "play_hosts" in features and not owner:
            yield Splice(*template.span(node), "ansible_play_batch")


def _without_braces(template: jinja.Template, renamings: list[Splice]) -> list[Splice]:
    """Only around what gives a bool. A text in braces is itself evaluated as a condition."""
    parts = jinja.segments(template.text.strip())
    if len(parts) != 1 or parts[0].kind != "output" or not _gives_a_bool(template.outputs[0]):
        return renamings
    renamed = applied(template.text, (Edit("", *splice) for splice in renamings))
    return [Splice(*jinja.trimmed(template.text), renamed.strip()[2:-2].strip("-+").strip())]


def _gives_a_bool(node: nodes.Node) -> bool:
    if isinstance(node, nodes.And | nodes.Or):
        return _gives_a_bool(node.left) and _gives_a_bool(node.right)
    if isinstance(node, nodes.Filter):
        return jinja.short_name(node) == "bool"
    return isinstance(node, nodes.Compare | nodes.Test | nodes.Not)

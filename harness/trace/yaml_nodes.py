"""YAML as nodes with positions. Nothing is constructed, so tags and alias bombs cost nothing."""

from collections.abc import Iterator

import yaml

from harness.trace.values import Step

Entry = tuple[yaml.Node | None, yaml.Node]

_MERGE = "tag:yaml.org,2002:merge"


def compose(text: str) -> yaml.Node | None:
    node: yaml.Node | None = yaml.compose(text, Loader=yaml.CSafeLoader)
    return node


def entries(node: yaml.Node) -> list[Entry]:
    """The node's own members, each with its key if it has one."""
    if isinstance(node, yaml.MappingNode):
        return list(node.value)
    return [(None, item) for item in node.value] if isinstance(node, yaml.SequenceNode) else []


def walk(root: yaml.Node | None) -> Iterator[Entry]:
    """Every entry in the order written. An alias is given again, but not entered again."""
    entered: set[int] = set()
    pending: list[Entry] = [(None, root)] if root else []
    while pending:
        key, node = pending.pop()
        yield key, node
        if id(node) not in entered:
            entered.add(id(node))
            pending += reversed(entries(node))


def child(node: yaml.Node, step: Step) -> Entry | None:
    """The entry that YAML would give for a key or index: the last duplicate, or a merged one."""
    if isinstance(node, yaml.SequenceNode):
        inside = isinstance(step, int) and -len(node.value) <= step < len(node.value)
        return (None, node.value[step]) if inside else None
    pending, entered = [node], set()
    while pending:
        mapping = pending.pop(0)
        if not isinstance(mapping, yaml.MappingNode) or id(mapping) in entered:
            continue
        entered.add(id(mapping))
        for key, value in reversed(mapping.value):
            if key.tag == _MERGE:
                pending[:0] = value.value if isinstance(value, yaml.SequenceNode) else [value]
            elif _is_key(key, step):
                return key, value
    return None


def _is_key(key: yaml.Node, step: Step) -> bool:
    if key.value == str(step):
        return True
    # `yes`, `0755` and `4.10` are keys under other names than their text.
    if isinstance(key, yaml.ScalarNode) and key.tag.endswith((":bool", ":int", ":float", ":null")):
        return str(yaml.constructor.SafeConstructor().construct_object(key)) == str(step)
    return False

"""Tells values that differ between any two runs or releases from those that a playbook decides."""

import functools
import re
from collections.abc import Iterable

from jinja2 import nodes

from harness.source import jinja
from harness.source.plugin_names import short_name
from harness.trace.events import Render
from harness.trace.lineage import Use, dependencies

# Variables that describe the release, the moment or the inventory's own file.
RUN_VARIABLES = frozenset(
    {"ansible_version", "ansible_playbook_python", "ansible_config_file", "omit", "role_uuid"}
    | {"inventory_file", "inventory_dir", "ansible_inventory_sources"}
    | {"template_run_date", "template_mtime", "ansible_failed_task", "ansible_failed_result"}
)

_SET_FILTERS = ("union", "intersect", "difference", "symmetric_difference", "unique")
_TEMPORARY_OR_TIME = re.compile(
    r"[^\s'\"=:]*/(?:ansible-(?:local|tmp|harness)[\w.-]*)[^\s'\"]*"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?"
    r"|(?<= at )0x[0-9a-f]{6,}"
    r"|__omit_place_holder__[0-9a-f]+"
)


@functools.lru_cache(maxsize=1024)
def steady_text(text: str) -> str:
    """The text without Ansible's temporary paths, timestamps and objects' addresses."""
    return _TEMPORARY_OR_TIME.sub("*", text)


@functools.lru_cache(maxsize=16_384)
def is_chancy(template: str) -> bool:
    """Whether a template draws on chance or the clock."""
    return any(_is_chancy(node) for node in jinja.nodes_in(template))


def _is_chancy(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Filter):
        name, given = jinja.short_name(node), len(node.args) + len(node.kwargs)
        if name in ("random", "shuffle", "random_mac"):
            return all(keyword.key != "seed" for keyword in node.kwargs)
        # A second argument is the salt, and one for `strftime` is the time.
        is_unsalted = name == "password_hash" and given < 2
        return name == "vault" or is_unsalted or (name == "strftime" and not given)
    match node:
        case nodes.Call(node=nodes.Name(name=name) | nodes.Getattr(attr=name), args=arguments):
            is_lookup = name in ("lookup", "query", "q")
            return name in ("now", "lipsum") or (is_lookup and _is_chancy_lookup(arguments))
    return False


def _is_chancy_lookup(arguments: list[nodes.Expr]) -> bool:
    plugin, term, *_ = (*map(_leading_text, arguments), "", "")
    plugin = short_name(plugin)
    if plugin == "pipe":
        return term.partition(" ")[0] in ("date", "mktemp", "uuidgen")
    return plugin == "password" or plugin.startswith("random_")


def _leading_text(expression: nodes.Expr) -> str:
    """The first constant in an expression such as `'date +' ~ format`."""
    constants = (node for node in jinja.walk(expression) if isinstance(node, nodes.Const))
    return next((str(constant.value) for constant in constants), "")


def is_unordered(template: str) -> bool:
    """Whether a template uses a filter whose order rests on Python's hashes."""
    filters = (node for node in jinja.nodes_in(template) if isinstance(node, nodes.Filter))
    return any(jinja.short_name(node) in _SET_FILTERS for node in filters)


def templates_behind(uses: Iterable[Use]) -> list[Render]:
    """Every template that had a part in these values, in this task or an earlier one."""
    found = []
    for use in dependencies(uses):
        if use.production:
            found.append(use.production.render)
        elif use.is_loop_item:
            found += (render for render in use.task.renders if render.purpose == "loop")
        elif use.stored:
            texts = {leaf.text for leaf in use.stored.leaves() if leaf.is_template}
            task = use.task
            found += (render for render in task.renders if render.text in texts)
    return found


def varies(use: Use) -> bool:
    """Whether the value rests on chance, the clock, or a variable that describes the run."""
    for each in dependencies([use]):
        lookup = each.task.loop_with if each.is_loop_item else None
        if lookup in ("random_choice", "password") or (
            not each.is_argument and RUN_VARIABLES.intersection((each.name, *each.path)) - {"omit"}
        ):
            return True
    return any(is_chancy(render.text) for render in templates_behind([use]))

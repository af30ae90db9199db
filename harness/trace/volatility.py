"""Tells values that differ between any two runs or releases from those that a playbook decides."""

import re
from collections.abc import Iterable

from harness.trace.events import Render
from harness.trace.lineage import Use, dependencies

# Variables that describe the release, the moment or the inventory's own file.
RUN_VARIABLES = frozenset(
    {"ansible_version", "ansible_playbook_python", "ansible_config_file", "omit", "role_uuid"}
    | {"inventory_file", "inventory_dir", "ansible_inventory_sources"}
    | {"template_run_date", "template_mtime", "ansible_failed_task", "ansible_failed_result"}
)

_CHANCE_OR_CLOCK = re.compile(
    r"\|\s*(?:\w+\.)*(?:random|shuffle|random_mac)\b(?!\s*\([^}]*\bseed\b)"
    r"|\|\s*(?:\w+\.)*(?:vault\b|strftime\b(?!\s*\()|password_hash\b(?!\s*\([^)]*,))"
    r"|\b(?:now|lipsum)\s*\("
    r"|\b(?:lookup|query|q)\s*\(\s*['\"](?:\w+\.)*"
    r"(?:password|random_\w+|pipe['\"]\s*,\s*['\"](?:date|mktemp|uuidgen))\b"
)
_SET_FILTER = re.compile(r"\|\s*(?:\w+\.)*(?:union|intersect|(?:symmetric_)?difference|unique)\b")
_TEMPORARY_OR_TIME = re.compile(
    r"[^\s'\"=:]*/(?:ansible-(?:local|tmp|harness)[\w.-]*)[^\s'\"]*"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?"
    r"|(?<= at )0x[0-9a-f]{6,}"
    r"|__omit_place_holder__[0-9a-f]+"
)


def steady_text(text: str) -> str:
    """The text without Ansible's temporary paths, timestamps and objects' addresses."""
    return _TEMPORARY_OR_TIME.sub("*", text)


def is_chancy(template: str) -> bool:
    """Whether a template draws on chance or the clock."""
    return bool(_CHANCE_OR_CLOCK.search(template))


def is_unordered(template: str) -> bool:
    """Whether a template uses a filter whose order rests on Python's hashes."""
    return bool(_SET_FILTER.search(template))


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

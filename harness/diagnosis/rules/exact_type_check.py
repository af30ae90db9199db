"""Ansible hands plugins subclasses of list, dict and str, which `type(x) is list` refuses."""

import ast
from collections.abc import Iterator

from harness.diagnosis.evidence import touched_by
from harness.diagnosis.finding import Finding, located, related
from harness.diagnosis.mismatch import Mismatch
from harness.diagnosis.operands import variable_name
from harness.diagnosis.remedies import AcceptSubclasses
from harness.diagnosis.steps import step, steps_to
from harness.source import python
from harness.trace.events import Crash, Origin
from harness.trace.failure import Failure
from harness.trace.lineage import Use

NAME = "exact-type-check"
ORDER = 70

_BUILT_IN = frozenset({"list", "dict", "str", "int", "float", "tuple", "set", "bytes"})
_MOST_MEMBERS = 200


def find_in_failure(failure: Failure) -> Iterator[Finding]:
    crash, attempt = failure.crash, failure.attempt
    if crash and crash.in_users_code:
        file = crash.origin.file
    elif attempt and attempt.plugin_file and attempt.is_users_plugin and not failure.broken:
        file = attempt.plugin_file
    else:
        return
    subclassed = [
        use.at(*path)
        for use in (*touched_by(failure), *failure.given)
        if use.value
        for path, value in list(use.value.walk())[:_MOST_MEMBERS]
        if value.kind in _BUILT_IN and value.cls != value.kind
    ]
    if crash and subclassed and crash.exception == "RepresenterError":
        yield _unrepresentable(failure, crash, subclassed[0])
        return
    for check in _checks(
        failure.trace.sources.file(file).text, crash.origin.line if crash else None
    ):
        kinds = {node.id for node in ast.walk(check) if isinstance(node, ast.Name)} & _BUILT_IN
        fitting = [use for use in subclassed if use.value and use.value.kind in kinds]
        # What the checked name held at the crash settles which value it was, if it is known.
        checked = crash.locals.get(python.type_checked(check) or "") if crash else None
        held = [
            use
            for use in fitting
            if checked
            and use.value
            and any(v.same_as(use.value) and v.cls != v.kind for _, v in checked.walk())
        ]
        if held or (fitting and checked is None):
            yield _finding(failure, file, check, (held or fitting)[0], is_seen=bool(held))
            return


def _checks(code: str, crash_line: int | None) -> list[ast.Compare]:
    """Comparisons of `type(x)` that could have run before the crash, the nearest first."""
    tree = python.parse(code)
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare) and python.type_checked(node)
    ]
    if crash_line is None:
        return found
    start = max((each.lineno for each in python.functions_at(code, crash_line)), default=0)
    return sorted(
        (node for node in found if start <= node.lineno <= crash_line),
        key=lambda node: -node.lineno,
    )


def _finding(
    failure: Failure, file: str, check: ast.Compare, use: Use, *, is_seen: bool
) -> Finding:
    value = use.value
    assert value is not None
    sources = failure.trace.sources
    place = sources.of_line(Origin(file, check.lineno, None))
    name = variable_name(use.root)
    return Finding(
        rule=NAME,
        severity="error" if is_seen else "warning",
        confidence="observed" if is_seen else "suspected",
        message=f"`{name}` reached the plugin as {value.cls}, a subclass of {value.kind}, which "
        f"an exact type check does not accept",
        fix="check it with `isinstance`",
        host=failure.task.host,
        task=failure.task.name,
        variable=name,
        expected_type=value.kind,
        actual_type=value.cls,
        label=f"the type is {value.cls}",
        remedies=(
            AcceptSubclasses(place, sources.file(file), check, python.type_checked(check) or ""),
        ),
        related=related(use.root.place, f"a sound {value.kind}"),
        steps=(*steps_to(use), step("plugin", use.label, value, "a subclass")),
        **located(place),
    )


def _unrepresentable(failure: Failure, crash: Crash, use: Use) -> Finding:
    """PyYAML's safe dumper goes by exact types too."""
    assert use.value is not None
    mismatch = Mismatch.of(
        use, use.value.kind, "PyYAML dumps only the exact built-in types", is_firm=True
    )
    return mismatch.finding(
        NAME,
        f"{mismatch.subject} reached the plugin as {use.value.cls}",
        actual_type=use.value.cls,
        label=f"cannot represent {use.value.cls}",
        fix="dump with `Dumper=AnsibleDumper`, from `ansible.parsing.yaml.dumper`",
        related=related(use.root.place, f"a sound {use.value.kind}"),
        **located(failure.trace.sources.of_line(crash.origin)),
    )

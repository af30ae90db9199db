"""Finds where two values differ, leaving out what no playbook would notice."""

from collections.abc import Iterator
from dataclasses import dataclass

from harness.trace.values import Step, Value, ValuePath
from harness.trace.volatility import RUN_VARIABLES, steady_text

# They reach a module as the same JSON.
_SAME_KIND = {"tuple": "list"}
# Ansible's wording and bookkeeping in a registered result.
_BOOKKEEPING = frozenset(
    {"msg", "invocation", "exception", "warnings", "deprecations", "diff", "src"}
    | {"start", "end", "delta", "skip_reason", "skipped_reason", "false_condition"}
)


@dataclass(frozen=True)
class Difference:
    """A side is None where it has nothing at the path."""

    path: ValuePath
    before: Value | None
    after: Value | None

    @property
    def is_of_type(self) -> bool:
        return bool(self.before and self.after and _kind(self.before) != _kind(self.after))

    @property
    def is_of_order(self) -> bool:
        return bool(self.before and self.after and _is_rearranged(self.before, self.after))


def differences(
    before: Value | None, after: Value | None, path: ValuePath = (), *, is_lazy: bool = False
) -> Iterator[Difference]:
    """The outermost parts that differ.

    `is_lazy` is for variables: from 2.19 their members stay templates until something reads them.
    """
    if before is None or after is None:
        if before is not after:
            yield Difference(path, before, after)
    elif _is_unknown(before, is_lazy) or _is_unknown(after, is_lazy):
        return
    elif _kind(before) != _kind(after):
        yield Difference(path, before, after)
    elif before.members is None or after.members is None:
        if not _same_scalar(before, after):
            yield Difference(path, before, after)
    elif before.kind in ("set", "frozenset"):
        if not before.same_as(after):
            yield Difference(path, before, after)
    elif before.kind != "dict" and (
        len(before.members) != len(after.members)
        or (_is_rearranged(before, after) and _moved(before, after))
    ):
        yield Difference(path, before, after)
    else:
        for step in _steps(before.members, after.members):
            yield from differences(before.at(step), after.at(step), (*path, step), is_lazy=is_lazy)


def _is_rearranged(before: Value, after: Value) -> bool:
    """Whether the two hold the same members, or as text the same characters."""
    if before.is_secret or after.is_secret:
        return False

    def parts(value: Value) -> list[str]:
        if value.members is None:
            return sorted(value.text or "")
        return sorted(leaf.text or "" for leaf in value.leaves())

    return parts(before) == parts(after)


def _moved(before: Value, after: Value) -> bool:
    def texts(value: Value) -> list[list[str]]:
        members = (value.members or {}).values()
        return [sorted(leaf.text or "" for leaf in member.leaves()) for member in members]

    return texts(before) != texts(after)


def _kind(value: Value) -> str:
    return _SAME_KIND.get(value.kind, value.kind)


def _is_unknown(value: Value, is_lazy: bool) -> bool:
    """A vault object, a generator, or something past the trace's limits."""
    is_opaque = value.text is None and value.members is None and value.kind != "undefined"
    return is_opaque or (is_lazy and value.is_template)


def _same_scalar(before: Value, after: Value) -> bool:
    if before.is_secret or after.is_secret:
        return bool(before.to_python() == after.to_python())
    texts = (before.text or "", after.text or "")
    return texts[0] == texts[1] or steady_text(texts[0]) == steady_text(texts[1])


def _steps(before: dict[Step, Value], after: dict[Step, Value]) -> list[Step]:
    steps = [step for step in {**before, **after} if step not in RUN_VARIABLES]
    is_result = "changed" in before and "changed" in after
    if is_result and not {"failed", "skipped", "results"}.isdisjoint(steps):
        return [
            step for step in steps if step in before.keys() & after and step not in _BOOKKEEPING
        ]
    if "inventory_hostname" in before and "inventory_hostname" in after:
        # All of a host's variables, among which each release has some of its own.
        return [
            step
            for step in steps
            if step in before.keys() & after or not str(step).startswith("ansible_")
        ]
    return steps

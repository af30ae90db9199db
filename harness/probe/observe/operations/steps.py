"""One run of an operation, and the values that pass between operations."""

from __future__ import annotations

from types import FrameType
from typing import Any, NamedTuple

from ...record import TaskRecord
from ...shapes import CONTAINERS, Tether, address_of, has_finalizer, traits_of
from .. import renders
from ..precedence import Scope
from .sites import Site
from .tethers import namesake, tether_of

_DATA = CONTAINERS | {
    *("str", "bytes", "int", "float", "bool", "NoneType", "range"),
    *("date", "datetime", "time", "undefined", "vault"),
}

# By the id of a class, which `shapes` keeps alive.
_classes: dict[int, tuple[Any, str, Opaque | None]] = {}


class Reference(NamedTuple):
    """A path into the variables, the task's arguments or a module's result.

    The first step is the variable's or argument's name. With no step, it is all of them.
    """

    root: str
    path: tuple[str | int, ...] = ()
    # Another host's variables, reached through `hostvars`.
    scope: Scope | None = None
    # For a module's result, the index of the call.
    call: int | None = None
    # The code put the value there itself, so the path says no more than whether it is a secret.
    is_own: bool = False

    def at(self, step: str | int) -> Reference:
        root, path, scope, call, is_own = self
        return tuple.__new__(Reference, (root, (*path, step), scope, call, is_own))


class Opaque(NamedTuple):
    """Stands for an object that must not be kept alive, such as a file that closes when dropped."""

    kind: str
    cls: str


class Held:
    """A value, with the path that it was read from and the operation that gave it, if known."""

    __slots__ = ("cls", "kind", "reference", "step", "tether")

    def __init__(
        self,
        value: Any,
        reference: Reference | None = None,
        step: Step | None = None,
        is_member: bool = False,
    ) -> None:
        self.cls, self.kind, stand_in = _classes.get(address_of(type(value))) or _classify(value)
        if self.kind in CONTAINERS:
            self.tether = tether_of(value, is_member)
        else:
            self.tether = Tether(stand_in or value, address_of(value))
        self.reference = reference
        self.step = step

    @property
    def value(self) -> Any:
        return self.tether.value

    @property
    def identity(self) -> int | None:
        return self.tether.identity

    @property
    def is_traced(self) -> bool:
        return self.reference is not None or self.step is not None


class Step:
    """One run of the operation at a site."""

    __slots__ = (
        *("site", "is_in_template", "is_traced", "frame", "function", "render", "attempt"),
        *("labels", "operands", "result", "read", "is_missing", "raised", "index"),
    )

    def __init__(self, site: Site, frame: FrameType, task: TaskRecord) -> None:
        self.site = site
        # All of a template's operations are traced, and a plugin's from its first traced operand.
        self.is_in_template = self.is_traced = site.node is not None
        # Only its id, since a frame would keep its locals alive.
        self.frame = address_of(frame)
        self.function = frame.f_code.co_name
        self.render = renders.stack[-1] if renders.stack else None
        self.attempt = len(task.attempts) - 1
        self.labels: list[str] = []
        self.operands: list[Held] = []
        # The value and its path. A `Held` would lead back here, and wait for a collection.
        self.result: tuple[Tether, Reference | None] | None = None
        # What the operation asked its owner for, and whether the owner lacked it.
        self.read: Reference | None = None
        self.is_missing = False
        self.raised: dict[str, str] | None = None
        # Its place in the task's operations, once it is written there.
        self.index: int | None = None


def _classify(value: Any) -> tuple[Any, str, Opaque | None]:
    """A class for it that is safe to hash and compare, its kind, and what to hold in its place."""
    kind, name, _, cls = traits_of(value)
    is_held = kind in _DATA and not has_finalizer(cls)
    stand_in = None if is_held else Opaque(kind, name)
    if type(cls) is not type:
        cls = namesake(name, next(base for base in (dict, list, object) if issubclass(cls, base)))
    _classes[address_of(type(value))] = cls, kind, stand_in
    return cls, kind, stand_in

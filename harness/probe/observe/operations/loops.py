"""Finds a loop's variable among the members of the container that the loop draws on."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from ...shapes import children, traits_of, unwrap
from ..reads import step_of
from .keys import Keys
from .steps import Held, Step

_MOST_HOPS = 6
_MOST_MISSES = 16


class Loop:
    def __init__(self, step: Step, keys: Keys) -> None:
        self._step = step
        container = step.operands[0]
        self._is_traced = container.is_traced
        # Through `.items()`, `sorted` or a filter, the members are still those of the container.
        for _ in range(_MOST_HOPS):
            if container.reference or not container.step:
                break
            traced = (each for each in container.step.operands if each.is_traced)
            container = next(traced, container)
        self._sources = keys.sources_of(container)
        self._position = 0
        self._keys: dict[Held, list[Any]] = {}
        self._misses = 0

    def member(self, value: Any) -> Held | None:
        if not self._is_traced:
            return None
        if self._misses < _MOST_MISSES:
            for source in self._sources:
                held = self._search(source, value)
                if held:
                    return held
            self._misses += 1
        return Held(value, None, self._step)

    def _search(self, source: Held, value: Any) -> Held | None:
        # Members are read anew, since a lazy container fills them in as the loop goes.
        for first in (self._position, 0):
            for position, key, member in self._members_from(first, source):
                if unwrap(member) is value:
                    self._position = position
                    path = source.reference and source.reference.at(step_of(key))
                    return Held(value, path, self._step, is_member=bool(path and not path.is_own))
                if key is value and source.kind == "dict":
                    self._position = position
                    return Held(value, None, self._step)
        return None

    def _members_from(self, first: int, source: Held) -> Iterator[tuple[int, Any, Any]]:
        """Without passing the earlier ones, which would cost a long loop its length squared."""
        container = source.value
        if source.kind == "dict":
            stored = container._vars if source.cls.__name__ == "HostVarsVars" else container
            if first == 0 or source not in self._keys:
                # Any other key might run its own code to be hashed.
                keys = (key for key, _ in children(stored))
                self._keys[source] = [key for key in keys if traits_of(key).is_plain]
            known = self._keys[source]
            for position in range(first, len(known)):
                yield position, known[position], dict.get(stored, known[position], self)
        elif source.kind in ("list", "tuple"):
            builtin: Any = list if source.kind == "list" else tuple
            for position in range(first, builtin.__len__(container)):
                yield position, position, builtin.__getitem__(container, position)
        else:
            for position, member in itertools.islice(children(container), first, None):
                yield position, position, member

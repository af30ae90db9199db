"""Visits a task once for each distinct set of values that it reads, in all the runs of a command.

A visit is remembered with the fingerprints of its sources, and with its consequences: the facts
that it stored and the files that it included. When the same task later finds the same in those
sources, on any host, in any playbook or with any edits, only the consequences are repeated. The
trace then names the first visit, and `runner/visits.py` puts that visit's event in its place.

A large playbook comes by the same tasks with ever other values, and so does each playbook after it.
There a task is evaluated once for each host, and later **borrows** that visit whatever it would
read. A task that works out the name of a file to load never borrows, since it may find a new one.
"""

from __future__ import annotations

import contextlib
import io
import os
import pickle
from collections.abc import Iterator
from typing import Any, NamedTuple, Tuple

from .. import collections, settings
from ..accelerate import renders, templates
from ..accelerate.fingerprints import Sources, digest_of
from ..accelerate.readings import Reading, Source
from ..observe.origins import real_path
from . import shortcuts

# The name of a method of `Consequences`, and its arguments.
Consequence = Tuple[str, Tuple[Any, ...]]


class Occasion(NamedTuple):
    """A task that is about to be visited, in digests."""

    written: str
    # With what it inherits, its own folders, and what must hold for a run to get there.
    reached: str
    conditions: list[str]
    # Visits with the same turn may stand for each other. Empty for a task that never borrows.
    turn: str


class Remembered(NamedTuple):
    identity: str
    reached: str
    conditions: list[str]
    fingerprints: list[tuple[Source, str]]
    rendered: list[str]
    # Pickled, so that each repeat gets values of its own.
    consequences: bytes


# By identity. Each is pickled until it is needed.
_visits: dict[str, Any] = {}
# The identities of each task's visits, by how it is written.
_of_task: dict[str, list[str]] = {}
# The identity of the visit to borrow, by turn. None in a run that does not borrow.
_on_offer: dict[str, str] | None = None
_conditions_seen: set[str] = set()


def load() -> None:
    """Take in what the earlier runs of the command have remembered and compiled."""
    global _on_offer
    turns, stale = {}, set(settings.stale_visits)
    for identity, written, turn, visit in _records("earlier-visits"):
        if identity not in stale:
            turns[identity] = turn
            _keep(identity, written, visit)
    for kept in _records("earlier-code"):
        templates.take_over(kept)
    if settings.lent_visits is not None:
        lent = [identity for identity in settings.lent_visits if turns.get(identity)]
        _on_offer = {turns[identity]: identity for identity in reversed(lent)}


def pass_on_code() -> None:
    """Call it once, as the run ends."""
    _add_record("new-code", templates.to_pass_on())


def _records(name: str) -> Iterator[Any]:
    with contextlib.suppress(FileNotFoundError, EOFError), open(_file(name), "rb") as source:
        while True:
            yield pickle.load(source)


def _add_record(name: str, record: object) -> None:
    with open(_file(name), "ab") as file:
        pickle.dump(record, file)


def _keep(identity: str, written: str, visit: Any) -> None:
    if identity not in _visits:
        _visits[identity] = visit
        _of_task.setdefault(written, []).append(identity)


def _visit(identity: str) -> Remembered:
    if isinstance(_visits[identity], bytes):
        _visits[identity] = Remembered(*pickle.loads(_visits[identity]))
    visit: Remembered = _visits[identity]
    return visit


def to_borrow(occasion: Occasion) -> Remembered | None:
    """None also for a task under a condition that is yet to be evaluated."""
    unseen = set(occasion.conditions) - _conditions_seen
    _conditions_seen.update(unseen)
    if not _on_offer or occasion.turn not in _on_offer:
        return None
    visit = _visit(_on_offer[occasion.turn])
    return visit if unseen.issubset(visit.conditions) else None


def to_repeat(occasion: Occasion, sources: Sources) -> Remembered | None:
    for visit in map(_visit, reversed(_of_task.get(occasion.written, ()))):
        if visit.reached == occasion.reached and _finds_the_same(visit, sources):
            _offer(occasion, visit)
            return visit
    return None


def _finds_the_same(visit: Remembered, sources: Sources) -> bool:
    return all(sources.fingerprint(source) == was for source, was in visit.fingerprints)


def _offer(occasion: Occasion, visit: Remembered) -> None:
    if _on_offer is not None and occasion.turn:
        _on_offer.setdefault(occasion.turn, visit.identity)


def remember(
    occasion: Occasion, sources: Sources, reading: Reading, consequences: list[Consequence]
) -> str | None:
    """Returns the visit's identity, unless it cannot be repeated."""
    if reading.may_have_changed_values:
        renders.forget()
        shortcuts.forget()
    if not settings.accelerate or (reading.is_open_ended and _on_offer is None):
        return None
    try:
        pickled = _pickled(consequences)
    except Exception:
        return None
    lasting = {_by_real_path(source) for source in reading.sources if not _is_temporary(source)}
    found = [(source, sources.fingerprint(source)) for source in sorted(lasting)]
    if reading.is_open_ended:
        # Nothing has this fingerprint, so the visit can be borrowed, but not repeated.
        found = [(("system", "", ""), os.urandom(8).hex())]
    rendered = sorted(map(real_path, reading.rendered))
    identity = digest_of((occasion.written, occasion.reached, found))
    visit = Remembered(identity, occasion.reached, occasion.conditions, found, rendered, pickled)
    _keep(identity, occasion.written, visit)
    _offer(occasion, visit)
    _add_record(
        "new-visits", (identity, occasion.written, occasion.turn, pickle.dumps(tuple(visit)))
    )
    return identity


def consequences_of(visit: Remembered) -> list[Consequence]:
    consequences: list[Consequence] = _Unpickler(io.BytesIO(visit.consequences)).load()
    return consequences


def _pickled(consequences: list[Consequence]) -> bytes:
    file = io.BytesIO()
    (_Pickler if collections.links else pickle.Pickler)(file).dump(consequences)
    return file.getvalue()


class _Pickler(pickle.Pickler):
    """A link to a collection's checkout is gone with the run, so texts name its folder."""

    def persistent_id(self, part: Any) -> str | None:
        for link, folder in collections.links.items() if type(part) is str else ():
            if link in part:
                return str(part.replace(link, folder))
        return None


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, text: str) -> str:
        return text


def _by_real_path(source: Source) -> Source:
    kind, name, host = source
    return (kind, real_path(name), host) if kind == "file" else source


def _is_temporary(source: Source) -> bool:
    kind, name, _ = source
    return kind == "file" and real_path(name).startswith(settings.server_home + os.sep)


def _file(name: str) -> str:
    return os.path.join(settings.scratch, name)

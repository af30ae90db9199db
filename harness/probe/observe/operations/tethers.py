"""Remembers the containers that a plugin handled, without making what they hold live longer.

A plugin may keep open files in a list, and count on their closing when the list is dropped. Python
has no weak reference to a list or dict. So the recorder refers to each container through one
tether, and before each operation it lets go of those that only their tether still holds. The tether
then keeps a copy to describe, with the data and without the other objects.
"""

from __future__ import annotations

import functools
import itertools
import operator
import sys
from collections.abc import Iterable, Iterator
from typing import Any, Callable

from ...shapes import Tether, address_of, children, is_plain_data, parts_of, traits_of, unwrap

_MOST_WATCHED = 32
_MOST_TETHERS = 50_000
_MOST_PARTS_JUDGED = 2000
_CONTAINERS = (dict, list, tuple, set, frozenset)
_SCALARS = frozenset(map(address_of, (str, int, float, bool, type(None))))
_value_of = operator.attrgetter("value")


def _reference_counts(tethers: Iterable[Tether]) -> Iterator[int]:
    return map(sys.getrefcount, map(_value_of, tethers))


(_ONLY_THE_TETHER,) = _reference_counts([Tether([], None)])

_by_identity: dict[int, Tether] = {}
# The containers that may yet be dropped with an object in them, the last one handled at the end.
_watched: dict[Tether, None] = {}
_members: set[Tether] = set()
# Templates handle only data, so nothing is watched until a plugin's code has run.
is_watching = False


def forget() -> None:
    global is_watching
    is_watching = False
    _by_identity.clear()
    _watched.clear()
    _members.clear()


def tether_of(container: Any, is_member: bool = False) -> Tether:
    """A member of a variable lives as long as that does, and is watched once that is dropped."""
    identity = address_of(container)
    tether = _by_identity.get(identity)
    if tether is None:
        if len(_by_identity) >= _MOST_TETHERS:
            _by_identity.clear()
            _members.clear()
            _by_identity.update((address_of(kept.value), kept) for kept in _watched)
        tether = _by_identity[identity] = Tether(container, identity)
    if is_member:
        _members.add(tether)
    elif is_watching and _may_hold_objects(container):
        _members.discard(tether)
        _watched.pop(tether, None)
        _watched[tether] = None
    return tether


def _may_hold_objects(container: Any) -> bool:
    if type(container) is tuple:
        return not _is_flat(container)
    return issubclass(type(container), _CONTAINERS)


def _is_flat(members: Iterable[Any]) -> bool:
    # By id, since a class may have its own way to be hashed.
    return _SCALARS.issuperset(map(address_of, map(type, members)))


def release_dropped() -> None:
    """Let go of each container that the plugin has dropped, and then of those inside it."""
    while _ONLY_THE_TETHER in _reference_counts(_watched):
        tethers = list(_watched)
        for tether, count in zip(tethers, list(_reference_counts(tethers))):
            if count == _ONLY_THE_TETHER:
                _release(tether, _watched_member)
    while len(_watched) > _MOST_WATCHED:
        _stop_watching(next(iter(_watched)))


def _stop_watching(tether: Tether) -> None:
    """Data may be held for good. It is watched again when the plugin next handles it."""
    if _is_data(tether.value):
        del _watched[tether]
    else:
        _release(tether, _unwatched_member)


def _is_data(container: Any) -> bool:
    judged = itertools.islice(parts_of(container), _MOST_PARTS_JUDGED)
    return all(traits_of(part).is_plain for part in judged)


def _watched_member(member: Any) -> Tether:
    known = _by_identity.get(address_of(member))
    return known if known and known not in _members else tether_of(member)


def _unwatched_member(member: Any) -> Any:
    """To watch it would make no room, and would never end where two refer to each other."""
    known = _by_identity.get(address_of(member))
    if known in _watched:
        return known
    return tether_of(member, is_member=True) if _is_data(member) else object()


def _release(tether: Tether, keep: Callable[[Any], Any]) -> None:
    """`keep` gives what stands for a container inside this one."""
    # What an object does as it is dropped may be watched code, which comes here again.
    if tether not in _watched:
        return
    del _watched[tether]
    container = tether.value
    if type(container) is list and _is_flat(container):
        return
    _by_identity.pop(address_of(container), None)
    tether.value, tether.identity = _remains_of(container, keep), None


def _remains_of(container: Any, keep: Callable[[Any], Any]) -> Any:
    base = next(base for base in _CONTAINERS if issubclass(type(container), base))
    cls = base if type(container) is base else namesake(traits_of(container).name, base)
    if base is dict:
        return cls({_as_key(key): _as_member(member, keep) for key, member in children(container)})
    if base in (list, tuple):
        return cls([_as_member(member, keep) for _, member in children(container)])
    return cls([_as_key(member) for _, member in children(container)])


def _as_member(member: Any, keep: Callable[[Any], Any]) -> Any:
    if type(member) is str:
        return member
    member = unwrap(member)
    if issubclass(type(member), _CONTAINERS):
        return keep(member)
    traits = traits_of(member)
    return member if traits.is_plain else namesake(traits.name, object)()


def _as_key(key: Any) -> Any:
    if type(key) is str or is_plain_data(key):
        return key
    return namesake(traits_of(key).name, object)()


@functools.lru_cache(maxsize=None)
def namesake(name: str, base: type) -> Any:
    """A class that is described as the one of that name is, and has none of its code."""
    return type(name, (base,), {})

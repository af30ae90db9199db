"""Tells a slip of the pen, or a half-done renaming, from another name."""

import difflib
import re
from collections.abc import Iterable

_LIKENESS = 0.75


def nearest(name: str, names: Iterable[str], cutoff: float) -> str | None:
    close = difflib.get_close_matches(name, set(names) - {name}, cutoff=cutoff)
    return next((near for near in close if is_slip(name, near)), next(iter(close), None))


def is_slip(one: str, other: str) -> bool:
    """One letter is added, lost, changed or swapped. `eth0` and `eth1` are two names."""
    first, second = (name.lower().replace("-", "_") for name in (one, other))
    while first and second and first[0] == second[0]:
        first, second = first[1:], second[1:]
    while first and second and first[-1] == second[-1]:
        first, second = first[:-1], second[:-1]
    if any(map(str.isdigit, first + second)):
        return False
    return max(len(first), len(second)) <= 1 or (len(first) == 2 and first == second[::-1])


def is_typo(one: str, other: str) -> bool:
    """A slip that is no name of its own, as `hosts` is beside `host`, or `File` beside `file`."""
    ours, theirs = ([word.rstrip("s") for word in _words_of(name)] for name in (one, other))
    return ours != theirs and is_slip(one, other)


def alike(name: str, names: Iterable[str]) -> list[str]:
    """Those that a slip or a renaming makes of the name, the nearest first."""
    words = _words_of(name)
    # Whatever is alike has nearly all of its words, and that is quickly seen.
    near = re.compile("|".join(map(re.escape, words)), re.IGNORECASE)
    least = len(words) - 2 if len(words) > 3 else len(words) - 1
    others = (
        one for one in dict.fromkeys(names) if one != name and len(near.findall(one)) >= least
    )
    found = [other for other in others if is_slip(name, other) or _is_reworded(name, other)]
    return sorted(found, key=lambda other: (not is_slip(name, other), -_ratio(name, other)))


def _is_reworded(one: str, other: str) -> bool:
    """Names with a long prefix are all alike, so only the words in which they differ count."""
    ours, theirs = _words_of(one), _words_of(other)
    left = [word for word in ours if word not in theirs]
    right = [word for word in theirs if word not in ours]
    if len(left) + len(right) > 3 or (left and right and _is_numbered_apart(left, right)):
        return False
    if not left or not right:
        is_close = len(ours) > 1 < len(theirs) or _ratio(one, other) >= _LIKENESS
        is_prefixed = ours == theirs[1:] or theirs == ours[1:]
        return len(left) + len(right) <= 1 and (is_close or is_prefixed)
    if len(ours) > 2 and ours[1:] == theirs[1:]:
        # Copied from another role.
        return True
    first, second = "".join(left), "".join(right)
    is_shortened = first.startswith(second) or second.startswith(first)
    return (is_shortened or _ratio(first, second) >= 0.6) and _ratio(one, other) >= _LIKENESS


def _is_numbered_apart(left: list[str], right: list[str]) -> bool:
    return re.sub(r"\d", "", "".join(left)) == re.sub(r"\d", "", "".join(right)) and (
        "".join(left) != "".join(right)
    )


def _words_of(name: str) -> list[str]:
    return name.lower().strip("_").split("_")


def _ratio(one: str, other: str) -> float:
    return difflib.SequenceMatcher(None, one, other).ratio()

"""Version ranges such as `2.9`, `2.8.1`, `2.8..2.18` and `2.19..`. Pure and offline."""

import re
from dataclasses import dataclass

from packaging.version import InvalidVersion, Version

from harness.errors import InputError

Minor = tuple[int, int]

# The optional `v` is how Ansible tags releases, and how tox.ini names them.
_BOUND = re.compile(r"v?[0-9]{1,4}\.[0-9]{1,4}(\.[0-9]{1,4})?")


@dataclass(frozen=True)
class Range:
    """Both ends are included, and an end covers every version that starts with it.

    So `(2, 9)` covers all patches of 2.9, and `()` leaves that end open.
    """

    low: tuple[int, ...]
    high: tuple[int, ...]

    def __contains__(self, version: Version) -> bool:
        numbers = (version.major, version.minor, version.micro)
        return self.low <= numbers and numbers[: len(self.high)] <= self.high


def in_range(version: str, range_spec: str) -> bool:
    """Whether a version lies in any of the comma-separated ranges.

    A pre-release counts as the release that it leads to.
    """
    parsed = parse_version(version)
    return any(parsed in span for span in parse_ranges(range_spec))


def parse_ranges(text: str) -> list[Range]:
    return [parse_range(part.strip()) for part in text.split(",")]


def parse_range(text: str) -> Range:
    low, dots, high = text.partition("..")
    if not dots:
        high = low
    elif high == "latest":
        high = ""
    if text in ("", "..") or not all(_BOUND.fullmatch(end) for end in (low, high) if end):
        raise InputError(f"{text!r} is not a release or a range like 2.8.1, 2.18 or 2.16..2.22")
    span = Range(_numbers(low), _numbers(high))
    if span.low[: len(span.high)] > span.high:
        raise InputError(f"the range {text} runs backwards: write {high}..{low}")
    return span


def parse_version(text: str) -> Version:
    try:
        return Version(text)
    except InvalidVersion:
        raise InputError(f"{text!r} is not an Ansible version") from None


def minor_of(version: Version) -> Minor:
    return version.major, version.minor


def _numbers(bound: str) -> tuple[int, ...]:
    return tuple(map(int, bound.removeprefix("v").split("."))) if bound else ()

"""Ctrl-C in the middle of a search."""

from typing import Generic, TypeVar

T = TypeVar("T")


class Stopped(KeyboardInterrupt, Generic[T]):
    """`result` is what the search had found by then."""

    def __init__(self, result: T) -> None:
        self.result = result

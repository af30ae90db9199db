"""Hands out cells so that each thread stays on one server for as long as it can."""

import threading
from collections import Counter, deque
from collections.abc import Hashable, Iterator, Sequence

from harness.runner.result import Cell


class Schedule:
    def __init__(self, cells: Sequence[Cell]) -> None:
        self.cancelled = False
        self._lock = threading.Lock()
        self._waiting: dict[Hashable, deque[int]] = {}
        for index, cell in enumerate(cells):
            self._waiting.setdefault(_server_key(cell), deque()).append(index)
        self._sizes = {key: len(indexes) for key, indexes in self._waiting.items()}
        self._threads: Counter[Hashable] = Counter()

    def cancel(self) -> None:
        self.cancelled = True

    def turns(self) -> Iterator[tuple[int, bool]]:
        """For one thread: each cell's index, and whether other cells share its configuration."""
        key: Hashable = None
        while not self.cancelled:
            with self._lock:
                if not self._waiting:
                    return
                if key not in self._waiting:
                    # Start on a configuration that nobody has; failing that, help the busiest.
                    key = min(self._waiting, key=self._crowding)
                    self._threads[key] += 1
                index = self._waiting[key].popleft()
                if not self._waiting[key]:
                    del self._waiting[key]
            yield index, self._sizes[key] > 1

    def _crowding(self, key: Hashable) -> float:
        return self._threads[key] / len(self._waiting[key])


def _server_key(cell: Cell) -> Hashable:
    case = cell.case
    return cell.target, case.cwd, case.jinja2_native, case.modules == "run", tuple(case.env.items())

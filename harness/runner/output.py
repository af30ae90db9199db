"""Keeps the start and the end of what a run prints, however much that is."""

import contextlib
import os

KEPT_AT_EACH_END = 4 << 20
_CHUNK = 1 << 16
_CHUNKS_PER_DRAIN = 64


class BoundedOutput:
    def __init__(self) -> None:
        self._head = bytearray()
        self._tail = bytearray()
        self._dropped = 0

    def drain(self, pipe: int) -> int:
        """Take what waits in a non-blocking pipe, even one that never empties, and say how much."""
        taken = 0
        with contextlib.suppress(BlockingIOError):
            for _ in range(_CHUNKS_PER_DRAIN):
                data = os.read(pipe, _CHUNK)
                self.add(data)
                taken += len(data)
        return taken

    def add(self, data: bytes) -> None:
        room = KEPT_AT_EACH_END - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        excess = max(0, len(self._tail) - KEPT_AT_EACH_END)
        del self._tail[:excess]
        self._dropped += excess

    def text(self) -> str:
        if not self._dropped:
            return (self._head + self._tail).decode(errors="replace")
        # Whole lines only: half a secret could not be recognised and masked.
        head, tail = self._head.rpartition(b"\n")[0], self._tail.partition(b"\n")[2]
        dropped = self._dropped + 2 * KEPT_AT_EACH_END - len(head) - len(tail)
        gap = f"\n[ansible-harness left out {dropped:,} bytes of output here]\n"
        return head.decode(errors="replace") + gap + tail.decode(errors="replace")

"""Applies a module's argument spec without running its body."""

from __future__ import annotations

from typing import Any


def check(call: Any) -> None:
    pass

"""Hooks that stand between action plugins and the hosts, unless modules are to run for real."""

from . import (
    calls,
    fact_cache,
    isolation,
    keep_going,
    left_out,
    persistent,
    removed_include,
    stand_ins,
    unknown_options,
    unloadable,
)

__all__ = ["calls", "install"]


def install() -> None:
    isolation.install()
    persistent.install()
    calls.install()
    fact_cache.install()
    keep_going.install()
    left_out.install()
    stand_ins.install()
    removed_include.install()
    unloadable.install()
    unknown_options.install()

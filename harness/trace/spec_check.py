"""What a module's argument spec made of one call's arguments."""

from msgspec import Struct

from harness.trace.values import Value


class SpecCheck(Struct, gc=False):
    params: Value | None = None

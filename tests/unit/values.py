"""Traced values for tests that need no run."""

import json

from harness.probe.shapes import shape
from harness.trace.values import Value


def value_of(plain):
    """The value after its trip from the probe to the harness."""
    return Value.from_shape(json.loads(json.dumps(shape(plain))))

"""What the two rewriters and the recorder agree on."""

from __future__ import annotations

from typing import NamedTuple

# Rewritten code finds the recorder's functions among the built-in names, so it gains no global.
START = "__harness_start__"
OPERAND = "__harness_operand__"
FINISH = "__harness_finish__"
MEET = "__harness_meet__"
LEAVE = "__harness_leave__"
CAUGHT = "__harness_caught__"

# An operand's label is the name that it is written as, or this, or empty. `key=` may precede it.
# In Python a literal's position follows, so that a loop finds it again as it finds a name.
LITERAL = "<literal>"


class Site(NamedTuple):
    """One operation as it is written. Compiled code holds it as a plain, constant tuple."""

    # Tells the sites of one file or template apart.
    serial: int
    kind: str
    name: str
    # Empty for a template that was not loaded from a file.
    file: str
    line: int
    # The variables that are assigned the result, or its members.
    targets: tuple[str, ...] = ()
    # In Python: how many operands there are before anything can raise.
    least_operands: int = 0
    # In a template: the expression's number, and the key of the text that was compiled.
    node: int | None = None
    text: int | None = None

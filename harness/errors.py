"""The errors that reach a user as one message, and the exit statuses."""

from enum import IntEnum


class ExitStatus(IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    BROKEN = 3
    INTERRUPTED = 130


class HarnessError(Exception):
    """The harness or an environment broke. The message is complete without a traceback."""

    status = ExitStatus.BROKEN


class InputError(HarnessError):
    """The user's arguments or files cannot be used. Names the file and line where there is one."""

    status = ExitStatus.BAD_INPUT

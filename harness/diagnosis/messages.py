"""Reads Ansible's and Python's error messages."""

import re

# Older releases follow the cause with advice and a quotation of the file.
_ADVICE = re.compile(r"\s*The (?:error appears to|offending line).*", re.DOTALL)


def cause_in(message: str) -> str:
    """The message on one line, without Ansible's standing advice."""
    return " ".join(_ADVICE.sub("", message).split())

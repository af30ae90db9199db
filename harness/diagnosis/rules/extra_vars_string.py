"""Whatever follows `-e key=` is a str. Only JSON or a file gives other types."""

import json
import shlex

from harness.diagnosis.clue import Clue
from harness.diagnosis.finding import Finding
from harness.diagnosis.literals import apparent_value

NAME = "extra-vars-string"


def explain(clue: Clue) -> Finding | None:
    root = clue.root
    if (
        root.layer is None
        or root.layer.source != "extra vars key=value"
        or clue.value.kind != "str"
    ):
        return None
    apparent = None if clue.value.is_secret else apparent_value(clue.value.text)
    fits = apparent is not None and clue.would_fit(apparent[0])
    if not fits and not clue.is_firm:
        return None
    document = json.dumps({root.name: apparent[1]}, default=str) if apparent and fits else None
    # Command lines carry secrets, so a list or dict is not quoted back.
    is_shown = document and apparent and apparent[0] not in ("list", "dict")
    example = document if is_shown and document else f'{{"{root.name}": ...}}'
    return clue.finding(
        NAME,
        f"{clue.subject} is a str, as everything given with `-e key=value` is",
        expected_type=apparent[0] if apparent and fits else clue.expected,
        fix=f"give it as JSON: -e {shlex.quote(example)}",
        extra_vars_fix=document,
    )

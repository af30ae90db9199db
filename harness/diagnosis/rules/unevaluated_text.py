"""Text built to look like a list or dict stays text: from 2.19 always, before if padded."""

import re

from harness.diagnosis.clue import Clue
from harness.diagnosis.edits import filtering_output, in_words, replacing
from harness.diagnosis.finding import Edit, Finding
from harness.diagnosis.literals import apparent_value, article
from harness.trace.renders import is_one_expression
from harness.trace.sources import Place

NAME = "unevaluated-text"

_PADDED = re.compile(r"""(["'])\s*(\{\{(?:(?!\{\{).)*\}\})\s*\1""")
_JOINED = re.compile(r"\s*\}\}\s*\+\s*\{\{\s*")


def explain(clue: Clue) -> Finding | None:
    made = clue.production
    if made is None or clue.value.kind != "str":
        return None
    apparent = apparent_value(clue.value.text)
    is_sum = bool(_JOINED.search(made.render.text)) and clue.would_fit("list")
    kind = "list" if is_sum else apparent[0] if apparent else None
    if kind is None or not clue.would_fit(kind):
        return None
    place = clue.root.place
    edits = _edits(place, kind, is_whole=is_one_expression(made.render))
    is_new = clue.use.trace.templating == "2.19" and kind in ("list", "dict", "bool")
    why = (
        f"Ansible {clue.use.trace.ansible} never evaluates the text"
        if is_new
        else "nothing converts the text"
    )
    return clue.finding(
        NAME,
        f"{clue.subject} is a str that only looks like {article(kind)}, since {why} that its "
        f"template builds",
        expected_type=kind,
        label="gives text",
        fix=in_words(
            place,
            edits,
            f"build the {kind} in one `{{{{ }}}}` with no text around it, or parse the text with "
            f"`from_yaml`",
        ),
        edits=edits,
    )


def _edits(place: Place | None, kind: str, *, is_whole: bool) -> tuple[Edit, ...]:
    text = place.text if place and place.text else ""
    if _JOINED.search(text):
        return replacing(place, _JOINED.sub(" + ", text))
    if is_whole:
        return filtering_output(place, "from_yaml" if kind in ("list", "dict") else kind)
    padded = _PADDED.fullmatch(text)
    return replacing(place, padded[1] + padded[2] + padded[1]) if padded else ()

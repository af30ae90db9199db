"""The str `false` is true. INI gives it for any spelling but `False`, YAML for a quoted one."""

from harness.diagnosis.clue import Clue, where_used
from harness.diagnosis.edits import filtering_use, in_words, replacing
from harness.diagnosis.finding import Finding
from harness.diagnosis.literals import apparent_value, written_as

NAME = "truthy-string"
IN_QUOTES = "the quotes make this a str"
IN_INI = "INI knows only True and False, so this is a str"
ORDER = 180


def explain(clue: Clue) -> Finding | None:
    if clue.expected != "bool" or clue.value.kind != "str":
        return None
    if apparent_value(clue.value.text) != ("bool", False):
        return None
    place = clue.root.place
    if place and place.syntax.startswith(("ini", "yaml-quoted")) and not clue.root.production:
        edits = replacing(place, written_as(False, place))
        label = IN_INI if place.syntax.startswith("ini") else IN_QUOTES
        fix = in_words(place, edits, "write it as a bool")
    else:
        used = where_used(clue.use)
        edits, label = filtering_use(used, clue.use, "bool"), "gives a str"
        fix = in_words(used, edits, "pass it through `| bool` where it is used")
    return clue.finding(
        NAME, f"{clue.subject} is the str {clue.value.preview()}", label=label, fix=fix, edits=edits
    )

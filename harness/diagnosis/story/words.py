"""What is said of each cause of a surprise. A `{name}` is the surprise's, or one of its details."""

from collections.abc import Mapping
from typing import NamedTuple

from harness.diagnosis.story.absence_words import SCOPE, SPELLING, WHO_RAN
from harness.diagnosis.story.record import Surprise, SurpriseKind


class SurpriseWords(NamedTuple):
    kind: SurpriseKind
    # A clause that stands alone, or follows "`x` has no key `y`:".
    reason: str
    advice: str
    # A few words for the blamed line, and for its counterpart.
    label: str
    other: str = "defined here"


_PRECEDENCE = {
    "outranked": (
        "`{name}` is {won} from {winner}, which outranks {lost} from {loser}",
        "take out the definition that should not win, move it to a role's defaults, or rename it",
        "outranks the other",
        "this loses",
    ),
    "replaced": (
        "its definition in {winner} replaces the whole mapping from {loser}, which has that key",
        "repeat the other keys here, or give the two different names and `combine` them",
        "replaces all of the other",
        "this has it",
    ),
    "combined": (
        "`combine` replaced the whole `{path}` of {other}, which has it",
        "give `combine` the argument `recursive=true`",
        "is not recursive",
        "this has it",
    ),
    "discarded": (
        "the `{path}` of {other} is {type}, which `combine` replaced and could not merge",
        "write it as a mapping",
        "is no mapping",
        "combined here",
    ),
    "skip_overwrote": (
        "task `{task}` was skipped, and registered that in place of the earlier `{name}`",
        "register the two tasks under different names",
        "registers also when it is skipped",
        "this is lost",
    ),
    "written_twice": (
        "the file has the key of `{name}` twice, and the last one counts",
        "take one of the two out",
        "this one counts",
        "this one is lost",
    ),
    "last_item": (
        "`{name}` is set for each of {count} items, and keeps only the last",
        "build on the fact's earlier value, or make the whole value in one expression",
        "is set anew for each item",
    ),
    "stale_fact": (
        "`{name}` still has the value that an earlier run of this task gave it",
        "set it anew at the start of each run, or use `vars` in place of a fact",
        "lasts for the rest of the playbook",
    ),
}
_TIME = {
    "late_item": (
        "`{name}` is rendered where it is used, so its `{item}` is that of task `{task}`",
        "give one of the two loops a `loop_var` of its own",
        "is rendered later",
        "the item that it saw",
    ),
    "rendered_anew": (
        "`{name}` is rendered anew at each use: it was {then} in task `{task}`, and is now {now}",
        "fix its value with `set_fact` before its first use",
        "is rendered at each use",
        "it changes after this",
    ),
    "recursive": (
        "`{name}` is made from itself, and its template sees no other value of that name",
        "give the two different names",
        "reads itself",
        "this is not seen",
    ),
    "condition_turned": (
        "this condition is asked again for each task, and `{other}` had changed before `{task}`",
        "put the tasks behind `include_tasks`, whose condition is asked once",
        "no longer holds",
        "changes the answer",
    ),
    "template_key": (
        "the key `{text}` of `{name}` stays as it is written, since Ansible renders no keys",
        "build the mapping in one expression, or with `items2dict`",
        "is not rendered",
    ),
    "same_task": (
        "this very task sets it, and its arguments are rendered first",
        "set it in a task of its own before this one",
        "asks for it",
        "set only afterwards",
    ),
    "no_first_value": (
        "this task builds on its earlier value, and it has none",
        "give it a first value, as with `| default([])`",
        "asks for it",
    ),
    "later_task": (
        "the task that sets it comes later",
        "move that task before this one",
        "asks for it",
        "set only here",
    ),
    "unrendered": (
        "`{text}` reaches {target} as text, and is never rendered",
        "render it with `template`, join it with `~`, or mark it raw or `!unsafe` if it is meant",
        "stays text",
        "reaches this",
    ),
}
_RESHAPING = {
    "flattened": (
        "`{keyword}` flattens its list, so `{name}` is a member of an inner list",
        "write `loop` in place of `{keyword}`",
        "flattens the lists",
    ),
    "joined": (
        "`lookup('{lookup}')` joins its results with commas, into {value}",
        "write `query` in place of `lookup`",
        "gives one text",
    ),
    "newline": (
        "`{name}` is {value}, since a block scalar keeps white space around its text",
        "write it on one line, or with `{style}-` and no space around its tags",
        "keeps the white space",
    ),
    "omit_in_text": (
        "`omit` is joined to other text, so its placeholder stays in that text",
        "write `default('')`: `omit` works only as a whole argument",
        "puts `__omit_place_holder__` into text",
    ),
    "omit_in_list": (
        "`omit` is a member of a list, where this release leaves its placeholder",
        "leave the member out with `reject` or `+ ([...] if ... else [])`",
        "stays `__omit_place_holder__`",
    ),
    "omitted": (
        "task `{task}` gave it `omit`, which sets no fact",
        "write `default(omit)` where the value is used, and not in `set_fact`",
        "is left out",
    ),
    "folded": (
        "`{name}` is {value}, since YAML folds each line break into a space",
        "write it on one line, or put the break inside `{{{{ }}}}`",
        "its lines are joined with spaces",
    ),
    "unused_default": (
        "`default` replaces only what is undefined, so `{name}` stays empty",
        "give `default` the second argument `true`",
        "keeps the empty value",
    ),
    "bytes_in_text": (
        "`{name}` gives bytes, which are put into text as `b'...'`",
        "decode them first",
        "gives bytes",
        "put into text here",
    ),
    "refused_line": (
        "the error is about line {number} of the text that this template wrote",
        "make this line give what the text's reader takes",
        "wrote the line that was refused",
    ),
    "fallback": (
        "`{function}` gave {value} here, in place of a result",
        "make it handle this input, or raise an error that says what it takes",
        "gives nothing",
    ),
    "plugin_result": (
        "this line of `{function}` made the {type} that could not be used",
        "make it give the type that is needed, or allow for this one where it is used",
        "makes the value",
    ),
    "exact_type": (
        "`{name}` reached the plugin as {cls}, a subclass of {type}, which an exact check misses",
        "write `isinstance(..., {type})`",
        "the type is {cls}",
        "so this gave the result",
    ),
}
_BY_KIND: dict[SurpriseKind, Mapping[str, tuple[str, ...]]] = {
    "precedence": _PRECEDENCE,
    "scope": SCOPE,
    "time": _TIME,
    "who ran": WHO_RAN,
    "reshaping": _RESHAPING,
    "spelling": SPELLING,
}
CAUSES = {
    cause: SurpriseWords(kind, *texts)
    for kind, rows in _BY_KIND.items()
    for cause, texts in rows.items()
}


def words_for(surprise: Surprise) -> SurpriseWords:
    words = CAUSES[surprise.cause]
    names = {"name": surprise.name, **surprise.details}
    return SurpriseWords(words.kind, *(text.format_map(names) for text in words[1:]))

"""What a run's reports leave out: each text that the run made, and that Ansible did not print.

Nobody has said that such a text is a secret, but many are, and stock Ansible would not have put
it in a log. Unlike a known secret it stays in the trace, so that diagnosis and tests have the real
value. It is left out where a value becomes words, which is in `Value.preview`:

    material is a str: <21 characters, ends in a newline>

Nothing is worked out until a report asks, so a run that passes pays nothing.
"""

import dataclasses
import re
import weakref
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

from harness.secrets import COMMON_WORD, MASK
from harness.secrets.printed import Printed
from harness.secrets.search import SHORTEST_SOUGHT, Search
from harness.shapes.kinds import article
from harness.shapes.texts import apparent_kind
from harness.trace.events import Crash
from harness.trace.made_texts import MadeTexts, is_plain
from harness.trace.operation_records import Raised
from harness.trace.values import Step, Value

if TYPE_CHECKING:
    from harness.trace.model import Trace

T = TypeVar("T")

_WORD = re.compile(r"\w+")
_QUOTED = re.compile(r"""(?<=(['"`]))[^'"`\n]{1,15}(?=\1)""")
# The fields of a record that point into the user's files, or that programs go by.
_NO_PROSE = frozenset({"file", "edits", "remedies", "rule", "host", "other_hosts", "kind", "cls"})


class Withheld:
    def __init__(self, trace: "Trace") -> None:
        # Each value refers to this, and a cycle through the events would never be collected.
        self._trace = weakref.ref(trace)
        # What Ansible printed. With None, nothing is withheld.
        self.output: str | None = None
        self._printed_texts: dict[str, bool] = {}

    def holds(self, text: str) -> bool:
        if self.output is None or is_plain(text):
            return False
        if self._trace() is None:
            return True
        return text in self._texts.made and not self._is_printed(text)

    def in_place_of(self, value: Value) -> str | None:
        """The words for a value that may not be shown, or None if it may."""
        if value.members is not None:
            spelled = _spelled_out(value)
            return f"<{len(spelled)} characters, one by one>" if self.holds(spelled) else None
        if not self.holds(value.text or ""):
            return None
        return MASK if value.is_secret else _described(value)

    def key(self, step: Step) -> str | None:
        """The words for a dict's key that may not be shown, or None if it may."""
        return _counted(str(step)) if self.holds(str(step)) else None

    def scrub(self, text: str) -> str:
        """Text from the run, such as an error or a line of a file, without what is withheld."""
        return self._scrubbed(text, keeps_words=False)

    def scrub_prose(self, text: str) -> str:
        """As `scrub`, for the harness's own words, which a module's `directory` must not spoil."""
        return self._scrubbed(text, keeps_words=True)

    def scrub_record(self, record: T) -> T:
        """A dataclass, such as a finding, with its prose scrubbed, and that in its tuples."""
        held: Any = record
        if isinstance(held, str):
            held = self.scrub_prose(held)
        elif type(held) is tuple:
            held = tuple(map(self.scrub_record, held))
        elif dataclasses.is_dataclass(type(held)) and self._has_any:
            fields = {field.name: getattr(held, field.name) for field in dataclasses.fields(held)}
            prose = {
                name: self.scrub_record(value)
                for name, value in fields.items()
                if type(value) in (str, tuple) and name not in _NO_PROSE
            }
            held = dataclasses.replace(held, **prose)
        return cast(T, held)

    def _scrubbed(self, text: str, *, keeps_words: bool) -> str:
        if not self._has_any or text in self._texts.written:
            return text
        kept: list[str] = []
        position = 0
        for start, end in self._search.spans(text):
            found = text[start:end]
            is_word = keeps_words and COMMON_WORD.fullmatch(found)
            if not (is_word or self._is_known(found)):
                kept += (text[position:start], _counted(found))
                position = end
        text = "".join((*kept, text[position:]))
        # In quotes, a text is found however short or ordinary it is.
        return _QUOTED.sub(lambda found: self._quoted(found, keeps_words), text)

    def _quoted(self, found: re.Match[str], keeps_words: bool) -> str:
        is_code = keeps_words and found[1] == "`"
        return _counted(found[0]) if self.holds(found[0]) and not is_code else found[0]

    @property
    def _has_any(self) -> bool:
        if self.output is None or self._trace() is None:
            return False
        return bool(self._texts.made)

    @cached_property
    def _texts(self) -> MadeTexts:
        trace = self._trace()
        assert trace is not None
        own = [task for task in trace.tasks if not task.is_taken_over]
        return MadeTexts(own, trace.sources, (other.withheld._texts for other in trace.repeated))

    @cached_property
    def _search(self) -> Search:
        search = Search()
        for text in filter(self.holds, self._texts.made):
            search.add(text.strip())
            if text in self._texts.fetched:
                search.add_parts(text)
                for line in text.splitlines():
                    search.add(line.strip())
            # The rest of a text that a template made may be the template's own.
            for word in set(text.split()):
                if len(word) >= SHORTEST_SOUGHT and not self._is_known(word):
                    for piece in self._new_pieces(word):
                        search.add(piece)
        return search

    def _new_pieces(self, word: str) -> list[str]:
        """`x9f3` of `token=x9f3`. Plain words of a command's output stand in other text too."""
        pieces = (piece for piece in _WORD.findall(word) if not self._is_known(piece))
        return [piece for piece in pieces if not COMMON_WORD.fullmatch(piece.lower())]

    def _is_known(self, text: str) -> bool:
        """Whether this stretch gives nothing away, since it was printed or written down."""
        if is_plain(text) or text in self._texts.written or self._is_printed(text):
            return True
        if text in self._texts.made:
            return False
        words = _WORD.findall(text)
        return bool(words) and all(w in self._written_words or is_plain(w) for w in words)

    @cached_property
    def _written_words(self) -> set[str]:
        return set(_WORD.findall(" ".join(self._texts.written)))

    def _is_printed(self, text: str) -> bool:
        if text not in self._printed_texts:
            self._printed_texts[text] = text in self._printed
        return self._printed_texts[text]

    @cached_property
    def _printed(self) -> Printed:
        trace = self._trace()
        assert trace is not None
        # A failure's message is meant to be printed, whatever callback is set. Not a forced one.
        ordinary = (task for task in trace.tasks if task.failed and not task.evaluations)
        attempts = (attempt for task in ordinary for attempt in task.attempts)
        failures = {attempt.message for attempt in attempts if attempt.status == "failed"}
        return Printed("\n".join((trace.secrets.scrub(self.output or ""), *failures)))


def withhold(trace: "Trace", output: str) -> None:
    """Turn withholding on, and scrub the errors that Ansible may have kept to itself."""
    withheld = trace.withheld
    withheld.output = output
    for task in (task for task in trace.tasks if not task.is_taken_over):
        raised: list[Crash | Raised | None] = [step.raised for step in task.operations]
        for render in task.renders:
            render.error = render.error and withheld.scrub(render.error)
            raised.append(render.crash)
        for evaluation in task.evaluations:
            evaluation.error = evaluation.error and withheld.scrub(evaluation.error)
        for attempt in task.attempts:
            raised.append(attempt.crash)
            if task.evaluations and attempt.status == "failed":
                attempt.message = withheld.scrub(attempt.message)
        for error in filter(None, raised):
            error.message = withheld.scrub(error.message)


def _spelled_out(value: Value) -> str:
    """The text that a list of single characters spells, as a loop over a str gives."""
    texts = [member.text or "" for member in (value.members or {}).values()]
    return "".join(texts) if all(len(text) == 1 for text in texts) else ""


def _counted(text: str) -> str:
    return f"<{len(text)} character{'' if len(text) == 1 else 's'}>"


def _described(value: Value) -> str:
    """A scalar's length, and those traits of it that faults turn on."""
    text = value.text or ""
    if value.kind in ("int", "float"):
        return f"<{sum(map(str.isdigit, text))} digits>"
    if value.kind not in ("str", "bytes"):
        return f"<{value.kind}>"
    traits = [f"{len(text)} bytes" if value.kind == "bytes" else _counted(text)[1:-1]]
    if (lines := len(text.splitlines())) > 1:
        traits.append(f"{lines} lines")
    if kind := apparent_kind(value):
        traits.append(f"looks like {article(kind)}")
    if text[0].isspace():
        traits.append("starts with white space")
    if text[-1].isspace():
        traits.append("ends in a newline" if text[-1] in "\r\n" else "ends in white space")
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        traits.append("in quotes")
    return f"<{', '.join(traits)}>"

"""Each place at which a task reads a variable, with the conditions on the way to that place.

They are taken from the texts that Ansible rendered, so a read counts whether or not the forced run
got as far as it. A variable's own template is followed, as is a file that a template includes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from harness.diagnosis.latent.waypoint import Condition, Waypoint
from harness.secrets import MASK
from harness.source import jinja, yaml
from harness.source.jinja_reads import Mention, every_mention_in, mentions_in, own_names
from harness.trace.events import Evaluation, Origin, Render
from harness.trace.sources import Place
from harness.trace.values import ValuePath

METHODS = frozenset({*dir(str), *dir(list), *dir(dict)})
_DEEPEST_VARIABLE = 6


@dataclass(frozen=True, eq=False)
class Reference:
    stop: Waypoint
    mention: Mention
    text: str
    origin: Origin | None
    # What must hold for the text to be rendered.
    way: tuple[Condition, ...]
    # The part of the task, such as ("when", 0).
    part: ValuePath
    # The read of the variable whose template this is in.
    through: "Reference | None" = None

    @property
    def name(self) -> str:
        return self.mention.name

    @property
    def keys(self) -> list[str]:
        """Those that it reads of the variable, at any depth."""
        steps = (*self.mention.path[1:], *self.mention.further)
        return [step for step in steps if isinstance(step, str) and step not in METHODS]

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """Those of the task and then those within the templates."""
        if not self.mention.branches:
            return self.way
        local = own_names(self.text)
        return (*self.way, *(Condition(*arm, self.stop, local) for arm in self.mention.branches))

    @property
    def moment(self) -> int:
        """The number of the first stop whose assignments it cannot see."""
        return self.stop.index + (self.part[0] in ("changed_when", "failed_when", "until"))

    @property
    def is_in_the_loop_itself(self) -> bool:
        """In what gives the task its items, and so before it has one."""
        return self.part[0] == "loop" or str(self.part[0]).startswith("with_")

    @property
    def is_required(self) -> bool:
        """Whether it is certain that Ansible fails here without a value."""
        return all(read.mention.demand == "required" for read in (self, *self.chain))

    @property
    def needs_a_value(self) -> bool:
        """Whether it is required, and no condition on the way asks about it first."""
        asked = (m for c in self.conditions for m in mentions_in(c.text) if m.demand == "optional")
        return self.is_required and all(m.name != self.name for m in asked)

    @property
    def chain(self) -> "list[Reference]":
        """The reads that led here, if this is in a variable's template. The task's own is last."""
        return [self.through, *self.through.chain] if self.through else []

    @cached_property
    def place(self) -> Place | None:
        sources = self.stop.route.trace.sources
        if self.origin is None and self.through:
            return self.through.place
        if self.origin is None:
            keyword = None if self.part[0] in ("args", "action") else str(self.part[0])
            return sources.in_task(self.stop.task, keyword, self.part[1:])
        place = sources.in_template(self.origin, self.text, self.mention.offset)
        if place and place.scalar and self.text not in place.scalar.value:
            # Ansible has put a free-form command together anew.
            return sources.of_mention(self.origin, str(self.mention.path[-1]))
        return place


def references_at(stop: Waypoint) -> list[Reference]:
    """With those to the names that a template makes for itself."""
    found: list[Reference] = []
    seen: set[object] = set()
    whole: set[str | None] = set()
    for evaluation in stop.task.evaluations:
        if evaluation.clause is not None or evaluation.supposes:
            continue
        is_piece = evaluation.path[0] == "branch"
        for text, origin in _texts_of(stop, evaluation):
            file = origin.file if origin else None
            # Of a file that a template includes, there are only pieces.
            if (evaluation.path, text) in seen or (is_piece and file in whole):
                continue
            seen.add((evaluation.path, text))
            way = stop.conditions_before(evaluation)
            if is_piece:
                way = (*way, *stop.branches_around(evaluation))
            else:
                whole.add(file)
            found += _in_text(stop, text, origin, way, evaluation.path, None)
    return found


def _texts_of(stop: Waypoint, evaluation: Evaluation) -> Iterator[tuple[str, Origin | None]]:
    if evaluation.is_condition:
        yield evaluation.text, evaluation.origin
        return
    for render in stop.task.renders[slice(*evaluation.renders)]:
        is_own = render.parent is None and evaluation.path[0] != "branch"
        if not (is_own or is_template_file(render.origin)):
            continue
        text = render.text
        if MASK in text and evaluation.path[0] != "branch":
            # Only names are taken from it. A condition in it might quote a secret.
            written = written_text(stop, render)
            text = text if any(m.branches for m in every_mention_in(written)) else written
        if jinja.has_tags(text):
            yield text, render.origin


def written_text(stop: Waypoint, render: Render) -> str:
    """For one that has a secret taken out of it, and so may not parse. Empty if it is not found."""
    origin = render.origin
    if origin is None:
        return ""
    file = stop.route.trace.sources.file(origin.file)
    if is_template_file(origin):
        return file.text
    entry = file.index.by_value.get((origin.line or 0, origin.column or 0))
    return entry[1].value if entry and isinstance(entry[1], yaml.ScalarNode) else ""


def is_template_file(origin: Origin | None) -> bool:
    if origin is None:
        return False
    return "/templates/" in origin.file or not origin.file.endswith(
        (".yml", ".yaml", ".json", ".ini")
    )


def _in_text(
    stop: Waypoint,
    text: str,
    origin: Origin | None,
    way: tuple[Condition, ...],
    part: ValuePath,
    through: Reference | None,
) -> Iterator[Reference]:
    names = [outer.name for outer in (through, *through.chain)] if through else []
    mentions = every_mention_in(text)
    if part[0] == "with_first_found":
        # It passes over a term that is undefined.
        mentions = [mention._replace(demand="optional") for mention in mentions]
    for mention in mentions:
        reference = Reference(stop, mention, text, origin, way, part, through)
        yield reference
        # Whether a `default` covers an undefined name in a variable's template varies.
        if mention.demand == "optional" or mention.is_local or mention.name in names:
            continue
        if len(names) < _DEEPEST_VARIABLE:
            for inner, place in _templates_behind(stop, mention):
                yield from _in_text(stop, inner, place, reference.conditions, part, reference)


def _templates_behind(stop: Waypoint, mention: Mention) -> Iterator[tuple[str, Origin | None]]:
    """Those in the variable's value that Ansible rendered. It leaves an unsafe text alone."""
    variable = stop.variable(mention.name)
    value = variable.value if variable else None
    for step in mention.path[1:]:
        value = value and (value.at(step) or (value if value.is_template else None))
    for text in stop.route.templates_in(value) if value else ():
        if render := stop.renders.get(text):
            yield text, render.origin

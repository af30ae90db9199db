"""One evaluation that failed in a forced run: what went into it, where it is, and the way there."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from harness.diagnosis.finding import Finding
from harness.diagnosis.latent.hazard import Hazard, Unconfirmed
from harness.diagnosis.latent.triggers import Trigger, trigger_on_any_way
from harness.diagnosis.latent.vocabulary import Vocabulary
from harness.diagnosis.latent.waypoint import Condition, Waypoint
from harness.diagnosis.operands import Site
from harness.secrets import MASK
from harness.source import jinja
from harness.trace import lineage
from harness.trace.events import Evaluation, Origin, Render, VariableRead
from harness.trace.lineage import Use
from harness.trace.operations import failing_operation
from harness.trace.sources import Place

_SET_BY_THE_PROJECT = ("set_fact", "include_vars")
_OF_THE_INVENTORY = ("groups", "hostvars", "group_names", "vars")


class FailedTry:
    def __init__(self, stop: Waypoint, evaluation: Evaluation, vocabulary: Vocabulary) -> None:
        self.stop, self.evaluation, self.vocabulary = stop, evaluation, vocabulary
        self.trace, self.task = stop.route.trace, stop.task
        self.renders = stop.task.renders[slice(*evaluation.renders)]
        self.failed = [render for render in self.renders if render.has_failed]
        found = (failing_operation(stop.task, render) for render in self.failed)
        operation = next(filter(None, found), None)
        self.site = Site(self.trace, stop.task, operation) if operation else None

    def unconditional(self, finding: Finding) -> Hazard | None:
        if "rendered" in self.stop.needs:
            # No task is known to render it, so it may be a file to copy.
            if not (finding.file or "").endswith(".j2") and not self.stop.chooser:
                return None
            finding = replace(finding, task=None)
        trigger = trigger_on_any_way(self.stop, self.conditions())
        operation = self.site.operation if self.site else None
        return Hazard(
            finding,
            self.stop,
            trigger or Trigger(is_known=False),
            "stands",
            operation=operation,
            is_unconditional=True,
        )

    def hazard_under(
        self, finding: Finding, trigger: Trigger | None, unconfirmed: Unconfirmed, names: set[str]
    ) -> Hazard | None:
        if trigger is None:
            return None
        operation = self.site.operation if self.site else None
        return Hazard(
            finding, self.stop, trigger, unconfirmed, operation=operation, names=frozenset(names)
        )

    def reads(self) -> Iterator[VariableRead]:
        return (read for render in self.renders for read in render.reads)

    @cached_property
    def uses(self) -> list[Use]:
        if self.site:
            return lineage.dependencies(self.site.uses)
        return lineage.dependencies(lineage.uses_of(self.trace, self.task, self.renders))

    def may_rest_on_a_stand_in(self) -> bool:
        given = {name.partition(".")[0] for name, _ in self.evaluation.stand_ins}
        if self.evaluation.made_up_items:
            given |= self.stop.loop_names
        if given and (self.site is None or "hostvars" in given):
            return True
        uses = self.uses
        # A name that is masked may be that of anything, and so may one that was not traced.
        if any(MASK in name for name in (*given, *(use.name for use in uses))):
            return True
        return bool(given) and (not uses or any(use.name in given for use in uses))

    def is_all_written(self) -> bool:
        """Whether no fact, result, lookup or encrypted value went into it."""
        for use in self.uses:
            if use.setter and use.setter[0].short_action not in _SET_BY_THE_PROJECT:
                return False
            is_of_ansible = use.name.startswith("ansible_") or use.name in _OF_THE_INVENTORY
            if is_of_ansible or use.name in self.task.register or use.host:
                return False
            if use.value and use.value.kind == "vault":
                return False
            if use.layer and use.layer.source in ("facts", "magic"):
                return False
            if use.production and jinja.calls_a_lookup(use.production.render.text):
                return False
        operations = [site.operation for site in self.site.ancestry()] if self.site else []
        has_lookup = not self.site and any(jinja.calls_a_lookup(r.text) for r in self.renders)
        return not has_lookup and all(operation.kind != "lookup" for operation in operations)

    def is_at_its_own_line(self) -> bool:
        """A piece may fail in a statement that it only borrows, and that has a piece of its own."""
        assert self.site is not None
        path, operation = self.evaluation.path, self.site.operation
        is_in_piece = path[0] == "branch" and operation.render == self.evaluation.renders[0]
        return not is_in_piece or operation.file is not None or operation.line >= int(path[2])

    def conditions(self) -> list[Condition]:
        stop, evaluation = self.stop, self.evaluation
        found = list(stop.conditions_before(evaluation))
        origin = self.renders[0].origin if self.renders else None
        if evaluation.path[0] == "branch" and origin:
            # For a variable's template, the way to where the variable is read.
            every = stop.route.references_at(stop)
            reads = (r.through for r in every if r.origin == origin and r.through)
            found = next((list(read.conditions) for read in reads), found)
        return found + stop.branches_around(evaluation)

    def place(self, render: Render, offset: int, text: str = "") -> Place | None:
        if render.origin is None:
            return self.place_of_part()
        return self.trace.sources.in_template(render.origin, text or render.text, offset)

    def place_of_part(self) -> Place | None:
        sources, (keyword, *path) = self.trace.sources, self.evaluation.path
        origin: Origin | None = self.evaluation.origin
        if origin and origin.line:
            return sources.of_text(origin)
        if keyword in ("action", "branch"):
            return sources.in_task(self.task, None, ("src",))
        return sources.in_task(self.task, None if keyword == "args" else str(keyword), tuple(path))

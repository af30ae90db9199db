"""The words for a change, for a gap in a comparison, and for a task that was not checked.

Every report of `compare` and `upgrade` takes its sentences from here, so they agree.
"""

from dataclasses import dataclass

from harness.diagnosis.finding import Related
from harness.shapes.kinds import article
from harness.trace.changes import Change, ChangeLink
from harness.trace.events import Prerequisite
from harness.workflows.compare import ComparisonGap
from harness.workflows.forced import Obstacle

_NOTES = {
    "task": "the task",
    "condition": "the condition",
    "loop": "the loop",
    "use": "used here",
    "cause": "`{link.name}` has changed",
    "before": "as {before} has it",
    "host": "for {link.name}",
    "passed on": "reaches `{link.name}` in task `{link.task}`",
    "argument": "reaches `{link.name}` in task `{link.task}`",
    "file": "changes the file that task `{link.task}` writes",
    "truth": "so this is now {link.name}",
    "items": "so this gives other items",
}
_PREREQUISITES = {
    "true": "`{text}` is true",
    "false": "`{text}` is false",
    "empty": "`{text}` is empty",
    "not empty": "`{text}` is not empty",
    "typed": "`{text}` is {kind}, as it is used elsewhere",
    "item": "`{text}` has an item",
    "set": "`{text}` is set by a task that is now skipped",
    "included": "`{text}` is included",
    "rendered": "`{text}` is rendered",
    "notified": "the handler is notified",
    "rescued": "a task of the block fails",
    "reached": "the run gets past what stops it now, or a real result leads here",
    "fixed": "earlier faults are fixed",
}
_ITEMS = {
    "listed": "the inputs of the loop are given",
    "least": "it has no optional key",
    "full": "it has its optional keys",
    "empty": "its optional keys are empty",
}
_REMOVALS = {
    "module": "{after} has no module `{change.detail}`",
    "include": "{after} has no `{change.detail}`, and refuses the whole file",
    "option": "`{change.detail}` has no option `{change.name}` on {after}",
    "plugin": "{after} has no filter or test `{change.name}`",
    "special method": "`{change.name}` is undefined in a template on {after}",
}
_GAPS = {
    "fails on one side": "they rest on task `{gap.name}`, which fails on {gap.side}",
    "fails on both sides": "they rest on task `{gap.name}`, which fails on both sides",
    "changed include": "they lie behind task `{gap.name}`, which has changed",
    "changed host": "the first run changed the host, and task `{gap.name}` saw that",
    "not recorded": "the recording has no result for a call of task `{gap.name}`",
    "made up": "{gap.detail}",
    "chance": "chance or the clock decides what task `{gap.name}` does",
    "host decides": "the host's state, which differed, decides what task `{gap.name}` does",
    "other hosts": "play `{gap.name}` has these hosts only on {gap.side}",
    "could not run": "{gap.side} could not run: {gap.detail}",
    "stopped early": "{gap.side} stopped early: {gap.detail}",
    "other stopped": "Ansible stopped early on {gap.side}",
    "stopped at failure": "on {gap.side} these hosts were not taken past their failure",
    "both gave up": "both sides end with a failed task, and whatever follows it was not compared",
    "truncated": "the trace of {gap.side} was cut short at a limit",
}
_OBSTACLES = {
    "refused": "{error}",
    "missing plugin": "it needs `{name}`, a filter, test or collection that is not installed",
    "fails": "`{name}` fails on both releases here: {error}",
    "not loaded": "{name} does not get as far as loading it",
    "not included": "nothing that was checked includes this file",
    "unfinished": "the check ended before it got here",
}


@dataclass(frozen=True)
class ChangeWords:
    """For the changes between two sides, which have these labels."""

    before: str
    after: str

    def message(self, change: Change) -> str:
        if change.subject == "condition":
            return self._of_condition(change)
        if change.subject in _REMOVALS:
            return _REMOVALS[change.subject].format(change=change, after=self.after)
        if not change.is_silent:
            return _of_outcome(change)
        if change.subject in ("variable", "order"):
            return _of_value(change)
        if change.subject == "play":
            how = "now" if change.kind == "runs" else "no longer"
            return f"play `{change.name}` {how} runs on this host"
        return _of_task(change)

    def advice(self, change: Change) -> str:
        """What was proven comes first, then what is known of the cause, and then what is usual."""
        if change.patched_code:
            return change.patched_code
        if change.needs_decision:
            return "decide what it was meant to test; look at its quotes"
        if change.choices:
            return "decide what was meant, since no edit keeps the meaning for every value"
        if change.clauses:
            return " and ".join(f"write `{clause.as_a_bool}`" for clause in change.clauses)
        if change.kind == "passes":
            return self._for_a_cure(change)
        if change.fix and change.place and change.breaks:
            return change.fix.words
        if change.finding and change.finding.fix:
            return change.finding.fix
        if change.doubt:
            return f"inconclusive, since a real result may not do this. {change.doubt}"
        if change.fix:
            return change.fix.words
        return self._in_general(change)

    def related(self, change: Change) -> tuple[Related, ...]:
        return tuple(Related(link.file, link.line, self._note(link)) for link in change.links)

    def _note(self, link: ChangeLink) -> str:
        return _NOTES[link.role].format(link=link, before=self.before)

    def _of_condition(self, change: Change) -> str:
        always_true = (clause for clause in change.clauses if clause.as_a_bool is None)
        shown = next(always_true, change.clauses[0])
        if not shown.text.strip():
            return f"{self.after} refuses an empty condition, which was always true"
        message = (
            f"a condition must give a bool on {self.after}, "
            f"and `{_on_one_line(shown.text)}` is {article(shown.kind)}"
        )
        return f"{message} that is always true" if change.needs_decision else message

    def _for_a_cure(self, change: Change) -> str:
        if change.finding:
            return f"nothing on {self.after}; to pass on both, {change.finding.fix}"
        if change.subject == "run":
            return f"nothing on {self.after}"
        return f"nothing on {self.after}, but check that the tasks after it should now run"

    def _in_general(self, change: Change) -> str:
        match change.subject, change.kind:
            case "run", _:
                return f"change this first: {self.after} does not get past it, and more may follow"
            case "module" | "plugin", _:
                return _for_a_lost_plugin(change.name or "")
            case "include", _:
                return f"write `{change.name}`"
            case "special method", _:
                return f"use a filter or a plain method in place of `{change.name}`"
            case "option", _:
                return f"leave it out, or look for a successor in `ansible-doc {change.detail}`"
            case _, "fails" | "error":
                return f"change it so that {self.after} accepts it; `trace` shows its values"
            case "play", _:
                return f"give both sides the same hosts for `{change.detail}`; see `inventory diff`"
            case "task", _:
                return "look at what leads to it: a `notify`, an include, a `meta` task or its tags"
            case "release test", _:
                return "nothing, if that is meant: the condition asks which release this is"
            case "template line", _:
                filters = "`| default('', true)`, `| string` or `| to_json`"
                return f"spell out the form that is wanted, with a filter such as {filters}"
            case "plugin line", _:
                return "convert each value to the type that is wanted before it is written"
            case "variable" | "order", _:
                return "convert it where it is made, until both sides agree"
            case _, "items":
                return "give the loop a list on both sides: `| list`, `| flatten` or `| from_yaml`"
        return "make the condition say what it means, with `| bool`, `| int` or a comparison"


def trigger(change: Change) -> str | None:
    """When a forced change would bite, such as "when `use_proxy` is true"."""
    if not change.prerequisites:
        return None
    return "when " + " and ".join(map(prerequisite_words, change.prerequisites))


def prerequisite_words(need: Prerequisite) -> str:
    if (need.kind, need.text) == ("true", "False"):
        return "the condition `false` is taken out"
    if need.kind == "made up":
        return _ITEMS[need.text]
    if need.kind == "item" and not need.text:
        return "the loop has an item"
    text, kind = _on_one_line(need.text), article(need.value_kind)
    return _PREREQUISITES[need.kind].format(text=text, kind=kind)


def gap_words(gap: ComparisonGap) -> str:
    return _GAPS[gap.reason].format(gap=gap)


def obstacle_words(obstacle: Obstacle) -> str:
    if (obstacle.kind, obstacle.name) == ("fails", "action"):
        return f"the action fails on both releases here: {obstacle.error}"
    return _OBSTACLES[obstacle.kind].format(name=obstacle.name, error=obstacle.error)


def _for_a_lost_plugin(name: str) -> str:
    trial = "to check with the usual collections, add `--with ansible`"
    if name.count(".") < 2:
        return f"install the collection that has it now, or replace it; {trial}"
    collection = ".".join(name.split(".")[:2])
    return (
        f"it moved to `{collection}`: run `ansible-galaxy collection install {collection}`; {trial}"
    )


def _of_outcome(change: Change) -> str:
    if change.subject == "run":
        how = "now stops" if change.breaks else "no longer stops with"
        return f"Ansible {how}: {change.detail}"
    how = {
        "fails": "now fails",
        "error": "fails in another way",
        "passes": "no longer fails. It failed with",
    }[change.kind]
    return f"task `{change.task}` {how}: {change.detail}"


def _of_value(change: Change) -> str:
    name = f"`{change.variable}`"
    if change.from_type is None:
        return f"{name} is now given"
    if change.to_type is None:
        return f"{name} is no longer given"
    if change.kind == "type":
        return f"{name} was {article(change.from_type)} and is now {article(change.to_type)}"
    return f"{name} has another {'order' if change.subject == 'order' else 'value'}"


def _of_task(change: Change) -> str:
    task = f"task `{change.task}`"
    if change.subject in ("template line", "plugin line"):
        return f"{task} writes another line to its file"
    if change.kind == "runs":
        return f"{task} now runs"
    if change.kind == "skipped":
        return f"{task} no longer runs" if change.subject == "task" else f"{task} is now skipped"
    if change.counts:
        return "{} runs for other items: {} before, and {} now".format(task, *change.counts)
    if change.kind == "items":
        return f"`{change.name}` of {task} gives other items"
    if change.variable == "changed_when":
        how = "changed, not ok" if change.to_value == "True" else "ok, not changed"
        return f"{task} now reports {how}"
    return f"`{change.name}` of {task} is now {change.detail}"


def _on_one_line(text: str) -> str:
    return " ".join(text.split())

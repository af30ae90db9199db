"""What a real run might have done in place of this one, as far as the play's text tells.

A task that a real run might have run is *left out*: its variables, files, groups and notifications
are put in doubt from the point at which it would have run, and so is all that it would include.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from harness.source import jinja
from harness.source.plugin_names import GATHERING, short_name
from harness.trace.events import Origin, Play, TaskRun
from harness.trace.influence import files
from harness.trace.influence.made_up import MadeUp
from harness.trace.influence.unloaded import FOLDERS, INCLUDES, Unloaded
from harness.trace.influence.values import Values
from harness.trace.model import Trace
from harness.trace.outline import PlannedTask
from harness.trace.values import Value

Way = Literal["condition", "loop", "include", "handler", "rescue", "failure", "meta", "hosts"]

REGROUPING = ("add_host", "group_by")
_GROUP_OPTIONS = ("key", "parents", "groups", "group", "groupname")
_HOST_OPTIONS = ("name", "host", "hostname")
_HOST_LISTS = ("ansible_play_hosts", "ansible_play_batch", "play_hosts")
ENDINGS = ("end_play", "end_batch", "end_host", "end_role")


class LeftOut(NamedTuple):
    """A task that did not run on a host, where a real result might have made it."""

    origin: Origin
    host: str | None
    way: Way
    source: MadeUp


@dataclass
class Course:
    """One host's state within one play."""

    # By the include's number: its run, and what decided whether it loaded this very file.
    includes: dict[int, tuple[TaskRun, MadeUp | None]] = field(default_factory=dict)
    # By a block's number: why a real run might have left it by now, and why this run did.
    may_have_failed: dict[int, MadeUp] = field(default_factory=dict)
    rescued: dict[int, MadeUp | None] = field(default_factory=dict)
    # The handlers that will run, with None if that is certain, and those that a real run might.
    notified: dict[PlannedTask, MadeUp | None] = field(default_factory=dict)
    owed: dict[PlannedTask, MadeUp] = field(default_factory=dict)
    is_flushing: bool = False
    # Why a real run might have ended the play, under None, or the role of that name.
    may_have_ended: dict[str | None, MadeUp] = field(default_factory=dict)


class Alternative:
    def __init__(self, trace: Trace, values: Values) -> None:
        self.left_out: dict[tuple[Origin, str | None], LeftOut] = {}
        self.local_hosts = {"localhost"}
        # By the play's number.
        self.behind_vars_files: dict[int, MadeUp] = {}
        self._trace = trace
        self._values = values
        self._unloaded = Unloaded(trace)
        self._entered: set[tuple[Origin, str | None]] = set()
        self._gathering: MadeUp | None = None
        # Patterns for the groups and hosts that a real run might have made otherwise.
        self._regrouped: dict[str, MadeUp] = {}
        self._added_hosts: dict[str, MadeUp] = {}
        # The rest is about the play in hand.
        self._play = -1
        self._play_source: MadeUp | None = None
        self._planned: list[PlannedTask] = []
        self._handlers: dict[str, list[PlannedTask]] = {}
        self._rescues: dict[int, list[PlannedTask]] = {}
        self._courses: dict[str, Course] = {}
        self._last: PlannedTask | None = None

    def course(self, host: str) -> Course:
        return self._courses.setdefault(host, Course())

    def led_to(self, host: str, planned: PlannedTask, besides: int | None = None) -> MadeUp | None:
        """The result that decided the way to a task, besides a failure in the block of a number."""
        course = self.course(host)
        sources = [
            course.may_have_failed.get(block) if part == "block" else course.rescued.get(block)
            for block, part in planned.sections
            if block != besides
        ]
        if planned.include in course.includes:
            sources.append(course.includes[planned.include][1])
        sources += [
            course.notified.get(planned),
            course.may_have_ended.get(None),
            course.may_have_ended.get(planned.role),
            self._play_source,
            self._added_hosts.get(host),
        ]
        return next(filter(None, sources), None)

    def _behind_hosts(self, play: Play, *, is_empty: bool) -> MadeUp | None:
        """The result that might have given a play other hosts."""
        for template in self._unloaded.templates_in(play, "hosts"):
            if source := self._behind_template(template, "hosts"):
                return source
        for word in re.split(r"[\s,:&!]+", play.pattern):
            for group, source in self._regrouped.items():
                if fnmatchcase(word, group) and (is_empty or group != "*"):
                    return source
        return None

    def _behind_template(self, template: str, keyword: str) -> MadeUp | None:
        """The controller renders a play's keywords unseen, so this goes by the words in one."""
        expressions = (part.text for part in jinja.segments(template) if part.kind != "text")
        words = [word for word in re.findall(r"\w+", " ".join(expressions)) if word not in FOLDERS]
        sources = list(map(self._values.behind_name, words))
        if keyword == "vars_files" and any(word.startswith("ansible_") for word in words):
            sources.append(self._gathering)
        for lookup in self._trace.made_up_lookups if words else ():
            if lookup.keyword == keyword:
                sources.append(MadeUp(self._trace.timeline[0], short_name(lookup.name), "lookup"))
        return next(filter(None, sources), None)

    def note_gathering(self, source: MadeUp) -> None:
        """A play's `vars_files` may be named after facts that it, or an earlier play, gathered."""
        if self._gathering is None:
            self._gathering = source
            self._doubt_vars_files()

    def _doubt_vars_files(self) -> None:
        play = self._trace.plays[self._play]
        for template in self._unloaded.templates_in(play, "vars_files"):
            if source := self._behind_template(template, "vars_files"):
                self.behind_vars_files[self._play] = source
                for name in self._unloaded.variables_in(play, template):
                    self._values.may_set(None, name, source, gives=False)

    def leave_out(
        self, host: str | None, tasks: Iterable[PlannedTask], way: Way, source: MadeUp
    ) -> None:
        is_outermost = not self._entered
        for planned in tasks:
            # Files may include each other, and each need be gone through only once.
            if planned.origin is None or (planned.origin, host) in self._entered:
                continue
            unreached = LeftOut(planned.origin, host, way, source)
            self.left_out.setdefault((planned.origin, host), unreached)
            self._entered.add((planned.origin, host))
            self.may_differ(host, planned, source)
            self.may_fail(host, planned, source)
            if is_outermost:
                self._entered.clear()

    def may_differ(self, host: str | None, planned: PlannedTask, source: MadeUp) -> None:
        """Puts in doubt all that the task would do, going by how it is written."""
        action, target = planned.short_action, None if planned.is_for_others else host
        self.may_set(host, planned, source)
        for name in planned.register:
            self._values.may_set(target, name, source, gives=True)
        if action in INCLUDES:
            contents = self._unloaded.contents(planned)
            self.leave_out(host, contents.tasks, "include", source)
            for name in contents.variables:
                self._values.may_set(target, name, source, gives=False)
            # What a stub did not write may be stale.
            if not contents.is_complete or source.kind in ("file", "lookup file"):
                self._values.may_set(target, "*", source, gives=False)
        elif action in REGROUPING:
            self.may_regroup(host, planned, source, None)
        elif action in GATHERING:
            self._values.may_define(target, "ansible_*", source, gives=True)
        elif action.endswith(("_facts", "getent")) or self._unloaded.is_own_action(planned):
            self._values.may_define(target, "*", source, gives=False)
        if planned.is_delegated or host in self.local_hosts or action in files.FETCHING:
            for path in files.written_by(action, planned.args):
                self._values.may_write(path, source)
        if host is None:
            return
        if planned.changed_when or action not in ("debug", "set_fact", "assert"):
            for handler in self.handlers_of(planned):
                self.course(host).owed.setdefault(handler, source)
        if (what := meta_action(planned)) in ENDINGS:
            part = planned.role if what == "end_role" else None
            for ended in self.ended_by(host, planned):
                self.course(ended).may_have_ended.setdefault(part, source)
            self.may_leave_play(source)

    def may_set(
        self, host: str | None, planned: PlannedTask, source: MadeUp, facts: Iterable[str] = ()
    ) -> None:
        target = None if planned.is_for_others else host
        names = [*planned.register, *facts]
        if planned.short_action == "set_fact":
            names += (files.as_pattern(str(name)) for name in planned.args.members or ())
        for name in dict.fromkeys(names):
            self._values.may_set(target, name, source, gives=False)

    def may_regroup(
        self, host: str | None, planned: PlannedTask, source: MadeUp, run: TaskRun | None
    ) -> None:
        given = [attempt.args for attempt in run.attempts if attempt.args] if run else []
        for args in given or [planned.args]:
            groups = list(_patterns_in(args, _GROUP_OPTIONS))
            if planned.short_action == "add_host":
                added = list(_patterns_in(args, _HOST_OPTIONS))
                self._regrouped.update(dict.fromkeys(added, source))
                self._added_hosts.update(dict.fromkeys(added if given else (), source))
                self._values.may_set(None, "groups.all", source, gives=False)
                for name in (args.members or {}).keys() - {*_GROUP_OPTIONS, *_HOST_OPTIONS}:
                    self._values.may_set(None, str(name), source, gives=False)
            for group in groups:
                self._regrouped[group] = source
                names = [f"groups.{group}", *([f"group_vars.{group}"] if given else [])]
                for name in (*names, *self._unloaded.group_variables(planned, group)):
                    self._values.may_set(None, name, source, gives=False)
        for name in ("groups", "group_names"):
            self._values.may_set(None, name, source, gives=False)
        if planned.short_action == "group_by":
            # The inventory may have variables for the group that a real run would have joined.
            self._values.may_define(host, "*", source, gives=False)

    def may_fail(self, host: str | None, planned: PlannedTask, source: MadeUp | None) -> None:
        """Without a `rescue`, a real failure ends the host's play, so no later fault is hidden."""
        block = rescuer(planned)
        if source and host is not None and block is not None:
            self.course(host).may_have_failed.setdefault(block, source)

    def may_leave_play(self, source: MadeUp) -> None:
        for name in _HOST_LISTS:
            self._values.may_set(None, name, source, gives=False)

    def flush(self, host: str | None) -> None:
        """The handlers of a host, or of all, are about to run."""
        for course in [self.course(host)] if host else self._courses.values():
            course.is_flushing = True

    def go_to_play(self, index: int) -> None:
        trace = self._trace
        while self._play < index:
            for host in list(self._courses):
                self._settle(host, None, is_own=True)
            self._play += 1
            self._courses, self._handlers, self._rescues, self._last = {}, {}, {}, None
            self._planned = [task for task in trace.outline.values() if task.play == self._play]
            if self._play == len(trace.plays):
                return
            for planned in self._planned:
                for block, part in planned.sections:
                    if part == "rescue":
                        self._rescues.setdefault(block, []).append(planned)
            self._doubt_vars_files()
            play = trace.plays[self._play]
            is_empty = play in trace.plays_without_hosts
            self._play_source = self._behind_hosts(play, is_empty=is_empty)
            if self._play_source and is_empty:
                self.leave_out(None, self._planned, "hosts", self._play_source)

    def move_on(self, host: str, planned: PlannedTask) -> None:
        """Other hosts are settled too, since this task may read their variables."""
        if planned is not self._last:
            is_new_stage = self._last is not None and self._last.stage != planned.stage
            for other, course in list(self._courses.items()):
                course.is_flushing |= is_new_stage or planned.is_handler
                if other != host:
                    self._settle(other, planned, is_own=False)
            self._last = planned
        self._settle(host, planned, is_own=True)

    def _settle(self, host: str, following: PlannedTask | None, *, is_own: bool) -> None:
        """Leaves out the rescues and handlers that a real run might have run before this task."""
        course = self.course(host)
        is_handler = following is not None and following.is_handler
        settled: set[int] = set()
        while not is_handler and (blocks := course.may_have_failed.keys() - settled):
            block = max(blocks)
            settled.add(block)
            if following is None or (block, "block") not in following.sections:
                rescue = self._rescues.get(block, ())
                self.leave_out(host, rescue, "rescue", course.may_have_failed[block])
                if is_own:
                    del course.may_have_failed[block]
        if following is not None and not course.is_flushing:
            return
        done: set[PlannedTask] = set()
        while waiting := [handler for handler in course.owed if handler not in done]:
            for handler in waiting:
                done.add(handler)
                is_certain = course.notified.get(handler, course.owed[handler]) is None
                if not is_certain and handler is not following:
                    self.leave_out(host, [handler], "handler", course.owed[handler])
        if is_own and not is_handler:
            course.owed.clear()
            course.is_flushing = False

    def after(self, planned: PlannedTask) -> Iterator[PlannedTask]:
        """The tasks that follow one in its file, and in those that included that."""
        yield from (
            other
            for other in self._planned
            if (other.include, other.is_handler) == (planned.include, planned.is_handler)
            and other.number > planned.number >= 0
            and (planned.include is not None or not other.is_handler)
        )
        if planned.include is not None:
            yield from self.after(self._trace.outline[planned.include])

    def ended_by(self, host: str, planned: PlannedTask) -> list[str]:
        if meta_action(planned) in ("end_host", "end_role"):
            return [host]
        return list(dict.fromkeys((host, *self._courses)))

    def handlers_of(self, planned: PlannedTask) -> Iterator[PlannedTask]:
        for text in (value.text or "" for value in planned.notify):
            if text not in self._handlers:
                self._handlers[text] = [
                    handler
                    for handler in self._planned
                    if any(_is_called(name.text or "", text) for name in handler.answers_to)
                ]
            yield from self._handlers[text]


def rescuer(planned: PlannedTask) -> int | None:
    """The block whose `rescue` runs if this task fails."""
    return next((block for block, part in reversed(planned.sections) if part == "block"), None)


def meta_action(planned: PlannedTask) -> str | None:
    given = planned.args.at("_raw_params") if planned.short_action == "meta" else None
    return given.text if given else None


def _patterns_in(args: Value, options: Iterable[str]) -> Iterator[str]:
    for value in filter(None, map(args.at, options)):
        for leaf in value.leaves():
            yield from (part.strip() for part in files.as_pattern(leaf.text or "").split(","))


def _is_called(name: str, notification: str) -> bool:
    """A handler of a collection's role may also be called with the collection's name in front."""
    if name == notification or (" : " in name and notification.endswith("." + name)):
        return True
    ours, theirs = files.as_pattern(name), files.as_pattern(notification)
    return fnmatchcase(theirs, ours) or fnmatchcase(ours, theirs)

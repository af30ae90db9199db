"""Which of a project's cases to check next, so that the cost follows the amount of its code.

The plan has every playbook on every system that it names, and a play for every role. Most of that
would show nothing new. So a role gets its own play only if no playbook has applied it, and a
playbook is tried on a further system only if it brings tasks that ask for the system, and that no
earlier playbook has tried there. The first large case that applies a role lends its visits to the
later ones, which wait for it. Several cases run at once, but each decision rests on the cases
before it in the plan, so the result is the same however fast each is.
"""

import contextlib
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent import futures
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Generic, TypeVar

from harness.trace.events import TaskRun
from harness.trace.model import Trace
from harness.trace.repeats import visits_of
from harness.workflows.project import systems
from harness.workflows.project.plan import Plan, Subject, case_name
from harness.workflows.run import Runner

T = TypeVar("T")

_GRACE_SECONDS = 3


@dataclass(eq=False)
class _Entry(Generic[T]):
    subject: Subject
    # The same playbook on its first system, until that has been checked.
    awaits: "_Entry[T] | None" = None
    # The role that it is only here for, in case nothing else applies that.
    spare_role: Path | None = None
    lenders: "list[_Entry[T]]" = field(default_factory=list)
    result: "futures.Future[T] | None" = None
    # What it lends, once it has been checked.
    visits: tuple[str, ...] = ()


class Agenda(Generic[T]):
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._waiting: list[_Entry[T]] = []
        # By a family of systems and a role.
        self._lenders: dict[tuple[str, Path], _Entry[T]] = {}
        self._add(sorted(plan.of_playbooks(), key=_precedence))
        for role in plan.named_roles:
            self._add(list(plan.of_role(role)))
        self._spare_roles = [role for role in plan.roles if role not in plan.named_roles]
        # Each family of systems, with a task that is tried on it.
        self._tried: set[tuple[str, Hashable]] = set()

    @property
    def waiting(self) -> list[Subject]:
        return [entry.subject for entry in self._waiting]

    @property
    def left(self) -> list[str]:
        """The names of the cases that may still be checked."""
        roles = map(case_name, self._spare_roles)
        return [*(subject.name for subject in self.waiting), *roles]

    @property
    def expected(self) -> int:
        """How many of those are likely to be. Few further systems and spare roles are needed."""
        sure = sum(not entry.awaits for entry in self._waiting)
        return sure or len(self.left)

    def checked(
        self,
        runner: Runner,
        check: Callable[[Subject], T],
        forced_traces: Callable[[T], Sequence[Trace]],
        *,
        cells_at_once: int,
    ) -> Iterator[tuple[Subject, T]]:
        """Each case with its result, in the plan's order. `check` is called in other threads.

        `cells_at_once` is how many runs one `check` keeps busy.
        """
        runner.keep_warm(runner.jobs * cells_at_once)
        at_once = max(1, runner.jobs // cells_at_once)
        started: list[futures.Future[T]] = []

        def keep_busy(cases: int) -> list[futures.Future[T]]:
            running = [result for result in started if not result.done()]
            for ready in self._ready()[: max(0, cases - len(running))]:
                ready.subject = _with_lent_visits(ready)
                ready.result = _in_a_thread(check, ready.subject)
                running.append(ready.result)
                started.append(ready.result)
            return running

        spare = 0
        try:
            while self._fill_up(at_once + spare):
                entry, running = self._waiting[0], keep_busy(at_once + spare)
                if entry.result is None or not entry.result.done():
                    futures.wait(running, return_when=futures.FIRST_COMPLETED)
                    continue
                result = entry.result.result()
                del self._waiting[0]
                traces = forced_traces(result)
                if entry.subject.is_large:
                    entry.visits = visits_of(task for trace in traces for task in trace.tasks)
                self._strike_off(entry, traces[0] if traces else None)
                # It runs while another's traces are read. The first has the most to pass on.
                spare = min(1, runner.jobs - 1)
                # Before the caller spends its time on the result.
                keep_busy(at_once + spare)
                yield entry.subject, result
            futures.wait(started)
        except BaseException:
            if not all(result.done() for result in started):
                runner.close()
                with contextlib.suppress(KeyboardInterrupt):
                    futures.wait(started, _GRACE_SECONDS)
            raise

    def _ready(self) -> list[_Entry[T]]:
        waiting = set(self._waiting)
        unstarted = (entry for entry in self._waiting if entry.result is None and not entry.awaits)
        return [entry for entry in unstarted if waiting.isdisjoint(entry.lenders)]

    def _add(self, subjects: Sequence[Subject], spare_role: Path | None = None) -> None:
        firsts: dict[object, _Entry[T]] = {}
        for subject in subjects:
            entry: _Entry[T] = _Entry(subject, firsts.get(subject.case.playbook), spare_role)
            firsts.setdefault(subject.case.playbook, entry)
            self._waiting.append(entry)
            for role in sorted(subject.roles):
                lender = self._lenders.get((_family_of(subject), role))
                if lender is None and subject.is_large and not spare_role:
                    self._lenders[_family_of(subject), role] = entry
                elif lender and lender not in entry.lenders:
                    entry.lenders.append(lender)

    def _fill_up(self, wanted: int) -> bool:
        """Plans for spare roles, once the playbooks are through. Says whether any case is left."""
        if all(entry.spare_role for entry in self._waiting):
            while self._spare_roles and len(self._waiting) < wanted:
                role = self._spare_roles.pop(0)
                self._add(list(self._plan.of_role(role)), role)
        return bool(self._waiting)

    def _strike_off(self, done: _Entry[T], trace: Trace | None) -> None:
        others = [entry for entry in self._waiting if entry.awaits is done]
        for entry in others:
            entry.awaits = None
        if trace is None:
            return
        applied = _folders_applied(trace) - {done.spare_role}
        self._spare_roles = [role for role in self._spare_roles if role not in applied]
        needless = self._needless_systems(trace, others)
        self._waiting = [
            entry
            for entry in self._waiting
            if entry.spare_role not in applied and entry not in needless
        ]

    def _needless_systems(self, trace: Trace, others: list[_Entry[T]]) -> list[_Entry[T]]:
        if not others or trace.fatal or systems.picks_vars_files(trace):
            return []
        is_coarse = others[0].subject.is_large or bool(others[0].lenders)
        asking = {_as_tried(task, is_coarse): task for task in systems.tasks_that_ask(trace)}
        needless = []
        for entry in others:
            family = _family_of(entry.subject)
            new = [task for key, task in asking.items() if (family, key) not in self._tried]
            if new and (not is_coarse or systems.concerns(family, new)):
                self._tried.update((family, key) for key in asking)
                self._tried.update((family, task.origin) for task in asking.values())
            else:
                needless.append(entry)
        return needless


def _precedence(subject: Subject) -> int:
    """The largest first, since it leaves the least for the others. Small ones keep their order."""
    return -len(subject.roles) if subject.is_large else 0


def _family_of(subject: Subject) -> str:
    return str(subject.case.system.get("os_family", systems.SYSTEMS[0].family))


def _with_lent_visits(entry: _Entry[T]) -> Subject:
    subject = entry.subject
    if not subject.is_large and not entry.lenders:
        return subject
    lent = tuple(visit for lender in entry.lenders for visit in lender.visits)
    return replace(subject, case=replace(subject.case, lent_visits=lent))


def _as_tried(task: TaskRun, is_coarse: bool) -> Hashable:
    """In a large project, a task that only has other values does not count as new."""
    if is_coarse:
        return task.origin
    return task.visit or task


def _folders_applied(trace: Trace) -> set[Path]:
    """The folders that hold the `tasks` or `handlers` of which the run has evaluated one."""
    evaluated = (task for task in trace.tasks if _has_its_arguments(task))
    files = {task.origin.file for task in evaluated if task.origin}
    folders = {folder for file in files for folder in Path(file).resolve().parents}
    return {folder.parent for folder in folders if folder.name in ("tasks", "handlers")}


def _has_its_arguments(task: TaskRun) -> bool:
    """A condition that the whole role inherits says nothing of the role's own variables."""
    return not any(part.fault for part in task.evaluations if part.path[0] != "when")


def _in_a_thread(check: Callable[[Subject], T], subject: Subject) -> "futures.Future[T]":
    """A daemon, unlike an executor's, so that Ctrl-C need not wait for a build or a prompt."""
    result: futures.Future[T] = futures.Future()

    def work() -> None:
        try:
            result.set_result(check(subject))
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return result

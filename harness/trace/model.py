"""The trace of one run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from harness.secrets import Secrets
from harness.trace.events import (
    Fatal,
    HostVariables,
    LoadFailure,
    Missing,
    Play,
    TaskRun,
    TaskStarted,
    TemplatingKind,
    UnparsedInventory,
    Warned,
)
from harness.trace.refusal import Refusal
from harness.trace.sources import Sources
from harness.trace.values import Value


@dataclass(eq=False)
class Trace:
    """Secrets have been taken out of everything here. Tasks are in the order that they ended."""

    ansible: str = ""
    python: str = ""
    ready: bool = False
    templating: TemplatingKind = "text"
    plays: list[Play] = field(default_factory=list)
    plays_without_hosts: list[Play] = field(default_factory=list)
    tasks: list[TaskRun] = field(default_factory=list)
    unfinished: list[TaskStarted] = field(default_factory=list)
    # The last value stored under each name by gathering, `set_fact`, `register` or `include_vars`.
    facts: dict[str, dict[str, Value]] = field(default_factory=dict)
    hosts: list[HostVariables] = field(default_factory=list)
    # None if Ansible ended before its recap.
    failed_hosts: set[str] | None = None
    fatal: Fatal | None = None
    unparsed: list[UnparsedInventory] = field(default_factory=list)
    # The controller's, and then each task's. One may stand here for every host.
    warnings: list[Warned] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    # The configured cache plugin, if an empty cache stood in for it.
    unread_fact_cache: str | None = None
    # By the plugin's file, since every worker may try to load it.
    load_failures: dict[str, LoadFailure] = field(default_factory=dict)
    missing: list[Missing] = field(default_factory=list)
    # By file, the steps from line to line that plugin code took, if coverage is being measured.
    arcs: dict[str, set[tuple[int, int]]] = field(default_factory=dict)
    probe_failures: list[str] = field(default_factory=list)
    # What the run read in place of these files.
    overlay: Mapping[Path, bytes] = field(default_factory=dict)
    secrets: Secrets = field(default_factory=Secrets, repr=False)

    def __repr__(self) -> str:
        return f"<Trace of {len(self.tasks)} task runs on Ansible {self.ansible}>"

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.secrets, self.overlay)

    @cached_property
    def tasks_by_host(self) -> dict[str, list[TaskRun]]:
        by_host: dict[str, list[TaskRun]] = {}
        for task in self.tasks:
            by_host.setdefault(task.host, []).append(task)
        return by_host

    @cached_property
    def hosts_by_name(self) -> dict[str, HostVariables]:
        """Of `hosts`, the real ones, without those that stand for an empty group."""
        return {host.name: host for host in self.hosts if not host.is_group}

    def position(self, task: TaskRun) -> int:
        return self._positions[task]

    def setter_of(self, before: TaskRun, host: str, name: str) -> tuple[TaskRun, int | None] | None:
        """`run_once` and `delegate_facts` store on other hosts than the one that ran the task."""
        own = self.tasks_by_host.get(host, [])
        for tasks in (own, self.tasks):
            end = self.position(before)
            for task in reversed(tasks):
                if self.position(task) >= end:
                    continue
                if name in task.register:
                    return task, None
                for index in reversed(range(len(task.attempts))):
                    facts = (result := task.attempts[index].result) and result.at("ansible_facts")
                    if facts and (facts.at(name) or facts.at("ansible_" + name)):
                        return task, index
        return None

    @cached_property
    def _positions(self) -> dict[TaskRun, int]:
        return {task: index for index, task in enumerate(self.tasks)}

    @cached_property
    def failures(self) -> list[TaskRun]:
        """For each host that ended as failed, the task that did it. Not ignored or rescued ones."""
        last = {task.host: task for task in self.tasks if task.failed and not task.ignore_errors}
        return [
            task
            for host, task in last.items()
            if self.failed_hosts is None or host in self.failed_hosts
        ]

    @cached_property
    def stubbed_calls(self) -> int:
        return sum(call.source != "real" for task in self.tasks for call in task.calls)

    @property
    def truncated(self) -> bool:
        return any(task.truncated for task in self.tasks)

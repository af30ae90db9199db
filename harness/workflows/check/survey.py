"""How far a check reaches: the project's files, the tasks that were forced, the systems."""

import functools
import os
from pathlib import Path

from harness.case import Case
from harness.diagnosis.latent.hazard import Hazard
from harness.diagnosis.latent.plugins import is_of_a_collection, missing_plugin
from harness.diagnosis.latent.vocabulary import ProjectFiles, role_of
from harness.paths import real_shown_path
from harness.runner.result import CellResult
from harness.source.file import SourceFile
from harness.source.inventories import VARS_FOLDERS
from harness.trace.events import Origin, TaskRun
from harness.workflows.check.inspection import InspectedCase
from harness.workflows.forced import Coverage, Obstacle
from harness.workflows.project import extent, systems
from harness.workflows.project.plan import Plan, Subject

_GUIDES = frozenset({"molecule", "test", "tests", "examples", "example", "docs", "doc"})
_NOT_READ = frozenset({"ansible_collections", "node_modules", "files"})
_DOCUMENTS = (".md", ".rst", ".txt", ".adoc")
# Scripts that start Ansible show what it is given.
_LAUNCHERS = ("Makefile", "Vagrantfile", ".sh", ".kitchen.yml", ".travis.yml", ".gitlab-ci.yml")
_CODE = (".yml", ".yaml", ".j2", ".ini", ".py")
# Any file in these is code, whatever its name.
_OF_CODE = frozenset({"templates", "vars", "defaults", "inventory", "inventories", *VARS_FOLDERS})
_LARGEST = 1 << 20
_MOST_FILES = 20_000


def files_of(plan: Plan, base: Case) -> ProjectFiles:
    """All below what the user named, with the roles beside a named role and the inventories."""
    tops = {
        *(path.parent for path in plan.playbooks),
        *plan.playbooks.values(),
        *plan.roles.values(),
    }
    tops |= {role.parent.parent for role in plan.roles if role.parent.name == "roles"}
    inventories = (base.cwd / source for source in base.inventory)
    tops |= {path if path.is_dir() else path.parent for path in inventories if path.exists()}
    resolved = {top.resolve() for top in tops}
    found = ProjectFiles([], [])
    for top in sorted(top for top in resolved if resolved.isdisjoint(top.parents)):
        _add_files(top, found)
    return found


def _add_files(top: Path, found: ProjectFiles) -> None:
    for name, folders, names in os.walk(top):
        parts = Path(name).relative_to(top).parts
        is_left_out = "pyvenv.cfg" in names or len(found.code) > _MOST_FILES
        folders[:] = sorted(sub for sub in folders if sub[0] != "." and sub not in _NOT_READ)
        if is_left_out:
            folders.clear()
            continue
        for file in (Path(name, file) for file in sorted(names)):
            if file.is_file() and file.stat().st_size <= _LARGEST:
                _add_file(file, parts, found)


def _add_file(file: Path, folders: tuple[str, ...], found: ProjectFiles) -> None:
    is_code = file.suffix in _CODE or file.name == "hosts" or not _OF_CODE.isdisjoint(folders)
    is_document = file.suffix in _DOCUMENTS and "templates" not in folders
    is_meta = folders[-1:] == ("meta",)
    if is_document and "CHANGE" in file.name.upper():
        # It tells of names that are gone.
        return
    is_launcher = file.name.endswith(_LAUNCHERS) and "templates" not in folders
    if is_document or is_launcher or (is_code and (is_meta or not _GUIDES.isdisjoint(folders))):
        found.guides.append(SourceFile(str(file)))
    elif is_code:
        found.code.append(SourceFile(str(file)))
    if is_meta and file.stem == "main":
        # Its dependencies may be given variables.
        found.code.append(SourceFile(str(file)))


def inspected(subject: Subject, result: CellResult) -> InspectedCase:
    problem = result.problem
    if problem is None and result.trace.fatal:
        problem = result.trace.fatal.message
    is_broken = result.outcome == "error" and not result.is_bad_input
    problem = problem if result.outcome == "error" or result.trace.fatal else None
    return InspectedCase(subject.name, problem, is_broken, subject.is_optional)


class Survey:
    """Gathers, case by case, what the forced runs came by."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.parts: list[Coverage] = []
        self._visitors: dict[Origin | None, set[str]] = {}

    def add(self, subject: Subject, result: CellResult) -> None:
        plays = {play.origin[:2] for play in result.trace.plays if play.origin}
        for task in result.trace.tasks:
            self._visitors.setdefault(task.origin, set()).add(_system_of(subject))
            if (origin := task.origin) and origin.line and origin[:2] not in plays:
                place = _shown(origin.file, self._plan.cwd), origin.line
                self.parts.append(Coverage({place: _obstacle(task)}))

    def is_the_projects(self, file: str | None) -> bool:
        """Not so for a made-up play, a role's tests, or a role that is installed elsewhere."""
        plan = self._plan
        if file is None or extent.is_below(file, plan.scratch):
            return False
        path = Path(file).resolve()
        for top in (*plan.roles, *(top.resolve() for top in plan.playbooks.values())):
            if path.is_relative_to(top):
                return path.relative_to(top).parts[0] not in ("molecule", "tests")
        return any(path.is_relative_to(playbook.resolve().parent) for playbook in plan.playbooks)

    def meant_for(self, hazard: Hazard, subjects: list[Subject]) -> list[Subject]:
        """Those whose system the task's role supports. All of them, if no system escapes."""
        if not self.telling_systems(hazard, subjects):
            return subjects
        role = role_of(hazard.stop.task.origin)
        return [
            subject
            for subject in subjects
            if not role or systems.supports(Path(role), subject.case.system)
        ]

    def telling_systems(self, hazard: Hazard, subjects: list[Subject]) -> tuple[str, ...]:
        """The systems of these cases, unless it is at fault on all that were tried."""
        own = dict.fromkeys(map(_system_of, subjects))
        is_on_all = self._visitors[hazard.stop.task.origin] <= own.keys()
        return () if is_on_all and not hazard.is_of_its_system else tuple(own)


_shown = functools.lru_cache(maxsize=4096)(real_shown_path)


def _system_of(subject: Subject) -> str:
    return systems.label_of(subject.case.system)


def _obstacle(task: TaskRun) -> Obstacle | None:
    for evaluation in task.evaluations:
        if evaluation.fault == "refused":
            return Obstacle("refused", error=evaluation.error or "")
        plugin = missing_plugin(task, evaluation)
        if plugin and is_of_a_collection(plugin):
            return Obstacle("missing plugin", plugin)
    return None

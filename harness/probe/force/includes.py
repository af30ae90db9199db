"""Has Ansible load what a task includes, and finds the task files that nothing included."""

from __future__ import annotations

import collections
import glob
import os
import re
from collections.abc import Iterator
from typing import Any, ClassVar

from ansible.playbook.block import Block
from ansible.playbook.handler import Handler
from ansible.playbook.helpers import load_list_of_blocks
from ansible.playbook.role_include import IncludeRole
from ansible.playbook.task import Task
from ansible.playbook.task_include import TaskInclude

from ..observe.origins import origin_of_task, real_path
from .engine import load_trusted
from .evaluations import Needs

# This also ends a file that includes itself.
MOST_LOADS = 6
_TAGS = re.compile(r"\{[{%].*[%}]\}", re.DOTALL)

# No link changes in a forced run, and each visit asks for several.


def is_include(task: Any) -> bool:
    return isinstance(task, TaskInclude)


def is_static(task: Any) -> bool:
    """An import is gone once the play is loaded, and its tasks have taken on its keywords."""
    return is_include(task) and bool(task.statically_loaded)


def file_of(task: Any) -> str | None:
    origin = origin_of_task(task)
    return origin and real_path(origin[0])


class Files:
    """The task files of one play, as one host goes through it."""

    # The real paths of the files in which a template has been rendered, in any play of the run.
    rendered: ClassVar[set[str]] = set()

    def __init__(self, play: Any, variable_manager: Any) -> None:
        self.visited: set[str | None] = set()
        self._play = play
        self._variable_manager = variable_manager
        self._loader = variable_manager._loader
        self._loads: collections.Counter[Any] = collections.Counter()
        # Those of the made-up items for which a file is being loaded.
        self._variants: tuple[str, ...] = ()
        # Where more files may be, each with the task that would be their parent, and its needs.
        self._patterns: dict[str, tuple[Any, Needs]] = {}
        self._roles: dict[str, Any] = {}

    def search_path(self, task: Any) -> list[str]:
        return list(dict.fromkeys([*task.get_search_path(), self._loader.get_basedir()]))

    def note_visit(self, task: Any) -> None:
        self.visited.add(file_of(task))
        if task._role:
            self._roles.setdefault(task._role._role_path, task._role)

    def note_pattern(self, include: Any, needs: Needs) -> None:
        """`{{ backend }}.yml` may name any of the files beside the one that it names now."""
        written = str(include.args.get("_raw_params") or include.args.get("file") or "")
        if isinstance(include, IncludeRole) or not _TAGS.search(written):
            return
        pattern = "*".join(map(glob.escape, _TAGS.split(written)))
        if not pattern.startswith("*/") and not os.path.isabs(pattern):
            for folder in self._folders(include)[:1]:
                place = os.path.join(glob.escape(folder), pattern)
                self._patterns.setdefault(place, (include, needs))

    def load(
        self, include: Any, arguments: dict[str, Any], own: dict[str, Any], needs: Needs
    ) -> list[Any]:
        """The blocks that an include gives, with `own` as the variables of its loop."""
        self._variants = tuple(text for kind, text in needs if kind == "made up")
        parent = include.copy(exclude_parent=True)
        parent._parent = include._parent
        parent.vars = {**parent.vars, **own}
        if isinstance(include, IncludeRole):
            return self._load_role(parent, arguments)
        name = str(arguments.get("_raw_params") or arguments.get("file"))
        paths = [os.path.join(folder, name) for folder in self._folders(include)]
        return self._load_file(next(filter(os.path.isfile, paths), paths[0]), parent, parent._role)

    def left_out(self) -> Iterator[tuple[list[Any], Needs]]:
        """The blocks of each file that has not been visited by the time its turn comes."""
        while True:
            waiting = self._waiting()
            if not waiting:
                return
            # One that another includes is best visited from there, in the variables it gets.
            texts = {file: self._text(file) for file in waiting}
            file = min(waiting, key=lambda each: _is_named_in(each, texts))
            self.visited.add(file)
            self._variants = ()
            parent, role, needs = waiting[file]
            try:
                blocks = self._load_file(file, parent, role)
            except Exception:
                # It may be no task file at all. If it is, its tasks count as unreached.
                continue
            yield blocks, (*needs, ("included", os.path.basename(file)))

    def templates_left_out(self) -> Iterator[Any]:
        """A task for each template of a role that nothing has rendered or included."""
        for path, role in self._roles.items():
            pattern = os.path.join(glob.escape(path), "templates", "**", "*")
            files = sorted(filter(os.path.isfile, glob.glob(pattern, recursive=True)))
            texts = {file: self._text(file) for file in files}
            for file in files:
                if real_path(file) in self.rendered or _is_named_in(file, texts):
                    continue
                task = Task(block=Block(play=self._play, role=role), role=role)
                task.name = os.path.relpath(file, path)
                task.action, task.args = "template", {"src": file}
                task.get_path = lambda file=file: f"{file}:0"
                task.set_loader(self._loader)
                yield task

    def _waiting(self) -> dict[str, tuple[Any, Any, Needs]]:
        found: dict[str, tuple[Any, Any, Needs]] = {}
        for pattern, (include, needs) in self._patterns.items():
            for file in sorted(glob.glob(pattern)):
                found.setdefault(real_path(file), (include, include._role, needs))
        for path, role in self._roles.items():
            pattern = os.path.join(glob.escape(path), "tasks", "**", "*")
            for file in sorted(glob.glob(pattern, recursive=True)):
                found.setdefault(real_path(file), (None, role, ()))
        return {
            file: found[file]
            for file in found
            if file.endswith((".yml", ".yaml")) and file not in self.visited
        }

    def _text(self, file: str) -> str:
        try:
            with open(file, errors="replace") as source:
                return source.read()
        except OSError:
            return ""

    def _folders(self, include: Any) -> list[str]:
        """Beside each file on the way to this include, then in the role, then by the playbook."""
        folders, task = [], include
        while task is not None:
            file = file_of(task) if is_include(task) else None
            if file:
                folders.append(os.path.dirname(file))
            task = task._parent
        if include._role:
            role = include._role._role_path
            folders += [os.path.join(role, "tasks"), role]
        return [*folders, self._loader.get_basedir()]

    def _is_due(self, key: Any) -> bool:
        """Made-up items must not use up the loads that real ones need."""
        self._loads[key, self._variants] += 1
        return self._loads[key, self._variants] <= (1 if self._variants else MOST_LOADS)

    def _load_file(self, file: str, parent: Any, role: Any) -> list[Any]:
        if not self._is_due(real_path(file)):
            return []
        blocks = load_list_of_blocks(
            load_trusted(self._loader, file) or [],
            play=self._play,
            parent_block=parent and parent.build_parent_block(),
            role=role,
            use_handlers=isinstance(parent, Handler),
            loader=self._loader,
            variable_manager=self._variable_manager,
        )
        return list(blocks)

    def _load_role(self, include: Any, arguments: dict[str, Any]) -> list[Any]:
        include._role_name = arguments.get("name") or arguments.get("role")
        include._from_files = {
            kind: arguments.get(kind + "_from", name) for kind, name in include._from_files.items()
        }
        if not self._is_due((include._role_name, *include._from_files.values())):
            return []
        blocks, _handlers = include.get_block_list(
            play=self._play, variable_manager=self._variable_manager, loader=self._loader
        )
        return list(blocks)


def _is_named_in(file: str, texts: dict[str, str]) -> bool:
    name = os.path.basename(file)
    return any(name in text for other, text in texts.items() if other != file)


def own_folders(task: Any) -> list[str]:
    """Those of its roles and its file, where Ansible looks before it tries the playbook's."""
    folders: list[str] = task.get_search_path()
    return folders[: folders.index(os.path.dirname(task.get_path())) + 1]

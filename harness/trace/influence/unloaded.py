"""Reads the files that an include might have loaded, had a made-up result not decided otherwise.

Only the names that they set and the places of their tasks are taken. A template in a file's name
matches any text, and what cannot be found or read is reported as not known.
"""

import glob
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from harness.source import jinja, layout, playbook, yaml
from harness.source.plugin_names import short_name
from harness.trace.events import Origin, Play
from harness.trace.influence.files import as_pattern
from harness.trace.model import Trace
from harness.trace.outline import PlannedTask
from harness.trace.values import Value

INCLUDES = frozenset(
    {"include", "include_tasks", "include_role", "include_vars", "import_tasks", "import_role"}
)
# The variables with which a path may start, and which no result bears on.
FOLDERS = frozenset({"playbook_dir", "role_path"})
_NO_ACTIONS = playbook.PLAIN_KEYWORDS | playbook.CONDITIONS | playbook.DATA_KEYWORDS | {"vars"}
_OF_ROLES = ("tasks", "handlers", "meta")
_MOST_FILES = 500


class UnloadedContents(NamedTuple):
    tasks: list[PlannedTask]
    variables: list[str]
    is_complete: bool


class Unloaded:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._contents: dict[tuple[int, Origin | None], UnloadedContents] = {}
        self._is_own: dict[tuple[str, str | None], bool] = {}

    def contents(self, include: PlannedTask) -> UnloadedContents:
        key = include.play, include.origin
        if key not in self._contents:
            self._contents[key] = self._read(include)
        return self._contents[key]

    def group_variables(self, task: PlannedTask, group: str) -> list[str]:
        """The names that `group_vars` beside the playbook sets for groups of this pattern."""
        patterns = (f"group_vars/{group}{ending}" for ending in ("", ".*", "/*"))
        files = (file for pattern in patterns for file in _matches(self._top(task), pattern))
        return [name for file in files if "group_vars/all" not in file for name in self._keys(file)]

    def variables_in(self, play: Play, vars_file: str) -> list[str]:
        """The names in the files that an entry of `vars_files` may stand for, or `*` for any."""
        top = Path(play.origin.file).parent if play.origin else None
        files = [file for path in _paths_for(vars_file, "vars") for file in _matches(top, path)]
        if not files or as_pattern(vars_file) == "*" or not self._are_legible(files):
            return ["*"]
        return [name for file in files for name in self._keys(file)]

    def templates_in(self, play: Play, keyword: str) -> list[str]:
        if play.origin is None:
            return []
        file = self._trace.sources.file(play.origin.file)
        # Most playbooks have no such template, and need not be parsed.
        if not re.search(rf"\b{keyword}\W*:(?:.*\{{\{{|\s*$|\s*[#>|\[])", file.text, re.MULTILINE):
            return []
        root = file.root
        plays = (node for _, node in yaml.entries(root)) if root else ()
        own = next((node for node in plays if yaml.position(node)[0] == play.origin.line), None)
        return list(filter(jinja.has_tags, _texts(yaml.at(own, keyword))))

    def is_own_action(self, task: PlannedTask) -> bool:
        """Whether the module or its action plugin is the project's, and so may set any fact."""
        name = glob.escape(task.short_action)
        patterns = (f"library/{name}", f"library/{name}.*", f"action_plugins/{name}.py")
        key = name, task.origin and task.origin.file
        if key not in self._is_own:
            tops = self._folders(task)
            self._is_own[key] = any(_matches(top, path) for top in tops for path in patterns)
        return self._is_own[key]

    def _read(self, include: PlannedTask) -> UnloadedContents:
        if include.short_action.endswith("_role"):
            return self._read_role(include)
        is_vars = include.short_action == "include_vars"
        if is_vars and (name := _option(include, "name")):
            return UnloadedContents([], [as_pattern(name)], is_complete=True)
        written = _option(include, "_raw_params", "file")
        below = "vars" if is_vars else "tasks"
        paths = _paths_for(written, below)
        if folder := _option(include, "dir"):
            paths = [f"{path}/**/*" for path in _paths_for(folder, below)]
        files = [
            file for top in self._folders(include) for path in paths for file in _matches(top, path)
        ]
        # Outside a role, such a name may lead anywhere.
        is_bounded = as_pattern(written).removeprefix("*/") != "*" or include.role is not None
        is_complete = bool(files) and is_bounded and self._are_legible(files)
        if is_vars:
            names = [name for file in files for name in self._keys(file)]
            return UnloadedContents([], names, is_complete)
        tasks = [task for file in dict.fromkeys(files) for task in self._tasks(file, include)]
        return UnloadedContents(tasks, [], is_complete)

    def _read_role(self, include: PlannedTask) -> UnloadedContents:
        name = as_pattern(_option(include, "role", "name", "_raw_params"))
        entry = as_pattern(_option(include, "tasks_from")) or "main"
        tasks: list[PlannedTask] = []
        variables: list[str] = []
        is_complete = False
        for top in self._folders(include):
            for role in (f"roles/{name}", name if "/" in name else f"../{name}"):
                for file in _matches(top, f"{role}/tasks/{entry.partition('.')[0]}.y*ml"):
                    tasks += self._dependencies(Path(file).parent.parent, include)
                    tasks += self._tasks(file, include)
                    is_complete = True
                if any(task.notify for task in tasks):
                    for file in _matches(top, f"{role}/handlers/main.y*ml"):
                        tasks += self._tasks(file, include)
                if include.args.at("public") or include.short_action == "import_role":
                    for folder in ("defaults", "vars"):
                        files = _matches(top, f"{role}/{folder}/main.y*ml")
                        variables += [key for file in files for key in self._keys(file)]
        return UnloadedContents(tasks, variables, is_complete)

    def _dependencies(self, role: Path, include: PlannedTask) -> Iterator[PlannedTask]:
        """Each as an include like the one of the role itself."""
        meta = self._trace.sources.file(str(role / "meta/main.yml"))
        needed = yaml.at(meta.root, "dependencies")
        for _, node in yaml.entries(needed) if needed else ():
            origin = Origin(meta.path, yaml.position(node)[0], None)
            yield replace(include, origin=origin, args=_arguments(node), register=[], notify=[])

    def _top(self, task: PlannedTask) -> Path | None:
        origin = self._trace.plays[task.play].origin
        return Path(origin.file).parent if origin else None

    def _folders(self, task: PlannedTask) -> list[Path]:
        """The task's own folder, its role's, and the playbook's."""
        own = Path(task.origin.file).parent if task.origin else None
        above = (own, *own.parents) if own else ()
        role = next((part.parent for part in above if part.name in _OF_ROLES), None)
        return list(dict.fromkeys(filter(None, (own, role, self._top(task)))))

    def _are_legible(self, files: list[str]) -> bool:
        return not any(map(self._trace.sources.is_encrypted, files))

    def _keys(self, file: str) -> list[str]:
        root = self._trace.sources.file(file).root
        return [str(key.value) for key, _ in yaml.entries(root) if key] if root else []

    def _tasks(self, file: str, include: PlannedTask) -> Iterator[PlannedTask]:
        for node in () if layout.is_playbook(Path(file)) else layout.tasks_in(Path(file)):
            keys = {str(key.value): value for key, value in yaml.entries(node) if key}
            actions = (key for key in keys if key not in _NO_ACTIONS and not playbook.is_loop(key))
            action = next(actions, "")
            register, notify = keys.get("register"), keys.get("notify")
            yield PlannedTask(
                number=-1,
                play=include.play,
                origin=Origin(file, yaml.position(node)[0], None),
                action=short_name(action),
                args=_arguments(keys.get(action)),
                role=include.role,
                sections=include.sections,
                register=[register.value] if isinstance(register, yaml.ScalarNode) else [],
                notify=[Value("str", text=text) for text in _texts(notify)],
                is_for_others="run_once" in keys or "delegate_facts" in keys,
                is_delegated=not keys.keys().isdisjoint({"delegate_to", "connection"}),
            )


def _option(task: PlannedTask, *names: str) -> str:
    given = filter(None, map(task.args.at, names))
    return next((value.text for value in given if value.text), "")


def _paths_for(written: str, below: str) -> list[str]:
    """Patterns for what a name may stand for, from the folder of a playbook or a role."""
    pattern = as_pattern(written)
    relative = pattern.removeprefix("*/")
    paths = [relative, f"{below}/{relative}"]
    if relative.startswith("*"):
        paths.append(f"{below}/*/{relative}")
    elif relative != pattern and FOLDERS.isdisjoint(re.findall(r"\w+", written)):
        paths += (f"*/{relative}", f"*/*/{relative}")
    # A name that is all template would match the playbook and everything beside it.
    return [path for path in paths if path != "*"]


def _matches(top: Path | None, pattern: str) -> list[str]:
    if top is None or not pattern:
        return []
    found = itertools.islice(glob.iglob(pattern, root_dir=top, recursive=True), _MOST_FILES)
    paths = (os.path.normpath(top / name) for name in found)
    return sorted(filter(os.path.isfile, paths))


def _texts(node: yaml.Node | None) -> list[str]:
    return [part.value for _, part in yaml.walk(node) if isinstance(part, yaml.ScalarNode)]


def _arguments(node: yaml.Node | None) -> Value:
    """Each as text, which is all that names and paths need."""
    texts: dict[str, str] = {}
    if isinstance(node, yaml.ScalarNode):
        texts["_raw_params"] = node.value
        pairs = (word.partition("=") for word in playbook.argument_words(node.value))
        texts.update((key, text.strip("'\"")) for key, sign, text in pairs if sign)
    elif node:
        entries = yaml.entries(node)
        texts.update((str(key.value), " ".join(_texts(value))) for key, value in entries if key)
    return Value("dict", members={key: Value("str", text=text) for key, text in texts.items()})

"""The part of an upgrade's patch that rewrites deprecated features.

It is made on top of the fixes for changes, and proven in the same way: both releases must give
for every expression what they gave before. A use counts as patched once its warning is gone.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from harness.diagnosis.finding import Choice
from harness.fixes.deprecations import Feature, Rewrite, feature_of, rewrites_in
from harness.fixes.files import edited_files
from harness.paths import real_shown_path
from harness.source.definitions import definitions_in
from harness.source.file import SourceFile
from harness.trace.events import TaskRun
from harness.workflows.forced import Deprecation
from harness.workflows.upgrade.proof import Prover
from harness.workflows.upgrade.reach import Overlay
from harness.workflows.upgrade.results import Line, UpgradeResult

_MOST_TRIALS = 4


class DeprecationPatch:
    """`overlay` has the fixes so far, and `is_usable` says whether a patch can hold a file."""

    def __init__(
        self, upgrade: UpgradeResult, overlay: Overlay, is_usable: Callable[[Overlay], bool]
    ) -> None:
        self._upgrade = upgrade
        self._is_usable = is_usable
        self.overlay = overlay
        self._features: set[Feature] = set()
        self._features.update(
            filter(None, (feature_of(use.message) for use in upgrade.deprecations))
        )
        self._tasks: list[TaskRun] = []
        if self._features:
            results = (result for check in upgrade.checks for result in check.results[1::2])
            self._tasks = [task for result in results for task in result.trace.tasks]
        self._files = self._rendered_files()
        gathered = {name for task in self._tasks if task.calls for name in task.stored_facts}
        # `ansible_local` keeps its name among the facts, and stays a variable.
        gathered = {name for name in gathered if name.startswith("ansible_")} - {"ansible_local"}
        self._overridden = gathered & set(self._names_set_by_project())
        self._facts = gathered - self._overridden
        self._gone: set[Deprecation] = set()

    def prove(self, prover: Prover, cured: set[Line]) -> None:
        """Takes the rewrites into `overlay`, without those at whose lines a trial finds harm."""
        rewrites = {file: list(self._rewrites(file)) for file in self._files}
        rewrites = {file: own for file, own in rewrites.items() if self._can_hold(own)}
        for _ in range(_MOST_TRIALS):
            edited = self._edited([rewrite for own in rewrites.values() for rewrite in own])
            if not edited:
                return
            verdict = prover.verdict({**self.overlay, **edited}, [])
            at_fault = verdict.harmed | (verdict.differing & cured)
            if not at_fault:
                self.overlay = {**self.overlay, **edited}
                names = {self._name(file) for file in edited}
                left = {(use.message, use.file, use.line) for use in verdict.deprecations}
                for use in self._upgrade.deprecations:
                    if use.file in names and (use.message, use.file, use.line) not in left:
                        self._gone.add(use)
                return
            rewrites = self._without(rewrites, at_fault)

    def marked(self, use: Deprecation) -> Deprecation:
        feature = feature_of(use.message)
        if feature and use in self._gone:
            return replace(use, patched=True)
        names = self._overridden.intersection(re.findall(r"\w+", use.code))
        if feature != "injected facts" or not names:
            return use
        choices = (Choice(_as_a_choice(name), use.file, use.line) for name in sorted(names))
        return replace(use, choices=tuple(choices))

    def _rendered_files(self) -> dict[Path, bool]:
        """Each file in which a template ran, with whether the whole file is one."""
        origins = {render.origin for task in self._tasks for render in task.renders}
        files: dict[Path, bool] = {}
        for origin in filter(None, origins):
            file = Path(origin.file).resolve()
            is_yaml = bool(origin.column) and file.suffix != ".j2" and "templates" not in file.parts
            if file.is_file() and file.suffix != ".ini":
                files[file] = files.get(file, True) and not is_yaml
        return dict(sorted(files.items()))

    def _names_set_by_project(self) -> Iterator[str]:
        for task in self._tasks:
            yield from task.set_fact_names
            for variable in task.variables:
                if any(layer.source != "facts" for layer in variable.layers):
                    yield variable.name
        for file, is_template in self._files.items():
            if not is_template:
                yield from (found.name for found in definitions_in(self._source(file)))

    def _source(self, file: Path) -> SourceFile:
        return SourceFile(str(file), self.overlay.get(file))

    def _name(self, file: Path) -> str:
        return real_shown_path(str(file), self._upgrade.cwd)

    def _rewrites(self, file: Path) -> Iterator[Rewrite]:
        source = self._source(file)
        return rewrites_in(source, self._features, self._facts, is_template=self._files[file])

    def _can_hold(self, rewrites: list[Rewrite]) -> bool:
        return bool(rewrites) and self._is_usable(self._edited(rewrites))

    def _edited(self, rewrites: list[Rewrite]) -> Overlay:
        edits = [edit for rewrite in rewrites for edit in rewrite.fix.edits]
        return edited_files(edits, self._upgrade.cwd, self.overlay)

    def _without(
        self, rewrites: dict[Path, list[Rewrite]], at_fault: set[Line]
    ) -> dict[Path, list[Rewrite]]:
        """Those on other lines. Harm that shows elsewhere came by a variable or a template."""
        kept = {}
        for file, own in rewrites.items():
            lines = {line for name, line in at_fault if name == self._name(file)}
            kept[file] = [rewrite for rewrite in own if lines.isdisjoint(rewrite.lines)]
        if kept != rewrites:
            return kept
        with_tasks = {Path(task.origin.file).resolve() for task in self._tasks if task.origin}
        kept = {file: own for file, own in rewrites.items() if file in with_tasks}
        return kept if kept != rewrites else {}


def _as_a_choice(name: str) -> str:
    fact = f"ansible_facts['{name.removeprefix('ansible_')}']"
    return f"write `{fact}`, unless the project's own `{name}` is meant to take its place"

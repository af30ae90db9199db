"""A private copy of a case's project in which some files differ. The user's files stay as they are.

The copy mirrors the file system from its root, so that a path such as `../roles` leads where it
did. Only the folders on the way to a changed file are real; all else is a link to the original.
"""

import contextlib
import dataclasses
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from harness.runner.case import Case, StrPath

_ABSOLUTE_PATH = re.compile(r"(?<![\w.~/}-])/[^\s:,=\"']+")


@contextlib.contextmanager
def scratch_copy(case: Case, replaced: Mapping[Path, bytes]) -> Iterator[Case]:
    """The same case, on a copy in which each of the `replaced` files has the content given."""
    with tempfile.TemporaryDirectory(prefix="ansible-harness-") as folder:
        mirror = _Mirror(Path(folder).resolve())
        cwd = case.cwd.resolve()
        sources = [
            cwd / source
            for source in (case.playbook, *case.inventory)
            if source and "," not in os.fspath(source)
        ]
        mirror.open(cwd)
        for source in filter(Path.is_dir, sources):
            mirror.open(source.resolve())
        # Ansible follows a link to a playbook or inventory, and would be back among the originals.
        contents = {source: source.read_bytes() for source in sources if source.is_file()}
        for file, content in {**contents, **replaced}.items():
            for spelling in {Path(os.path.normpath(file)), file.resolve()}:
                mirror.write(spelling, replaced.get(file.resolve(), content))
        if (config := cwd / "ansible.cfg").is_file():
            text = mirror.redirect(os.fsdecode(config.read_bytes()))
            mirror.write(config, os.fsencode(text))
        settings = {
            name: value
            for name, value in {**os.environ, **case.env}.items()
            if name.startswith("ANSIBLE_") and value
        }

        def moved(path: StrPath) -> StrPath:
            return mirror.of(Path(path)) if os.path.isabs(path) else path

        yield dataclasses.replace(
            case,
            cwd=mirror.of(cwd),
            playbook=case.playbook and moved(case.playbook),
            inventory=[moved(source) for source in case.inventory],
            plugin_folders=[moved(folder) for folder in case.plugin_folders],
            ansible_args=[mirror.redirect(word) for word in case.ansible_args],
            env={**case.env, **{name: mirror.redirect(value) for name, value in settings.items()}},
        )


class _Mirror:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._opened: set[Path] = set()
        self._written: set[Path] = set()

    def of(self, path: Path) -> Path:
        return self._root / path.relative_to(path.anchor)

    def open(self, folder: Path) -> None:
        """Make the folder and those above it real folders, so that nothing written escapes."""
        for each in (*reversed(folder.parents), folder):
            if each not in self._opened:
                self._opened.add(each)
                copy = self.of(each)
                if copy.is_symlink():
                    copy.unlink()
                copy.mkdir(0o700, exist_ok=True)
                with contextlib.suppress(PermissionError):
                    for entry in each.iterdir():
                        (copy / entry.name).symlink_to(entry)

    def write(self, file: Path, content: bytes) -> None:
        self.open(file.parent)
        copy = self.of(file)
        copy.unlink(missing_ok=True)
        copy.write_bytes(content)
        copy.chmod(file.stat().st_mode | 0o600)
        self._written.add(file)

    def redirect(self, text: str) -> str:
        """Point absolute paths at the copy, where they lead to a file that differs there."""

        def moved(match: re.Match[str]) -> str:
            leads_to_change = any(file.is_relative_to(match[0]) for file in self._written)
            return str(self.of(Path(match[0]))) if leads_to_change else match[0]

        return _ABSOLUTE_PATH.sub(moved, text)

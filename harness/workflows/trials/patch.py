"""Writes the edited contents of files as a patch for `git apply`."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from harness.outputs import OutputFile
from harness.runner.result import CellResult
from harness.secrets import Secrets


class _Hunk(NamedTuple):
    """Changed lines and their context, each with its sign. `start` counts old lines from 0."""

    start: int
    lines: list[str]

    def side(self, sign: str) -> list[str]:
        return [line[1:] for line in self.lines if line[0] in (" ", sign)]


def secrets_of(runs: Iterable[CellResult]) -> Secrets:
    secrets = Secrets()
    for run in runs:
        secrets.take_over(run.trace.secrets)
    return secrets


def patch_of(files: Mapping[Path, bytes], secrets: Secrets, folder: Path = Path()) -> str:
    """A patch that applies in `folder`, and gives the files these contents.

    A change that `git apply` would refuse, or that stands beside a secret, becomes a comment.
    """
    return "".join(
        line for file in sorted(files) for line in _file_patch(file, files[file], secrets, folder)
    )


def patch_file(path: Path) -> OutputFile:
    return OutputFile(path, "patch", _is_patch)


def _is_patch(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.match(rb"--- a/|# .*: left out, since", file.readline(8192)))


def _file_patch(file: Path, content: bytes, secrets: Secrets, folder: Path) -> Iterator[str]:
    old, new = (text.decode("utf-8", "surrogateescape") for text in (file.read_bytes(), content))
    name = os.path.relpath(file, folder)
    obstacle = _obstacle(name)
    if not name.isprintable():
        name = ascii(name)
    applicable = []
    for hunk in _hunks(old, new):
        changed = [line for line in hunk.lines if line[0] != " "]
        place = f"# {name}:{hunk.start + 1}: left out, since"
        if _has_secret(changed, secrets):
            yield f"{place} a secret stands beside it. Make this fix by hand.\n"
        elif _has_secret(hunk.lines, secrets):
            yield f"{place} a secret stands beside it. Make this fix by hand:\n"
            yield from (f"#   {line.rstrip()}\n" for line in changed)
        elif obstacle:
            yield f"{place} {obstacle}. Make this fix by hand:\n"
            yield from (f"#   {line.rstrip()}\n" for line in hunk.lines)
        else:
            applicable.append(hunk)
    if not applicable:
        return
    if " " in name:
        # A tab ends a name that has spaces in it.
        name += "\t"
    yield f"--- a/{name}\n+++ b/{name}\n"
    added = 0
    for hunk in applicable:
        before, after = len(hunk.side("-")), len(hunk.side("+"))
        yield f"@@ -{hunk.start + 1},{before} +{hunk.start + added + 1},{after} @@\n"
        added += after - before
        for line in hunk.lines:
            yield line
            if not line.endswith("\n"):
                yield "\n\\ No newline at end of file\n"


def _has_secret(lines: list[str], secrets: Secrets) -> bool:
    hunk = _Hunk(0, lines)
    text = "".join((*hunk.side("-"), *hunk.side("+")))
    return secrets.scrub_source(text) != text


def _obstacle(name: str) -> str | None:
    """Why a patch cannot name this file."""
    if Path(name).parts[0] == os.pardir:
        return "the file is outside the working folder"
    if not name.isprintable():
        return "the file's name has a control character"
    return None


def _hunks(old_text: str, new_text: str) -> list[_Hunk]:
    """The changed lines, each with the one line after it that `git apply` needs as context."""
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old_text, new_text))
    hunks: list[_Hunk] = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            continue
        lines = ["-" + line for line in old[start:end]]
        lines += ("+" + line for line in new[new_start:new_end])
        lines += (" " + line for line in old[end : end + 1])
        if 0 < start == len(old):
            # Lines that are added at the end have their context before them.
            start, lines = start - 1, [" " + old[-1], *lines]
            if hunks and hunks[-1].start + len(hunks[-1].side("-")) > start:
                hunks[-1].lines.extend(lines[1:])
                continue
        hunks.append(_Hunk(start, lines))
    return hunks

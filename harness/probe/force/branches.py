"""Evaluates what lies in the branches of each template that a task has rendered.

That is a template file, an argument, or the template of a variable that one of those read.
`pieces.py` cuts them up, and each piece is an evaluation of its own, with the path
`("branch", TEMPLATE, LINE, NUMBER)`.
"""

from __future__ import annotations

import functools
import os
import re
from typing import Any

from .. import record, settings
from ..observe.origins import note_origin, real_path
from .engine import Engine, trusted
from .evaluations import Evaluations, Needs
from .includes import Files
from .pieces import Inclusion, Piece, pieces_of

_BRANCHES = re.compile(r"\{%|\s(?:if|and|or)\s")
_OWN_DELIMITERS = re.compile(r"#jinja2:.*_string")
# A variable that is made from itself fails each piece that reads it, and each takes long.
_MOST_ENDLESS = 2
_DEEPEST_INCLUDE = 3


class Branches:
    """Those of one task. A template is cut up once, in the first loop item that renders it."""

    def __init__(self, engine: Engine, evaluations: Evaluations, seen: record.TaskRecord) -> None:
        self._engine = engine
        self._evaluations = evaluations
        self._seen = seen
        self._next_render = self._endless_pieces = 0
        self._done: set[str] = set()

    def evaluate(self, variables: Any, needs: Needs) -> None:
        """For the templates that have been rendered since the last call."""
        renders = self._seen.renders
        while self._next_render < len(renders):
            render = renders[self._next_render]
            self._next_render += 1
            if self._is_new(render):
                self._done.add(render["text"])
                self._of_render(render, variables, needs)

    def _is_new(self, render: dict[str, Any]) -> bool:
        is_condition = render["purpose"] == "condition" and render["parent"] is None
        if is_condition or render["host"] or render.get("untrusted") or not render["origin"]:
            return False
        if render["text"] in self._done or _is_looked_up_again(render):
            return False
        return bool(_BRANCHES.search(render["text"])) or self._is_cut_short(render)

    def _is_cut_short(self, render: dict[str, Any]) -> bool:
        """Whether a file fails even with stand-ins, which hides whatever comes later in it."""
        if not (settings.salvages and "error" in render and _is_a_file(render["origin"])):
            return False
        tries = (other for other in self._seen.renders if other["text"] == render["text"])
        return all("error" in other for other in tries)

    def _of_render(self, render: dict[str, Any], variables: Any, needs: Needs) -> None:
        file, line, _ = origin = render["origin"]
        if _is_a_file(origin):
            # All of it is then evaluated piece by piece, as an included file is.
            depth = int(self._is_cut_short(render))
            self._of_file(file, Inclusion("", "", "", needs), variables, depth)
            return
        name = f"{os.path.basename(file)}:{line}"
        for number, piece in enumerate(pieces_of(render["text"])):
            if isinstance(piece, Piece):
                piece = piece._replace(needs=(*needs, *piece.needs))
                self._of_piece(piece, ("branch", name, piece.line, number), origin, [], variables)

    def _of_file(self, file: str, context: Inclusion, variables: Any, depth: int) -> None:
        text = _text_of(file)
        if _OWN_DELIMITERS.match(text) or depth > _DEEPEST_INCLUDE:
            return
        homes = variables["ansible_search_path"]
        folders = [os.path.join(home, below) for home in homes for below in ("templates", "")]
        folders.append(os.path.dirname(file))
        variables = {"ansible_managed": "Ansible managed", **variables}
        for number, part in enumerate(pieces_of(text, is_included=depth > 0)):
            needs = (*context.needs, *part.needs)
            if isinstance(part, Piece):
                piece = part._replace(text=context.before + part.text + context.after, needs=needs)
                path = ("branch", os.path.basename(file), piece.line, number)
                self._of_piece(piece, path, (file, None, None), folders, variables)
                continue
            paths = (os.path.join(folder, part.name) for folder in folders)
            included = next(filter(os.path.isfile, paths), None)
            if included and included not in self._done:
                self._done.add(included)
                before, after = context.before + part.before, part.after + context.after
                self._of_file(included, Inclusion("", before, after, needs), variables, depth + 1)

    def _of_piece(
        self, piece: Piece, path: tuple[Any, ...], origin: Any, folders: list[str], variables: Any
    ) -> None:
        if self._endless_pieces >= _MOST_ENDLESS:
            return
        self._done.add(piece.text)
        text = trusted(piece.text)
        note_origin(text, origin)
        render = functools.partial(self._engine.render_piece, text, folders)
        site = {"path": path, "needs": piece.needs, "text": piece.test}
        self._endless_pieces += self._evaluations.evaluate(render, variables, **site).is_endless


def _is_looked_up_again(render: dict[str, Any]) -> bool:
    """A variable may render a file in every task that reads it. A large run cuts it up once."""
    if settings.lent_visits is None or render["parent"] is None:
        return False
    return _is_a_file(render["origin"]) and real_path(render["origin"][0]) in Files.rendered


def _is_a_file(origin: Any) -> bool:
    return origin[1] is None or not origin[0].endswith((".yml", ".yaml", ".json"))


def _text_of(file: str) -> str:
    """Through `open`, which gives a trial's edited text."""
    try:
        with open(file, encoding="utf-8", errors="replace") as source:
            return source.read()
    except OSError:
        return ""

"""Cuts templates and other text files into parts: lines, and Jinja blocks with their lines."""

import re

from harness.search.minimize.masking import Masking
from harness.search.minimize.parts import Mention, Part, Parts
from harness.search.minimize.pieces import Entry, Listing, Piece

_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
_LINE = re.compile(r"(?:\{\{.*?\}\}|\{%.*?%\}|[^\n])*\n?", re.DOTALL)
_OPENS = re.compile(
    r"\{%[-+]?\s*(?:if|for|macro|block|call|filter|raw|with|set\s+\w+\s*-?%\})(?!\w)"
)
_CLOSES = re.compile(r"\{%[-+]?\s*end")
_BRANCHES = re.compile(r"\{%[-+]?\s*el(?:se|if)|^#jinja2:")


def lines(text: str, file: Part, parts: Parts, masking: Masking, mention: Mention) -> Piece:
    entries, open_blocks = [], [file]
    for line in filter(None, _LINE.findall(_COMMENT.sub("", text))):
        change = len(_OPENS.findall(line)) - len(_CLOSES.findall(line))
        is_frame = change < 0 or (not change and _BRANCHES.search(line) and not _OPENS.search(line))
        part = parts.add("frame" if is_frame else "argument", "", open_blocks[-1])
        open_blocks += [part] * change
        del open_blocks[max(1, len(open_blocks) + min(change, 0)) :]
        content = line.rstrip("\n")
        mention(part, content)
        piece = [masking.string(part, content, content, str), line[len(content) :]]
        entries.append(Entry(part, "", piece))
    return Listing(entries)

"""Runs the examples of a Markdown page.

A block with `title="NAME"` is a file. In a `console` block, each `$` line is a command. The lines
after it must appear in its output in that order. `...` stands for whatever is left out.
"""

import re
import shlex
import subprocess

from tests.support import write

_BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```', re.M | re.S)


def blocks(page):
    return _BLOCK.findall(page.read_text())


def run_examples(page, folder, program):
    """`program` is the words that start `ansible-harness`. Returns how many commands were run."""
    for _, title, text in blocks(page):
        if title:
            write(folder, {title: text})
    sessions = (text for language, _, text in blocks(page) if language == "console")
    examples = [example for text in sessions for example in re.split(r"^\$ ", text, flags=re.M)[1:]]
    for example in examples:
        line, _, shown = example.partition("\n")
        words = [*program, *shlex.split(line, comments=True)[1:]]
        done = subprocess.run(
            words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode in (0, 1), (line, done.stdout, done.stderr)
        assert done.stdout, line
        pieces = (re.escape(piece.strip("\n")) for piece in shown.split("..."))
        assert re.search(".*".join(pieces), done.stdout, re.S), f"{line}\n{done.stdout}"
    return len(examples)

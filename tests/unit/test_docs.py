"""The manual agrees with the product."""

import importlib
import pkgutil
import re
import shlex

import click
import pytest

from harness.cli import cli
from harness.diagnosis import rules
from tests.examples import blocks
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_rule_has_its_section():
    modules = (f"{rules.__name__}.{module.name}" for module in pkgutil.iter_modules(rules.__path__))
    names = {importlib.import_module(module).NAME for module in modules}

    assert names - anchors(ROOT / "docs/rules.md") == set()


def test_the_readme_lists_every_page_and_shows_the_test_that_is_run():
    readme = PAGES[0].read_text()
    test = next(
        text
        for language, _, text in blocks(ROOT / "docs/testing-a-plugin.md")
        if language == "python"
    )

    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    assert test in readme
    assert len(test.splitlines()) <= 10


@each_page
def test_links_lead_somewhere(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")

    assert broken == []


@each_page
def test_commands_use_options_that_exist(page):
    text = "\n".join(text for _, _, text in blocks(page)).replace("\\\n", " ")
    unknown = []
    for line in re.findall(r"^(?:\$ )?ansible-harness (.*)", text, re.M):
        words = shlex.split(line.partition(" -- ")[0].partition(" | ")[0], comments=True)
        command = cli
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
        known = {name for parameter in command.params for name in parameter.opts}
        unknown += [
            word
            for word in words
            if re.match(r"--?\w", word) and word.partition("=")[0] not in known
        ]

    assert unknown == []

"""The manual's examples print what it shows."""

import pytest

from tests.examples import run_examples
from tests.reference import PAGES
from tests.support import PROGRAM, ROOT, exhaustive

WITH_EXAMPLES = [page.stem for page in PAGES if "```console" in page.read_text()]
# The other pages show mechanisms that have tests of their own.
ALWAYS_RUN = ["debugging", "inventories", "upgrading"]


@pytest.mark.parametrize(
    "page", [*ALWAYS_RUN, *exhaustive(*(page for page in WITH_EXAMPLES if page not in ALWAYS_RUN))]
)
def test_the_examples_of_the_manual(tmp_path, page):
    assert run_examples(ROOT / f"docs/{page}.md", tmp_path, PROGRAM) > 0

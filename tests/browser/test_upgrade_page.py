import pytest

from tests import html_samples as samples
from tests.browser.pages import LOWEST_CONTRAST, variables


def test_the_first_screen_has_all_four_answers(show):
    page = show(samples.mixed_upgrade())
    tiles = page.locator(".tile")
    assert [" ".join(text.split()[:3]) for text in tiles.all_inner_texts()] == [
        "2 will fail",
        "1 will change",
        "1 deprecated to",
        "1 not checked",
    ]
    assert all(tile.bounding_box()["y"] < 300 for tile in tiles.all())
    tiles.last.click()
    assert page.url.endswith("#unchecked")
    assert "tasks/old.yml:4" in page.inner_text("#unchecked")


def test_the_filter_finds_files_and_hides_empty_groups(show):
    page = show(samples.mixed_upgrade())
    page.fill("#variable", "tls.yml")
    assert variables(page) == ["key"]
    assert page.locator("h3.file:visible").all_inner_texts() == ["tasks/tls.yml 1"]
    page.fill("#variable", "no such name")
    assert page.is_visible("#no-match")
    assert page.locator("#overview h2:visible").count() == 0


def test_the_patch_downloads_byte_for_byte(show):
    upgrade = samples.mixed_upgrade()
    page = show(upgrade)
    with page.expect_download() as download:
        page.click(".download")
    assert download.value.path().read_bytes() == upgrade.patch.encode()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_is_legible_and_fits_a_narrow_window(show, scheme):
    page = show(samples.mixed_upgrade(), width=340, color_scheme=scheme)
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_users_text_stays_text(show):
    page = show(samples.awkward_upgrade())
    assert variables(page) == [samples.AWKWARD_AS_SHOWN]
    assert page.locator("#planted").count() == 0
    assert "\u202e" not in page.content()

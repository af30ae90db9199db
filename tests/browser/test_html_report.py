import pytest

from tests import html_samples as samples
from tests.browser.pages import LOWEST_CONTRAST, variables


def cell(page, number):
    return page.locator(f"#grid [data-cell='{number}']")


def heading(page):
    return page.locator("h2:visible").inner_text()


def lit_cells(page):
    return page.locator("#grid button:not(.dim)").evaluate_all("b => b.map(e => +e.dataset.cell)")


def test_the_overview_says_each_thing_once_and_links_to_its_cells(show):
    page = show(samples.mixed())
    assert variables(page) == ["expiry", "port"]
    text = page.inner_text("#overview")
    for expected in ("stubbed result", "could not be built", "expected fail, got", "suspected"):
        assert text.count(expected) == 1
    page.locator(".finding").first.get_by_role("link", name="2.18").click()
    assert heading(page) == "a.yml on 2.18 fail"
    assert page.evaluate("document.activeElement.tagName") == "H2"
    page.go_back()
    page.wait_for_selector("#overview")
    assert heading(page) == "Findings in all cells"


def test_a_clicked_cell_shows_its_excerpt_picture_fix_and_output(show):
    page = show(samples.mixed())
    cell(page, 0).click()
    card = page.locator("#detail .finding").first
    assert card.locator("mark").inner_text() == "2020-06-05"
    assert card.locator(".changed .type").all_inner_texts() == ["dict → str"]
    assert 'expiry: "2020-06-05"' in card.locator(".fix").inner_text()
    page.get_by_text("What Ansible printed").click()
    assert "PLAY RECAP of a" in page.inner_text("#detail")
    cell(page, 2).click()
    assert "No findings" in page.inner_text("#detail")


def test_the_keyboard_moves_over_gaps_and_stops_at_edges(show):
    page = show(samples.mixed())
    page.keyboard.press("Tab")
    for key, number in [
        ("Enter", 0),
        ("ArrowUp", 0),
        ("ArrowRight", 1),
        ("ArrowDown", 6),
        ("Home", 5),
        ("ArrowUp", 3),
        ("ArrowRight", 4),
        ("ArrowRight", 4),
        ("PageUp", 2),
        ("Control+End", 7),
        ("ArrowLeft", 6),
    ]:
        page.keyboard.press(key)
        focused = page.locator("[aria-selected=true] :focus")
        assert focused.get_attribute("data-cell") == str(number), key
    assert heading(page) == "c.yml on 2.18 expected fail"
    assert focused.evaluate("e => getComputedStyle(e).outlineWidth") == "3px"
    page.keyboard.press("Escape")
    assert heading(page) == "Findings in all cells"
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "host"


def test_filters_narrow_the_cards_and_the_grid(show):
    page = show(samples.mixed())
    page.select_option("#host", label="web1")
    assert (variables(page), lit_cells(page)) == (["expiry"], [0, 1])
    page.fill("#variable", "POR")
    assert (variables(page), lit_cells(page)) == ([], [])
    assert page.is_visible("#no-match")
    page.select_option("#host", label="All hosts")
    cell(page, 0).click()
    assert (variables(page), lit_cells(page)) == (["port"], [0, 5])
    page.click("#clear")
    assert variables(page) == ["expiry", "port"]


@pytest.mark.parametrize("report", [samples.mixed, samples.awkward_comparison])
def test_back_returns_to_the_view_before(show, report):
    page = show(report())
    views = [heading(page)]
    for number in (0, 1):
        cell(page, number).click()
        views.append(heading(page))
    cell(page, 1).click()
    page.keyboard.press("Escape")
    for view in reversed(views):
        page.go_back()
        page.wait_for_function(
            "text => [...document.querySelectorAll('h2')].some(h => h.checkVisibility()"
            " && h.innerText === text)",
            arg=view,
        )


def test_moving_through_the_grid_is_one_step_back(show):
    page = show(samples.mixed())
    for key in ("Tab", "ArrowRight", "ArrowDown", "Home"):
        page.keyboard.press(key)
    page.wait_for_url("**/*#cell=5")
    page.go_back()
    page.wait_for_selector("#overview")


def test_a_filter_that_matches_nothing_says_so_in_every_view(show):
    page = show(samples.mixed())
    page.fill("#variable", "no such name")
    assert page.is_visible("#no-match")
    for number in range(8):
        cell(page, number).click()
        assert page.is_visible("#no-match"), number
    page.click("#clear")
    assert not page.is_visible("#no-match")


def test_the_address_keeps_the_cell_and_the_filters(show):
    page = show(samples.mixed(), "#cell=nonsense&host=99")
    assert variables(page) == ["expiry", "port"]
    cell(page, 0).click()
    page.fill("#variable", "port")
    page.wait_for_url("**/*#cell=0&variable=port")
    page.reload()
    assert (heading(page), variables(page)) == ("a.yml on 2.9 fail", ["port"])


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_is_legible(show, scheme):
    page = show(samples.mixed(), color_scheme=scheme)
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(background[4:].split(",")[0]) < 128) == (scheme == "dark")
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5
    cell(page, 0).click()
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5


@pytest.mark.parametrize("report", [samples.mixed, samples.awkward_comparison])
def test_a_narrow_window_does_not_scroll_sideways(show, report):
    page = show(report(), width=340)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    cell(page, 0).press("Enter")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


@pytest.mark.parametrize("width", [1200, 380])
def test_500_cells_stay_light_and_the_focused_one_stays_in_view(show, tmp_path, width):
    page = show(samples.large(), width=width)
    assert (tmp_path / "report.html").stat().st_size < 2_500_000
    assert page.locator("#grid button").count() == 500
    page.keyboard.press("Tab")
    for key in ("Control+End", "PageUp", "PageUp", "Home", "Control+End"):
        page.keyboard.press(key)
        assert page.locator(":focus").evaluate("""e => {
          const box = e.getBoundingClientRect();
          return [[box.left + 4, box.top + 4], [box.right - 4, box.bottom - 4]]
            .every(([x, y]) => e.contains(document.elementFromPoint(x, y)));
        }"""), key
    assert "without its first" in page.inner_text("#detail summary")
    assert page.text_content("#detail pre").endswith("the end of 24 on 2.22")


@pytest.mark.parametrize("report", [[samples.awkward_result()], samples.awkward_comparison()])
def test_users_text_stays_text(show, report):
    page = show(report)
    shown = samples.AWKWARD_AS_SHOWN
    assert variables(page) == [shown]
    assert page.locator("#planted").count() == 0
    page.select_option("#host", label=shown)
    page.fill("#variable", shown)
    cell(page, 0).click()
    assert variables(page) == [shown]
    assert page.locator("#detail mark").all_text_contents() == [shown, shown]
    assert page.locator("#planted").count() == 0
    assert "\u202e" not in page.content()


def test_the_grid_and_the_overview_need_no_script(show):
    page = show(samples.mixed(), java_script_enabled=False)
    assert page.locator("#grid button:visible").count() == 8
    assert variables(page) == ["expiry", "port"]
    assert not page.is_visible("#filters")


def test_a_run_with_no_finished_cell_says_so(show):
    assert "No cell finished" in show([]).inner_text("#overview")

from dataclasses import replace
from types import SimpleNamespace

import pytest

from harness.diagnosis.finding import Step
from harness.diagnosis.traced_values import TracedValue
from harness.errors import InputError
from harness.report.grid import grid_of
from harness.report.html import write_compare_page, write_run_page
from harness.report.html.cards import changed_value_cards
from harness.report.html.page import run_page
from harness.report.html.verdicts import verdict
from tests import html_samples as samples
from tests.html_samples import finding, result


@pytest.mark.parametrize(
    ("cell", "words", "tone"),
    [
        (result(), "pass", "good"),
        (result(findings=[finding(severity="warning")]), "pass", "good"),
        (result(findings=[finding()]), "pass!", "bad"),
        (result(outcome="inconclusive"), "inconclusive", "unsure"),
        (result(outcome="error"), "error", "broken"),
        (result(outcome="fail", unmet=[]), "expected fail", "good"),
        (result(unmet=["expected fail"]), "unexpected pass", "bad"),
    ],
)
def test_verdict(cell, words, tone):
    assert (verdict(cell).words, verdict(cell).tone) == (words, tone)


def test_cells_with_the_same_names_both_show():
    first, second = result(), result(outcome="fail")
    assert [row["2.18.19"] for _, row in grid_of([first, second]).rows] == [first, second]


def test_a_shared_finding_is_stored_once():
    page = run_page([result(release=each, findings=[finding()]) for each in ("2.9", "2.18")])
    assert [view.cards for view in page.views] == [[0], [0]]


def test_the_overview_has_the_hosts_of_every_cell():
    page = run_page([result(host, findings=[finding(host=host)]) for host in ("one", "two")])
    assert [shared.what.hosts for shared in page.overview] == [("one", "two")]


def test_an_expected_failure_is_only_in_its_own_cell():
    page = run_page([result(outcome="fail", unmet=[], findings=[finding()])])
    assert (page.overview, page.views[0].cards) == ([], [0])


def test_changed_values_are_merged_over_hosts_and_cut_visibly(mocker):
    steps = (Step("evaluated", "x", "str", "str", "int became str"),)
    values = (
        TracedValue(SimpleNamespace(name="task", host=host), None, f"v{number}", steps)
        for number in range(100)
        for host in "ab"
    )
    mocker.patch("harness.report.html.cards.changed_values", return_value=values)
    *shown, remark = changed_value_cards(result(), 2)
    assert [(card.variable, card.hosts) for card in shown] == [
        ("v0", ("a", "b")),
        ("v1", ("a", "b")),
    ]
    assert "room for 2" in remark.what
    assert next(values).subject == "v2"


def test_users_text_is_escaped_and_its_controls_are_spelled_out(tmp_path):
    write_compare_page(samples.awkward_comparison(), tmp_path / "page.html")
    text = (tmp_path / "page.html").read_text()
    assert "<img" not in text
    assert text.count("</script>") == 1
    assert not {"\u202e", "\x1b", "\x00"} & set(text)
    assert r"\u202e\x1b\x00\udcff" in text


def test_the_page_goes_into_a_new_folder_without_arguments_or_environment(tmp_path):
    cell = result()
    case = replace(cell.cell.case, ansible_args=("-e", "pw=PLANTED"), env={"TOKEN": "PLANTED"})
    cell.cell = replace(cell.cell, case=case)
    write_run_page([cell], tmp_path / "new" / "page.html")
    text = (tmp_path / "new" / "page.html").read_text()
    assert "play.yml" in text
    assert "PLANTED" not in text


def test_an_unwritable_path_is_named_with_its_cause(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"file/page\.html: .* written: .* not a folder"):
        write_run_page([], tmp_path / "file" / "page.html")

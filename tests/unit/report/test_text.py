import click

from harness.diagnosis.finding import Finding
from harness.report.findings import finding_lines
from harness.report.terminal import grid
from harness.trace.sources import Excerpt
from tests.html_samples import result


def test_users_text_cannot_drive_the_terminal():
    hostile = "\x1b]0;title\x07\r\n\u202e"
    finding = Finding(
        rule="r",
        severity="error",
        message=hostile,
        fix=hostile,
        host=hostile,
        file=hostile,
        line=1,
        excerpt=Excerpt(hostile, "x", hostile),
    )

    printed = "".join(finding_lines(finding))

    assert not any(char in printed for char in ("\x1b]", "\x07", "\r", "\n", "\u202e"))
    assert "\\x1b]0;title" in printed


def test_the_grid_has_a_row_for_each_of_two_cells_with_the_same_names():
    _heading, *rows = grid([result(), result(outcome="fail")])

    assert [click.unstyle(row).split()[-1].rstrip("*") for row in rows] == ["pass", "FAIL"]

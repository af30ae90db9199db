from harness.diagnosis.finding import Finding
from harness.report.findings import finding_lines
from harness.trace.sources import Excerpt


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

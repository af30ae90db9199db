import sys

from harness.report.progress import show_progress


def test_a_log_gets_plain_lines_and_occasional_counts(capsys, mocker):
    clock = mocker.patch("harness.report.progress.time").monotonic
    clock.return_value = 0
    with show_progress("cells", 3) as progress:
        progress.say("installing")
        progress.advance()
        clock.return_value = 60
        progress.advance()
        progress.advance()
    assert capsys.readouterr() == ("", "installing\ncells done 2/3\n")


def test_a_terminal_gets_a_live_line_and_stdout_stays_data(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    with show_progress("cells", 3) as progress:
        progress.advance()
        progress.say("adding moto[server]")
        print("data")
    out, err = capsys.readouterr()
    assert out == "data\n"
    assert "1/3" in err
    assert "adding moto[server]" in err

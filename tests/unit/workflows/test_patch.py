import subprocess

import pytest

from harness.case import Case
from harness.fixes.files import edited_files
from harness.runner.result import Cell, CellResult
from harness.source.edits import Edit
from harness.source.file import SourceFile
from harness.trace.model import Trace
from harness.workflows.trials import patch_of, secrets_of
from tests.support import write


def test_git_takes_linked_files_and_the_rest_is_left_to_the_user(tmp_path, monkeypatch):
    site = write(tmp_path, {"site/real/a.yml": "a: 1\nb: 2\n", "above.yml": "c: 3\n"}) / "site"
    (site / "link").symlink_to("real")
    monkeypatch.chdir(site)
    result = CellResult(Cell(Case(cwd=site), None), "fail", Trace())
    edits = [
        Edit("link/a.yml", 3, 4, "'1'"),
        Edit("real/a.yml", 8, 9, "'2'"),
        Edit("../above.yml", 3, 4, "'3'"),
    ]

    patch = patch_of(edited_files(edits, site), secrets_of([result]))

    subprocess.run(["git", "apply"], input=patch, text=True, check=True)
    assert (site / "real/a.yml").read_text() == "a: '1'\nb: '2'\n"
    assert "# ../above.yml:1: left out" in patch
    assert "#   +c: '3'\n" in patch


@pytest.mark.parametrize(
    ("content", "changes"),
    [
        (b"a: 1\nb: 2\nc: 3\nd: 4\ne: 5\n", {"1": "1\nx: 0\ny: 0", "c: 3\n": "", "5": "6"}),
        (b"a: 1\nb: 2\n", {"1": "0", "2\n": "2\nc: 3\n"}),
        (b"a: 1\nb: 2\n", {"a": "z: 0\na"}),
        (b"a: 1\nb: 2", {"2": "2\nc: 3"}),
        (b"\xef\xbb\xbfa: 1\r\nb: 2\r\nc: 3\r\n", {"1": "'1'", "3": "'3'"}),
        (b"# \xe9\x80 \xff\na: 1 # \xe9\n", {"1": "'1'"}),
    ],
)
def test_git_makes_the_edits_and_keeps_every_other_byte(tmp_path, monkeypatch, content, changes):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "a.yml"
    file.write_bytes(content)
    text, wanted, edits = SourceFile("a.yml").text, content, []
    for old, new in changes.items():
        edits.append(Edit("a.yml", text.index(old), text.index(old) + len(old), new))
        wanted = wanted.replace(old.encode(), new.encode())
    assert edited_files(edits, tmp_path) == {file: wanted}

    patch = patch_of(edited_files(edits, tmp_path), secrets_of([]))

    subprocess.run(["git", "apply"], input=patch.encode("utf-8", "surrogateescape"), check=True)
    assert file.read_bytes() == wanted


def test_an_edit_that_would_bring_in_a_secret_is_left_out(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"a.yml": "a: 1\n"}))
    result = CellResult(Cell(Case(cwd=tmp_path), None), "fail", Trace())
    result.trace.secrets.add("swordfish-4711")

    patch = patch_of(
        edited_files([Edit("a.yml", 3, 4, "swordfish-4711")], tmp_path), secrets_of([result])
    )

    assert patch.startswith("# a.yml:1: left out")
    assert "swordfish" not in patch

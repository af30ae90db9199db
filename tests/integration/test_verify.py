"""`run --verify` proves fixes without changing a file, and prints them as a patch."""

import codecs

from tests.support import ROOT, command, command_json, git_apply, stock, write
from tests.support import WHOLE_HOST_PLAY as PLAY

PLUGINS = {"ANSIBLE_ACTION_PLUGINS": str(ROOT / "action_plugins")}


def test_the_printed_patch_applies_and_cures(tmp_path):
    hosts = (
        "all:\r\n  hosts:\r\n    h1: {selector: é, a: 2020-01-01, b: .inf}\r\n  vars:\r\n    "
        "c: 2020-01-02"
    )
    files = {
        "plays/site.yml": PLAY,
        "my hosts/hosts.yml": codecs.BOM_UTF8 + hosts.encode(),
        "my hosts/group_vars/all.yml": codecs.BOM_UTF8 + b"d: 2020-01-03\ne: 1\nf: 2\n",
    }
    write(tmp_path, files)
    before = {name: (tmp_path / name).read_bytes() for name in files}
    arguments = ("plays/site.yml", "-i", "my hosts/hosts.yml")

    _, report = command_json(
        "run", *arguments, "--ansible", "2.18", "--verify", cwd=tmp_path, env=PLUGINS
    )

    assert {name: (tmp_path / name).read_bytes() for name in files} == before
    assert [found["confidence"] for found in report["cells"][0]["findings"]] == ["proven"] * 4
    git_apply(report["patch"], tmp_path)
    assert stock("2.18", *arguments, cwd=tmp_path, env=PLUGINS).returncode == 0


def test_the_whole_text_report_can_be_piped_to_git_apply(tmp_path):
    write(tmp_path, {"play.yml": PLAY, "hosts.ini": "h1 selector=a commit=1e999\n"})

    done = command(
        "run",
        "play.yml",
        "-i",
        "hosts.ini",
        "--ansible",
        "2.18",
        "--verify",
        cwd=tmp_path,
        env=PLUGINS,
    )

    git_apply(done.stdout, tmp_path)
    assert (tmp_path / "hosts.ini").read_text() == "h1 selector=a commit='\"1e999\"'\n"


def test_a_fix_that_does_not_cure_is_not_proven(tmp_path):
    play = (
        "- {hosts: all, gather_facts: false, tasks: [assert: {that: \"v is version('9', '>')\"}]}"
    )
    write(tmp_path, {"play.yml": play, "hosts.yml": "all: {hosts: {h1: {v: 4.10}}}"})

    _, report = command_json("run", "play.yml", "-i", "hosts.yml", "--verify", cwd=tmp_path)

    assert [found["confidence"] for found in report["cells"][0]["findings"]] == ["not proven"]
    assert report["patch"] == ""


def test_real_modules_are_not_run_again_unasked(tmp_path):
    write(tmp_path, {"play.yml": PLAY})

    done = command("run", "play.yml", "-i", "h1,", "--modules", "run", "--verify", cwd=tmp_path)

    assert done.returncode == 2
    assert "--rerun-modules" in done.stderr

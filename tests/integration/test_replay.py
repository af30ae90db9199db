"""Recordings and saved facts stand in for real modules."""

import base64
import hashlib
import json
import shutil
import subprocess

import pytest

from harness.case import Case
from harness.environments import ensure, resolve
from harness.recording.results import encode
from tests.support import ROOT, contents, exhaustive, write

ORDINARY = ROOT / "tests/integration/data/ordinary"
PASSWORD = "correct-horse-battery"


def run(runner, spec, folder, **options):
    case = Case(playbook="play.yml", inventory=["hosts.ini"], cwd=folder, timeout=300, **options)
    return runner.run_one(case, resolve(spec)[0])


def statuses(result):
    return [
        (task.origin and task.origin.line, [attempt.status for attempt in task.attempts])
        for task in result.trace.tasks
    ]


@pytest.fixture(scope="module")
def recorded(runner, tmp_path_factory):
    """The real run, its folder without what the run made, and the recording."""
    folder = shutil.copytree(ORDINARY, tmp_path_factory.mktemp("recorded") / "project")
    real = run(runner, "2.18", folder, modules="run")
    assert real.outcome == "pass", real.output
    (folder.parent / "recording.json").write_bytes(
        encode(real.trace, real.cell.case.playbook_folder)
    )
    shutil.rmtree(folder / "out")
    return real, folder, folder.parent / "recording.json"


@pytest.mark.parametrize("spec", ["2.18", "latest", *exhaustive("2.16")])
def test_an_ordinary_playbook_replays_and_touches_nothing(runner, recorded, spec):
    real, folder, path = recorded
    before = contents(folder)
    replayed = run(runner, spec, folder, replay=path)
    assert replayed.outcome == "pass", replayed.output
    assert len(real.trace.tasks) >= 30
    assert {call.source for task in replayed.trace.tasks for call in task.calls} == {"replay"}
    assert contents(folder) == before
    if spec == "2.18":
        assert statuses(replayed) == statuses(real)
        for name in ("note", "found", "printed", "counts", "bare", "after"):
            results = (each.trace.facts["localhost"][name] for each in (real, replayed))
            old, new = ({p: v.text for p, v in r.walk() if "invocation" not in p} for r in results)
            assert new == old


def test_a_recording_replays_in_another_folder_and_after_lines_move(runner, recorded, tmp_path):
    folder = shutil.copytree(ORDINARY, tmp_path / "moved here")
    (folder / "play.yml").write_text("# A new line.\n" + (ORDINARY / "play.yml").read_text())
    assert run(runner, "2.18", folder, replay=recorded[2]).outcome == "pass"


def test_a_recording_holds_no_secret_in_any_form(recorded):
    text, written = recorded[2].read_text(), f"login {PASSWORD}\n".encode()
    assert PASSWORD not in text
    assert base64.b64encode(written).decode() not in text
    assert hashlib.sha1(written).hexdigest() not in text


@pytest.mark.parametrize(
    ("spec", "old", "new", "reason"),
    [
        ("2.18", "state: directory}", "state: absent}", "another value of `state`"),
        ("2.18", "  tasks:\n", "  tasks:\n    - ping:\n", "no calls of this task"),
        ("latest", "- hosts: all", "- hosts: other", "nothing for this host"),
    ],
)
def test_a_missing_call_is_reported_and_never_guessed(
    runner, recorded, tmp_path, spec, old, new, reason
):
    shutil.copytree(ORDINARY, tmp_path, dirs_exist_ok=True)
    write(tmp_path, {"hosts.ini": "localhost\nother\n" if "other" in new else "localhost\n"})
    (tmp_path / "play.yml").write_text((ORDINARY / "play.yml").read_text().replace(old, new, 1))
    result = run(runner, spec, tmp_path, replay=recorded[2])
    (failed,) = result.trace.failures
    assert (result.outcome, failed.calls[-1].source) == ("inconclusive", "missing")
    assert reason in failed.message


@pytest.mark.parametrize("spec", ["2.18", "latest"])
def test_facts_come_from_a_real_cache_or_setup_output(runner, tmp_path, spec):
    play = """
        - hosts: all
          tasks:
            - set_fact: {found: "{{ ansible_facts.python.executable }}"}
    """
    write(tmp_path, {"play.yml": play, "hosts.ini": "localhost\n"})
    environment = ensure(resolve(spec)[0])
    interpreter = f"ansible_python_interpreter={environment.interpreter}"
    words = ["localhost", "-m", "setup", "-a", "gather_subset=min", "-e", interpreter]
    printed = subprocess.run(
        [environment.interpreter, environment.playbook_script.with_name("ansible"), *words],
        env={
            "LC_ALL": "C.UTF-8",
            "PATH": "/usr/bin:/bin",
            "HOME": str(tmp_path),
            "ANSIBLE_CACHE_PLUGIN": "jsonfile",
            "ANSIBLE_CACHE_PLUGIN_CONNECTION": str(tmp_path / "cache"),
        },
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    (tmp_path / "setup.txt").write_text(printed)
    expected = json.loads(printed.partition("=>")[2])["ansible_facts"]["ansible_python"]
    for source in ("cache", "setup.txt"):
        result = run(runner, "2.18", tmp_path, facts=source)
        assert result.trace.facts["localhost"]["found"].text == expected["executable"]
        assert result.trace.tasks[0].calls[0].source == "supplied"

"""The package as users get it, outside the checkout."""

import subprocess

import pytest

from harness.environments import ensure, resolve
from tests.examples import run_examples
from tests.support import ROOT, exhaustive, uv


def installed(folder, source, python):
    """The command, in a new virtual environment on that minor version of Python."""
    if source == "wheel":
        uv("build", "--out-dir", folder / "dist", ROOT)
        (requirement,) = (folder / "dist").glob("*.whl")
    else:
        requirement = f"git+{ROOT.resolve().as_uri()}"
    release = {"3.11": "2.15", "3.13": "2.22"}[python]
    uv("venv", "--python", ensure(resolve(release)[0]).interpreter, folder / "venv")
    uv("pip", "install", "--python", folder / "venv", requirement)
    return folder / "venv/bin/ansible-harness"


@pytest.mark.parametrize(
    ("source", "python"),
    [("wheel", "3.13"), *exhaustive(("wheel", "3.11"), ("git", "3.11"), ("git", "3.13"))],
)
def test_the_demo_and_the_readme(tmp_path, source, python):
    program = installed(tmp_path, source, python)
    (elsewhere := tmp_path / "elsewhere").mkdir()

    demo = subprocess.run([program, "demo"], cwd=elsewhere, capture_output=True, text=True)

    assert demo.returncode == 0, demo.stderr
    rows = [
        line.split()
        for line in demo.stdout.splitlines()
        if line.startswith(("unquoted-date", "commit-id"))
    ]
    assert [row[1:] for row in rows] == [["FAIL"] * 3] * 2 + [["pass"] * 4] * 2
    assert "--> unquoted-date.yml:9" in demo.stdout
    assert "--> commit-id.ini:7" in demo.stdout
    assert run_examples(ROOT / "README.md", elsewhere, [program]) == 8

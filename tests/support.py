"""What tests of every kind share."""

import functools
import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parent.parent
PROGRAM = (sys.executable, "-m", "harness")

# One release of each templating era.
ERAS = ("2.9", "2.12", "2.18", "latest")

WHOLE_HOST_PLAY = """
- hosts: all
  gather_facts: false
  tasks:
    - conditional_set_fact_unguarded:
        facts: "{{ hostvars[inventory_hostname] }}"
        vars: {chosen: selector}
"""


def exhaustive(*variants):
    """Marks parameters that only `make test-releases` runs. A tuple holds several arguments."""
    rows = [variant if isinstance(variant, tuple) else (variant,) for variant in variants]
    return [pytest.param(*row, marks=pytest.mark.exhaustive) for row in rows]


def play(*tasks, gather_facts=False):
    """A play on all hosts. Each task is one line of YAML, and the first is on line 4."""
    heading = f"- hosts: all\n  gather_facts: {str(gather_facts).lower()}\n  tasks:\n"
    return heading + "".join(f"    - {task}\n" for task in tasks)


def write(folder, files):
    """Write a small project, given as a mapping of relative paths to indented text."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode()
        )
    return folder


def contents(folder):
    """Each path below the folder, with its bytes if it is a file."""
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def replace_contents(folder, source):
    """Make `folder` a copy of `source`. The folder itself stays, since a warm server runs in it."""
    folder.mkdir(exist_ok=True)
    for entry in folder.iterdir():
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    return shutil.copytree(source, folder, dirs_exist_ok=True)


def command(*args, cwd, env=None, **options):
    """Run `ansible-harness` as a user would."""
    return subprocess.run(
        [*PROGRAM, *map(str, args)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        **options,
    )


def command_json(*args, **options):
    """The exit status and the report of a command run with `--format json`."""
    split = args.index("--") if "--" in args else len(args)
    done = command(*args[:split], "--format", "json", *args[split:], **options)
    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    check_report(report)
    return done.returncode, report


def check_report(report):
    """Raises unless the report fits the JSON Schema that ships."""
    _report_validator().validate(report)


@functools.cache
def _report_validator():
    import jsonschema

    schema = json.loads((ROOT / "harness/report/schema/report.schema.json").read_text())
    return jsonschema.Draft202012Validator(schema)


def stock(spec, *args, cwd, env=None, **options):
    """Run the release's own `ansible-playbook`, with nothing of ours in it.

    A variable that is None in `env` is unset.
    """
    from harness.environments import ensure, resolve

    environment = ensure(resolve(spec)[0])
    variables = {
        **os.environ,
        "ANSIBLE_RETRY_FILES_ENABLED": "0",
        "PYTHONDONTWRITEBYTECODE": "1",
        **(env or {}),
    }
    return subprocess.run(
        [environment.interpreter, environment.playbook_script, *map(str, args)],
        cwd=cwd,
        env={name: value for name, value in variables.items() if value is not None},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        **options,
    )


def git_apply(patch, folder):
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=folder, check=True)


def uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *map(str, arguments)], check=True)

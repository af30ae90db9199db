"""What tests of every kind share."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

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


def write(folder, files):
    """Write a small project, given as a mapping of relative paths to indented text."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode()
        )
    return folder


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
        [sys.executable, "-m", "harness", *map(str, args)],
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
    import jsonschema

    schema = json.loads((ROOT / "harness/report/schema/report.schema.json").read_text())
    jsonschema.Draft202012Validator(schema).validate(report)


def stock(spec, *args, cwd, env=None):
    """Run the release's own `ansible-playbook`, with nothing of ours in it."""
    from harness.environments import ensure, resolve

    environment = ensure(resolve(spec)[0])
    return subprocess.run(
        [environment.interpreter, environment.playbook_script, *map(str, args)],
        cwd=cwd,
        env={
            **os.environ,
            "ANSIBLE_RETRY_FILES_ENABLED": "0",
            "PYTHONDONTWRITEBYTECODE": "1",
            **(env or {}),
        },
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )

"""Runs pytest on another project, in a process of its own."""

import os
import subprocess
import sys
from xml.etree import ElementTree


def environment(**more):
    return {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")} | more


def run_pytest(folder, *args, python=sys.executable, env=None):
    """The finished process, and each test's outcome and failure text by name."""
    done = subprocess.run(
        [python, "-m", "pytest", "--strict-markers", "--junitxml=report.xml", *args],
        cwd=folder,
        env=environment(**env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    report = folder / "report.xml"
    done.outcomes, done.texts = {}, {}
    for test in ElementTree.parse(report).iter("testcase") if report.exists() else ():
        name, detail = test.get("name"), next(iter(test), None)
        is_xfail = detail is not None and detail.get("type") == "pytest.xfail"
        done.outcomes[name] = "pass" if detail is None else "xfail" if is_xfail else detail.tag
        done.texts[name] = "" if detail is None else detail.text or ""
    report.unlink(missing_ok=True)
    return done

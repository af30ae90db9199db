"""The facts regression beyond its samples: many variables, several culprits, the silent form."""

import random
from pathlib import Path

import pytest

from tests.support import ROOT
from tests.support import WHOLE_HOST_PLAY as PLAY

HARMLESS = (
    "true",
    "12",
    "-3.5",
    "plain text",
    '"2020-06-05"',
    "[1, 2]",
    '{"a": {"b": 1}}',
    "{{ v0 }}x",
)


def named(result):
    return [(found.variable, Path(found.file).name, found.line) for found in result.findings]


@pytest.mark.parametrize("spec", ["2.8.1", "2.12", "2.18"])
@pytest.mark.parametrize("kind", ["yml", "ini"])
def test_one_culprit_among_500_variables(run_project, spec, kind):
    chance = random.Random(f"{spec}{kind}")
    values = ["1", *(chance.choice(HARMLESS) for _ in range(499))]
    at = chance.randrange(1, 500)
    values[at] = "2031-07-09" if kind == "yml" else "31e9999"
    if kind == "yml":
        head = ["all:", "  hosts: {h1: {selector: a}}", "  vars:"]
        lines = [f"    v{n}: {f'{v!r}' if v.startswith('{{') else v}" for n, v in enumerate(values)]
    else:
        head, lines = ["h1 selector=a", "[all:vars]"], [f"v{n}={v}" for n, v in enumerate(values)]
    files = {"play.yml": PLAY, f"hosts.{kind}": "\n".join(head + lines)}

    result = run_project(spec, files, f"hosts.{kind}", plugin_folders=[ROOT])

    assert result.outcome == "fail"
    assert named(result) == [(f"v{at}", f"hosts.{kind}", len(head) + at + 1)]


@pytest.mark.parametrize("spec", ["2.6", "2.9", "2.18"])
def test_every_culprit_is_named_and_a_shadowed_one_is_not(run_project, spec):
    files = {
        "play.yml": PLAY,
        "hosts.ini": "h1 selector=a build=5e999\n",
        "group_vars/all.yml": """
            overridden: 2020-01-01
            tls:
              certs:
                - {name: a, expires: "2020-01-01"}
                - name: b
                  expires: 2020-01-02 03:04:05
            """,
        "host_vars/h1/main.yml": "overridden: text\nlimits: [1, -.inf]\n",
    }
    result = run_project(spec, files, "hosts.ini", plugin_folders=[ROOT])

    assert sorted(named(result)) == [
        ("build", "hosts.ini", 1),
        ("limits.1", "main.yml", 2),
        ("tls.certs.1.expires", "all.yml", 6),
    ]
    assert {found.severity for found in result.findings} == {"error"}


@pytest.mark.parametrize("spec", ["2.19", "latest"])
def test_every_variable_behind_the_reverse_fault_is_named(run_project, spec):
    hosts = """
        all:
          hosts:
            h1:
              selector: a
              fine: "{{ missing | default(1) }}"
              url: "{{ missing }}"
              deep: {links: ["{{ absent }}/x"]}
        """
    result = run_project(spec, {"play.yml": PLAY, "hosts.yml": hosts}, plugin_folders=[ROOT])

    assert sorted(named(result)) == [("deep.links.0", "hosts.yml", 7), ("url", "hosts.yml", 6)]


def test_the_silent_form_is_an_error_though_ansible_passes(run_project):
    hosts = "all:\n  hosts:\n    h1:\n      since: 2020-06-05\n"
    play = PLAY.replace("selector", "absent_name")

    result = run_project("2.18", {"play.yml": play, "hosts.yml": hosts}, plugin_folders=[ROOT])

    assert (result.outcome, result.is_success) == ("pass", False)
    assert named(result) == [("since", "hosts.yml", 4)]
    assert "nothing failed" in result.findings[0].message

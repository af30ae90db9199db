"""Stubbed runs against stock Ansible, which runs the modules of the same plays for real.

`VERDICT_SEEDS=200` tries that many generated plays, and `VERDICT_SEEDS=200:400` the next ones.
"""

import json
import os
import re

import pytest

from harness.case import Stub
from harness.diagnosis.doubt import doubt_about_failure
from harness.report.unreached import unreached_in
from tests.integration.generated_plays import FACTS, HOSTS, Project
from tests.scenarios.influence import CHOSEN, FIRM, GIVEN, LOCAL
from tests.support import exhaustive, play, stock, write

SEEDS = range(*map(int, os.environ.get("VERDICT_SEEDS", "3").split(":")))
RELEASES = ("2.18", "latest", "2.9")
_SHOWING = "|".join(f"{{{{ {name} | default('none') }}}}" for name in FACTS)


def tasks_run_in(output):
    """The name and the host of each task that stock Ansible did not skip."""
    ran = set()
    for part in re.split(r"^(?:TASK|RUNNING HANDLER) \[", output, flags=re.MULTILINE)[1:]:
        name = part[: part.index("]")]
        hosts = re.findall(r"^(?:ok|changed|fatal|failed): \[(\w+)\]", part, re.MULTILINE)
        for listed in re.findall(r"^included: \S+ for (.*)", part, re.MULTILINE):
            hosts += listed.split(", ")
        ran.update((name, host) for host in hosts)
    return ran


@pytest.mark.parametrize("seed", SEEDS)
def test_a_stubbed_run_claims_nothing_that_a_real_one_refutes(run_project, tmp_path, seed):
    spec = RELEASES[seed % len(RELEASES)]
    # Ansible 2.9 counts a host as failed if its play ends during a rescue.
    files = Project(seed, may_end_in_rescue=spec != "2.9").files

    def ending_with(*tasks):
        return {**files, "play.yml": files["play.yml"] + play(*map(json.dumps, tasks))}

    showing = {"name": "last", "debug": {"msg": f"<{{{{ inventory_hostname }}}}:{_SHOWING}>"}}
    folder = write(tmp_path / "real", ending_with(showing))
    real = stock(spec, "-i", "hosts.ini", "play.yml", cwd=folder)
    assert real.returncode == 0, real.stdout + real.stderr

    # The play goes on to assert what the real run ended with, and then has a fault of its own.
    shown = dict(re.findall(r"<(h\d):(.*)>", real.stdout))
    claims = [
        {
            "assert": {"that": f"{name} | default('none') | string == '{value}'"},
            "when": f"inventory_hostname == '{host}'",
        }
        for host in HOSTS
        for name, value in zip(FACTS, shown[host].split("|"), strict=True)
    ]
    fault = {"name": "fault", "debug": {"msg": "{{ inventory_hostname + 1 }}"}}
    ignored = [{**task, "ignore_errors": True} for task in (*claims, fault)]
    result = run_project(spec, ending_with(showing, *ignored), inventory="hosts.ini")

    trace = result.trace
    assert result.outcome in ("pass", "inconclusive"), result.output
    failed = [task for task in trace.tasks if task.failed and task.play == len(trace.plays) - 1]
    firm = [task.name for task in failed if not doubt_about_failure(trace, task)]
    assert firm == ["fault"] * len(HOSTS), result.output

    ran = {(task.name, task.host) for task in trace.tasks if task.status != "skipped"}
    missed = {name for name, _ in tasks_run_in(real.stdout) - ran}
    # It does not matter which host ran such a task.
    missed -= set(re.findall(r'"name": "(\w+)".*"run_once"', "".join(files.values()))) & set(
        dict(ran)
    )
    places = [(os.path.basename(task.file), task.line) for task in unreached_in(result)]
    listed = "".join(files[file].splitlines()[line - 1] for file, line in places)
    assert missed - set(re.findall(r'"name": "(\w+)"', listed)) == set(), result.output


@pytest.mark.exhaustive
@pytest.mark.parametrize("spec", ["2.9", "latest"])
@pytest.mark.parametrize("scenario", [*GIVEN, *CHOSEN, *FIRM], ids=lambda scenario: scenario.slug)
def test_a_failure_is_firm_just_where_stock_fails(run_project, tmp_path, spec, scenario):
    result = run_project(spec, scenario.project())
    real = stock(spec, "-i", "hosts.yml", "play.yml", cwd=tmp_path)

    assert result.outcome == ("fail" if real.returncode else "inconclusive"), real.stdout


SUBSETS = [
    ["!all", "!min", "distribution"],
    ["!all", "!min", "os_family", "pkg_mgr"],
    ["!all", "!min", "service_mgr"],
    ["!all", "!user", "virtual"],
    ["!hardware", "!network", "!facter", "!ohai"],
    ["!all"],
    ["min"],
]


@pytest.mark.parametrize("spec", ["latest", *exhaustive("2.9", "2.18")])
def test_made_up_facts_are_those_that_the_subset_gathers(run_project, spec):
    tasks = [json.dumps({"setup": {"gather_subset": subset}}) for subset in SUBSETS]
    hosts = "all:\n  hosts:\n    h1:\n      " + LOCAL.replace("\n", "\n      ")
    files = {
        "play.yml": play("setup: {gather_subset: [all, '!facter']}", *tasks),
        "hosts.yml": hosts,
    }

    def gathered(modules):
        runs = run_project(spec, files, modules=modules).trace.tasks
        return [set(task.calls[0].result.at("ansible_facts").members) for task in runs]

    (all_made_up, *made_up), (all_real, *real) = gathered("stub"), gathered("run")

    # The two hosts differ in such facts as their network cards.
    common = all_made_up & all_real
    assert len(common) > 45
    assert [names & common for names in made_up] == [names & common for names in real]
    assert "ansible_os_family" in made_up[0]


def test_a_subset_that_the_release_refuses_is_a_failure(run_project):
    files = {
        "play.yml": play("setup: {gather_subset: [distro]}"),
        "hosts.yml": "all: {hosts: {h: }}",
    }

    result = run_project("latest", files)

    assert result.outcome == "fail"
    assert "distro" in result.trace.failures[0].message


def test_a_stub_with_a_status_fails_as_a_module_does(run_project):
    tasks = ["{command: a, register: r, failed_when: r.rc > 1}", "command: b"]
    files = {"play.yml": play(*tasks), "hosts.yml": "all: {hosts: {h: }}"}

    result = run_project("latest", files, stubs=[Stub({"rc": 1}, module="command")])

    assert [task.status for task in result.trace.tasks] == ["ok", "failed"]
    assert (result.outcome, result.warnings) == ("fail", [])


def test_files_that_may_all_include_each_other_are_gone_through_once(run_project):
    files = {f"part-{number}.yml": '- include_tasks: "part-{{ next }}.yml"' for number in range(14)}
    choosing = """{include_tasks: "part-{{ choice.stdout }}.yml", when: choice.stdout != ''}"""
    files["play.yml"] = play("{command: choose, register: choice}", choosing)

    result = run_project("latest", {**files, "hosts.yml": "all: {hosts: {h: }}"})

    assert len(unreached_in(result)) == len(files)

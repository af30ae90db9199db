"""Faults that wait, found in the saved traces of forced runs."""

from pathlib import Path

import pytest

from harness.diagnosis.latent import RULES
from harness.diagnosis.latent.declarations import (
    broken_values,
    defaults_against_specs,
    unread_variables,
)
from harness.diagnosis.latent.finders import hazards_on
from harness.diagnosis.latent.route import routes_of
from harness.diagnosis.latent.spelling import undefined_on
from harness.diagnosis.latent.vocabulary import ProjectFiles, Vocabulary
from harness.diagnosis.likeness import alike
from harness.source.file import SourceFile
from harness.trace.model import Trace
from harness.trace.values import dotted
from tests.scenarios import saved
from tests.scenarios.latent import ABSENCES, BREAKAGES, COPIES, DECLARATIONS, LOOPS, SPELLINGS
from tests.scenarios.scenario import V2_22, each_run
from tests.support import write

PROJECTS = (BREAKAGES, ABSENCES, SPELLINGS, DECLARATIONS, LOOPS, COPIES)


def found_in(scenario, release, folder):
    """Yield each finding with the changes that trigger it, before any run has confirmed it."""
    trace = saved.replay(scenario, release, folder).trace
    files = [SourceFile(str(folder / name)) for name in scenario.project()]
    specs = [file for file in files if "/meta/" in file.path]
    guides = [*specs, *(file for file in files if file.path.endswith(".md"))]
    vocabulary = Vocabulary(ProjectFiles([file for file in files if file not in guides], guides))
    [route] = routes_of(trace)
    for hazard in hazards_on(route, vocabulary):
        changes = (f"{dotted(*s.switch.path)}={s.value!r}" for s in hazard.trigger.changes)
        yield hazard.finding, " and ".join(changes)
    for finding in unread_variables(vocabulary, trace.sources):
        yield finding, ""
    for finding in broken_values(vocabulary, trace.sources):
        yield finding, ""
    for finding in defaults_against_specs(specs, vocabulary, trace.sources):
        yield finding, ""


@each_run(*PROJECTS)
def test_each_fault_is_found_with_its_trigger_and_no_look_alike_is(scenario, release, tmp_path):
    found = {
        (str(Path(finding.file).relative_to(tmp_path)), finding.line, finding.rule, trigger)
        for finding, trigger in found_in(scenario, release, tmp_path)
    }

    assert found == scenario.faults


def test_each_rule_has_a_fault_to_find():
    assert {rule for project in PROJECTS for _, _, rule, _ in project.faults} == set(RULES)


@pytest.mark.parametrize(
    ("scenario", "meant"),
    [
        (BREAKAGES, ["upper", "host", "server.limits.files", "echoes.results"]),
        (SPELLINGS, ["backup_folder", "proxy_url", "user"]),
        (DECLARATIONS, ["app_workers"]),
    ],
)
def test_the_fix_names_what_was_meant(scenario, meant, tmp_path):
    fixes = " ".join(finding.fix for finding, _ in found_in(scenario, V2_22, tmp_path))

    assert [name for name in meant if f"`{name}`" not in fixes] == []


def test_an_input_is_needed_unless_each_read_allows_for_its_absence(tmp_path):
    [route] = routes_of(saved.replay(SPELLINGS, V2_22, tmp_path).trace)

    inputs = undefined_on(route)

    assert [read.needs_a_value for read in inputs["backup_hosts"]] == [True]
    assert [read.needs_a_value for read in inputs["zone"]] == [False, False]
    assert "backup_host" not in inputs


@pytest.mark.parametrize(
    ("name", "known", "is_a_slip"),
    [
        ("app_prot", "app_port", True),
        ("port_app", "app_port", True),
        ("app_conf_dir", "app_config_dir", True),
        ("app_listen_ipv4", "app_listen_ipv6", False),
        ("postgresql_server_user", "postgresql_server_port", False),
    ],
)
def test_a_slip_is_told_from_a_sibling(name, known, is_a_slip):
    assert alike(name, [known]) == [known] * is_a_slip


def test_a_broken_value_that_no_run_has_read_is_not_quoted_if_it_may_be_secret(tmp_path):
    files = {"vars/Suse.yml": 'db_password: "hunter{{2"', "tasks/main.yml": "- {{ db_password }}"}
    code = [SourceFile(str(write(tmp_path, files) / name)) for name in files]

    [finding] = broken_values(Vocabulary(ProjectFiles(code, [])), Trace().sources)

    assert (finding.rule, finding.line) == ("template-syntax", 1)
    assert "hunter" not in repr(finding)

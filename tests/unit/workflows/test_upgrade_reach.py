"""A patch is proven again only in the cases that its edits reach."""

import pytest

from harness.case import Case
from harness.runner.result import Cell, CellResult
from harness.trace.events import Origin, Render, TaskRun
from harness.trace.model import Trace
from harness.trace.values import Value
from harness.workflows.compare import ComparedRuns
from harness.workflows.forced import Checked, ForcedRun
from harness.workflows.project.plan import Subject
from harness.workflows.upgrade.proof import Prover
from harness.workflows.upgrade.reach import Reach
from harness.workflows.upgrade.results import Check


@pytest.fixture
def file(tmp_path):
    (tmp_path / "main.yml").write_text("line\n" * 9)
    return (tmp_path / "main.yml").resolve()


def _trace(file, *visits, renders=()):
    """Each visit is its identity and its task's line."""
    trace = Trace(ansible="2.18")
    for visit, line in visits:
        heading = {"worker": 1, "host": "h", "play": 0, "name": "", "action": "debug", "role": None}
        rendered = [
            Render(
                text="",
                origin=Origin(str(file), at, 1),
                purpose="argument",
                host=None,
                attempt=None,
                parent=None,
            )
            for at in renders
        ]
        origin = Origin(str(file), line, None)
        trace.tasks.append(
            TaskRun(
                **heading,
                origin=origin,
                status="ok",
                raw_args=Value("dict"),
                visit=visit,
                renders=rendered,
            )
        )
    return trace


def _edited(file, number):
    return {file: b"line\n" * (number - 1) + b"edit\n" + b"line\n" * (9 - number)}


def _visits(reached):
    return {one.visit for one in reached}


def _check(trace, lent_visits=None):
    case = Case(playbook="play.yml", lent_visits=lent_visits)
    run = ForcedRun(CellResult(Cell(case, None), "pass", trace))
    return Check(Subject("play.yml", case), Checked(None, forced=(run,)))


def test_an_edit_reaches_each_visit_of_the_task_that_holds_its_line(file):
    visits = [[("a", 2), ("b", 6)], [("c", 6)], [("d", 2)]]
    checks = [_check(_trace(file, *own)) for own in visits]
    reach = Reach(checks)

    reached = [_visits(reach.tasks_in(check, _edited(file, 4), {})) for check in checks]
    assert reached == [{"a"}, set(), {"d"}]


def test_two_visits_of_a_task_are_known_as_the_same_task(file):
    checks = [_check(_trace(file, (visit, 2))) for visit in "ab"]
    [first], [second] = (Reach(checks).tasks_in(check, _edited(file, 4), {}) for check in checks)

    assert first.task == second.task
    assert first.visit != second.visit


@pytest.mark.parametrize(("lent_visits", "proven"), [(None, 2), ((), 1)])
def test_in_a_large_project_all_visits_of_a_task_count_as_one(file, lent_visits, proven):
    checks = [_check(_trace(file, (visit, 2)), lent_visits) for visit in "ab"]

    others = Prover(None, checks, (None, None), None)._others_reached(_edited(file, 4), [])

    assert others == checks[:proven]


def test_an_edit_reaches_a_task_by_a_template_that_it_inherits(file):
    checks = [_check(_trace(file, ("a", 2))), _check(_trace(file, ("b", 8), renders=[5]))]

    assert _visits(Reach(checks).tasks_in(checks[1], _edited(file, 5), {})) == {"b"}


def test_only_what_differs_from_the_last_trial_counts(file):
    check = _check(_trace(file, ("a", 2), ("b", 6)))
    both = {file: b"line\n" * 3 + b"edit\n" + b"line\n" * 2 + b"edit\n" + b"line\n" * 2}

    assert _visits(Reach([check]).tasks_in(check, both, _edited(file, 4))) == {"b"}
    assert _visits(Reach([check]).tasks_in(check, _edited(file, 4), both)) == {"b"}


def test_a_line_that_nothing_is_seen_to_read_reaches_every_case(file):
    check = _check(_trace(file, ("a", 5)))

    assert Reach([check]).tasks_in(check, _edited(file, 1), {})


@pytest.mark.parametrize(
    ("status", "rendered", "expected"),
    [("ok", [], True), ("skipped", [3], False), ("skipped", [3, 4], True)],
)
def test_an_ordinary_run_evaluates_an_edit_unless_it_skips_the_task_before_that_line(
    file, status, rendered, expected
):
    forced = _check(_trace(file, ("a", 2), renders=[3, 4]))
    trace = _trace(file, (None, 2), renders=rendered)
    trace.tasks[0].status = status
    side = CellResult(Cell(forced.subject.case, None), "pass", trace)
    check = Check(forced.subject, Checked(ComparedRuns(side, side), forced=forced.checked.forced))

    assert Reach([check]).is_in_ordinary_runs(check, _edited(file, 4)) is expected

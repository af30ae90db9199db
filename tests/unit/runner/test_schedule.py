from harness.case import Case
from harness.runner.result import Cell
from harness.runner.schedule import Schedule


def test_each_thread_stays_on_one_release_while_it_has_cells():
    releases = ["a", "b", "a", "b", "c"]
    schedule = Schedule([Cell(Case(playbook="p"), release) for release in releases])
    one, two = schedule.turns(), schedule.turns()

    taken = [next(thread) for thread in (one, two, one, two, one)]

    assert [(releases[index], shared) for index, shared in taken] == [
        ("a", True),
        ("b", True),
        ("a", True),
        ("b", True),
        ("c", False),
    ]

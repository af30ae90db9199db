import errno

import pytest

from harness.case import Case
from harness.environments import Target
from harness.errors import NoRoom
from harness.runner import cells
from harness.runner.result import Cell


def test_a_full_disk_ends_its_own_call_whatever_other_calls_do(monkeypatch):
    def ensure(target, say):
        raise OSError(errno.ENOSPC, "No space left on device")

    def call_again(index, result):
        runner.run([], call_again, None, lambda: None)

    monkeypatch.setattr(cells, "ensure", ensure)
    runner = cells.CellRunner(jobs=1, warm=False, kept_servers=0, judge=None)
    cell = Cell(Case(playbook="p"), Target("2.18", "2.18", "2.18.19", "3.12"))

    with pytest.raises(NoRoom):
        runner.run([cell], call_again, None, lambda: None)

"""Which edits the search for a patch keeps, given the verdicts that it gets."""

import pytest

from harness.diagnosis.remedies import DropComment
from harness.fixes import Fix
from harness.source.edits import Edit
from harness.trace.changes import LooseClause
from harness.trace.sources import Place
from harness.workflows.upgrade.patching import with_patch
from harness.workflows.upgrade.proof import PatchVerdict
from tests import html_samples as samples


class Judge:
    """Calls a line cured unless it holds `useless`, and finds harm elsewhere for `harmful`."""

    trials = 0

    def __init__(self, upgrade):
        self.checks = upgrade.checks

    def verdict(self, overlay, _changes):
        self.trials += 1
        [(file, content)] = overlay.items()
        lines = list(enumerate(content.decode().splitlines(), 1))
        differing = {(str(file), number) for number, text in lines if text in ("old", "useless")}
        harmed = {("other.yml", 1)} if b"harmful" in content else set()
        return PatchVerdict(list(self.checks), differing, harmed)

    def unfaithful(self, fixes, _patch, _differing):
        for check, own in fixes.items():
            for line, fix in own.items():
                if fix.edits[0].replacement == "today":
                    yield check, line, "x=0"


@pytest.fixture
def patch(tmp_path):
    def search(*replacements, **fields):
        file = tmp_path / "tasks.yml"
        file.write_text("old\n" * len(replacements))
        changes = []
        for index, (first, second) in enumerate(replacements):
            one = Edit(str(file), 4 * index, 4 * index + 3, first)
            place = Place(str(file), index + 1, 0, 3, text=f"{second} # was", line_start=4 * index)
            finding = samples.finding(remedies=(DropComment(place),))
            own = {"fix": Fix((one,), ""), "finding": finding, **fields}
            changes.append(samples.upgrade_change(str(file), index + 1, cases=("role web",), **own))
        upgrade = samples.upgrade(changes, patch_folder=tmp_path)
        judge = Judge(upgrade)
        found = with_patch(upgrade, judge, tmp_path / "scratch")
        added = [line[1:] for line in found.patch.splitlines()[2:] if line.startswith("+")]
        return added, [change.patched for change in found.changes], judge.trials

    return search


def test_edits_that_all_hold_take_one_trial(patch):
    assert patch(("a", "x"), ("b", "x")) == (["a", "b"], [True, True], 1)


def test_an_edit_that_does_not_cure_makes_way_for_the_next(patch):
    assert patch(("a", "x"), ("useless", "b"))[:2] == (["a", "b"], [True, True])


def test_a_line_that_no_edit_cures_is_left_out(patch):
    assert patch(("useless", "useless"))[:2] == ([], [False])


def test_harm_elsewhere_is_traced_to_its_edit(patch):
    found = patch(("a", "x"), ("harmful", "harmful"), ("c", "x"), ("harmful", "d"))
    assert found[:2] == (["a", "c", "d"], [True, False, True, True])


def test_an_edit_that_suits_only_the_values_of_today_makes_way_for_the_next(patch):
    assert patch(("today", "a"), ("today", "today"))[:2] == (["a"], [True, False])


def test_an_edit_that_moves_lines_is_not_tried(patch):
    assert patch(("a\nb", "c")) == (["c"], [True], 1)


def test_what_needs_a_decision_is_left_alone(patch):
    assert patch(("a", "b"), clauses=(LooseClause("'a'", "str", None),)) == ([], [False], 0)

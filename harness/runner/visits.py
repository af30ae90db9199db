"""Hands each forced run what the earlier ones of its command have evaluated and compiled.

`probe/force/repeats.py` writes those records and reads them. Here they are only bytes, which stay
in memory between runs, since they may hold secrets.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.case import Case
from harness.runner.result import Cell
from harness.trace.model import Trace
from harness.trace.repeats import FirstVisit, first_visits


@dataclass
class EarlierVisits:
    """Those of the runs that would evaluate the same task alike."""

    events: dict[str, FirstVisit] = field(default_factory=dict)
    records: dict[str, list[bytes]] = field(default_factory=lambda: {"visits": [], "code": []})

    def hand_over(self, scratch: Path) -> None:
        for kind, records in self.records.items():
            if records:
                with (scratch / f"earlier-{kind}").open("wb") as file:
                    file.writelines(records)

    def take_in(self, scratch: Path, trace: Trace) -> None:
        """For a run that has ended by itself. Another thread may hand these over at any time."""
        files = {kind: scratch / f"new-{kind}" for kind in self.records}
        if not files["visits"].exists() or trace.unfinished or trace.probe_failures:
            return
        for identity, visit in first_visits(trace).items():
            self.events.setdefault(identity, visit)
        for kind, file in files.items():
            if file.exists():
                self.records[kind].append(file.read_bytes())


def earlier_visits(cell: Cell) -> EarlierVisits:
    if cell.case.visits is None or not cell.case.force:
        return EarlierVisits()
    visits: EarlierVisits = cell.case.visits.setdefault(_setting(cell), EarlierVisits())
    return visits


def keeping_nothing(case: Case) -> Case:
    """The case with the visits so far. Its own go with it, and do not hold its traces in memory."""
    if case.visits is None:
        return case
    copies = {
        setting: EarlierVisits(
            records={kind: list(records) for kind, records in visits.records.items()},
            events=dict(visits.events),
        )
        for setting, visits in list(case.visits.items())
    }
    return replace(case, visits=copies)


def _setting(cell: Cell) -> Hashable:
    """What may change a visit, and is none of the sources that the probe sees it read."""
    case = cell.case
    settings = {pair for pair in case.env.items() if pair[0].startswith(("ANSIBLE_", "PYTHON"))}
    plugins = {pair for pair in case.overlay.items() if pair[0].suffix == ".py"}
    options = (case.jinja2_native, case.all_variables, case.show_values, repr(case.fake_libraries))
    return cell.target, case.cwd, options, frozenset(settings), frozenset(plugins)

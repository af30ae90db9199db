"""Gathers findings that are one mistake made in many places, so that a report explains it once."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from harness.diagnosis.finding import Finding
from harness.report.findings import finding_lines
from harness.report.summary import Shared
from harness.report.text import counted, location, printable, some_of, table
from harness.runner.result import CellResult

# Up to this many variables with the same kind of fault are each explained.
_MOST_EXPLAINED = 5
_MOST_LISTED = 10
_PARTICULARS = re.compile(r"`[^`]*`|'[^']*'|[-+.\d]+")


@dataclass(frozen=True)
class Mistake:
    """`first` is explained, and `others` are the same mistake in other places."""

    first: Finding
    others: list[Finding]
    cells: list[CellResult]


def mistakes(findings: Sequence[Shared[Finding]]) -> list[Mistake]:
    """Keeps the order of the findings, and has each of them in exactly one mistake."""
    subjects = {(_kind(each.what), _subject(each.what)) for each in findings}
    subject_counts = Counter(kind for kind, _ in subjects)
    groups: dict[Hashable, list[Shared[Finding]]] = {}
    for each in findings:
        kind = _kind(each.what)
        key: Hashable = (kind, _subject(each.what))
        if subject_counts[kind] > _MOST_EXPLAINED:
            key = kind
        groups.setdefault(key, []).append(each)
    return [_merged(group) for group in groups.values()]


def _kind(finding: Finding) -> Hashable:
    """What went wrong, whatever the value and its name."""
    reason = _PARTICULARS.sub("", finding.label or finding.message)
    types = (finding.expected_type, finding.actual_type)
    return finding.rule, finding.severity, finding.confidence, types, reason


def _subject(finding: Finding) -> str:
    """The variable without its indexes, since `users.0.until` and `users.1.until` are alike."""
    return re.sub(r"\.\d+\b", "", finding.variable or "")


def _merged(group: list[Shared[Finding]]) -> Mistake:
    first, *others = (each.what for each in group)
    cells = dict.fromkeys(cell for each in group for cell in each.cells)
    # Hosts finish in no fixed order, and a report should not depend on it.
    others.sort(key=lambda finding: (finding.file or "", finding.line or 0))
    return Mistake(first, others, list(cells))


def mistake_lines(mistake: Mistake) -> list[str]:
    lines = finding_lines(mistake.first)
    if not mistake.others:
        return lines
    lines.append(f"  also: the same mistake in {counted(len(mistake.others), 'more place')}")
    lines += table([_row(other) for other in mistake.others[:_MOST_LISTED]], indent="    ")
    if unlisted := mistake.others[_MOST_LISTED:]:
        lines.append(f"    and {len(unlisted):,} more, which `--format json` lists")
    return lines


def _row(finding: Finding) -> list[str]:
    return [
        location(finding.file, finding.line),
        printable(finding.variable or ""),
        some_of(hosts_of([finding])),
    ]


def hosts_of(findings: Iterable[Finding]) -> list[str]:
    return list(dict.fromkeys(host for each in findings if each.host for host in each.hosts))

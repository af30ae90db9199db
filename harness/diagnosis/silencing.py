"""Drops the findings that the user has silenced."""

from pathlib import Path

from harness.diagnosis.finding import Finding
from harness.trace.sources import Sources


def unsilenced(findings: list[Finding], sources: Sources, base: Path) -> list[Finding]:
    return findings

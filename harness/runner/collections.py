from pathlib import Path

from harness.runner.case import Case


def collection_paths(case: Case, scratch: Path) -> list[str]:
    return []

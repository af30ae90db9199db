from typing import Any

from harness.runner.case import Case


def debug_settings(case: Case) -> dict[str, Any] | None:
    return None

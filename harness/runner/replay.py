from typing import Any

from harness.runner.case import Case


def replay_settings(case: Case) -> dict[str, Any] | None:
    return None

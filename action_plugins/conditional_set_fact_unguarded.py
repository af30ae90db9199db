"""`conditional_set_fact` with its fault left in, as the subject of the regression suite.

Do not use it in a playbook of your own: `conditional_set_fact.py` has the same contract.
"""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):  # type: ignore[misc]
    """Set each fact in `vars` to the first of its candidates that `facts` holds."""

    def run(self, tmp: Any = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result: dict[str, Any] = super().run(tmp, task_vars)
        facts = self._task.args.get("facts", {})
        picked = {}
        for fact_name, candidates in self._task.args.get("vars", {}).items():
            for candidate in candidates.replace(" ", "").split("|"):
                # The fault: when `facts` is a str, `in` finds substrings and the subscript raises.
                if candidate in facts:
                    picked[fact_name] = facts[candidate]
                    break
        result.update(ansible_facts=picked, changed=bool(picked))
        return result

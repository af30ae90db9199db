"""Set facts from the first candidate variable that exists.

    - conditional_set_fact:
        facts: "{{ hostvars[inventory_hostname] }}"  # optional; this is the default
        vars:
          chosen: es_nodeselector | fallback_nodeselector

Needs `fact_resolution.py` in the same folder.
"""

from __future__ import annotations

import importlib.util
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase


def _load_fact_resolution() -> Any:
    # By path, because the plugin folder of a playbook or a role is no importable package.
    path = Path(__file__).resolve().with_name("fact_resolution.py")
    spec = importlib.util.spec_from_file_location("fact_resolution", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise AnsibleActionFail(f"conditional_set_fact needs its helper at {path}")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


fact_resolution = _load_fact_resolution()


class ActionModule(ActionBase):  # type: ignore[misc]
    """Set each fact in `vars` to the first of its candidates that `facts` holds."""

    _requires_connection = False

    def run(self, tmp: Any = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result: dict[str, Any] = super().run(tmp, task_vars)
        # A misspelt `facts` would otherwise read the host's variables without a word.
        for argument in self._task.args:
            if argument not in ("facts", "vars"):
                raise AnsibleActionFail(f"argument `{argument}` is unknown: use `facts` and `vars`")

        wanted = fact_resolution.resolve_facts(self._task.args.get("vars", {}), "vars")
        facts = fact_resolution.task_facts(self, task_vars or {})
        picked = {}
        for fact_name, candidates in wanted.items():
            if not isinstance(candidates, str):
                raise AnsibleActionFail(
                    f"argument `vars`: the value of `{fact_name}` must be names separated by `|`"
                )
            for candidate in candidates.replace(" ", "").split("|"):
                if candidate in facts:
                    picked[fact_name] = facts[candidate]
                    break
        result.update(ansible_facts=picked, changed=bool(picked))
        return result

"""Made-up results with the keys that plugins and playbooks expect of common modules."""

from __future__ import annotations

from typing import Any

from .linux_host import linux_facts

COMMAND = {"rc": 0, "stdout": "", "stderr": ""}
ASYNC_JOB = {"ansible_job_id": "0.0", "results_file": "/dev/null", "started": 1, "finished": 1}

_STAT = {"stat": {"exists": False}}
_PING = {"ping": "pong"}
_SERVICE = {"status": {"ActiveState": "active", "LoadState": "loaded", "SubState": "running"}}
_REBOOT = {"rebooted": False, "elapsed": 0}
_BY_MODULE: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("command", "shell", "raw", "script", "win_command", "win_shell"), COMMAND),
    **dict.fromkeys(("stat", "win_stat"), _STAT),
    **dict.fromkeys(("ping", "win_ping"), _PING),
    **dict.fromkeys(("service", "systemd", "systemd_service"), _SERVICE),
    **dict.fromkeys(("reboot", "win_reboot"), _REBOOT),
    "async_status": {**ASYNC_JOB, **COMMAND},
    "find": {"files": [], "matched": 0, "examined": 0},
    "package_facts": {"ansible_facts": {"packages": {}}},
    "pause": {"user_input": "", **COMMAND},
    "service_facts": {"ansible_facts": {"services": {}}},
    "slurp": {"content": "", "encoding": "base64"},
    "tempfile": {"path": "/tmp/ansible.stub", "state": "file"},
    "uri": {"status": 200, "content": "", "json": {}},
}
# Modules report these arguments back, and later tasks often use them.
_ECHOED = ("dest", "path", "name", "state", "url")


def result(module: str, args: dict[str, Any], host: str) -> dict[str, Any]:
    if module == "setup":
        return {"ansible_facts": linux_facts(host)}
    echoed = {name: str.__str__(args[name]) for name in _ECHOED if isinstance(args.get(name), str)}
    return {**echoed, **_BY_MODULE.get(module, {})}


def for_action(action: str, given: Any, module: str, args: dict[str, Any]) -> dict[str, Any] | None:
    """What a plugin must hear before it gets on with its job, where the usual answer stops it."""
    if (action, module) == ("unarchive", "stat") and args.get("path") != given.get("creates"):
        return {"stat": {"exists": True, "isdir": True}}
    if action in ("yum", "dnf") and module == "setup":
        return {"ansible_facts": {"ansible_pkg_mgr": "dnf"}}
    return None

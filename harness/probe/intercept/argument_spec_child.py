"""A script that runs a module's payload until its AnsibleModule is built, and then exits.

It reads `{"payload", "environment"}` on stdin and writes one JSON report on stdout. It imports
nothing of the probe, since `ansible` must come from the payload.
"""

from __future__ import annotations

import ast
import builtins
import functools
import importlib.machinery
import io
import json
import linecache
import os
import runpy
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from typing import Any, NoReturn

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_FORBIDDEN = (
    (socket.socket, "connect connect_ex bind sendto"),
    (socket, "getaddrinfo gethostbyname gethostbyaddr"),
    (subprocess.Popen, "_execute_child"),
    (os, "system fork forkpty execv execve posix_spawn posix_spawnp kill killpg"),
    (os, "rename replace mkdir rmdir chmod chown link symlink truncate utime"),
)

_report_file = -1
# What the module tried that was refused, and the libraries that were stood in for.
_refused: list[str] = []
_missing: list[str] = []


def main() -> None:
    global _report_file
    request = json.load(sys.stdin)
    _report_file = os.dup(1)
    os.dup2(2, 1)
    sys.argv = ["payload"]
    _watch_for_ansible_module(request["environment"])
    *definitions, start = ast.parse(request["payload"]).body
    wrapper: dict[str, Any] = {"__name__": "__main__"}
    try:
        _execute(definitions, wrapper)
        # 2.6 would start another interpreter. Later wrappers have no such global.
        wrapper["invoke_module"] = _invoke_in_this_process
        _execute([start], wrapper)
    finally:
        _finish(verdict="unchecked", reason="it ended before it built its AnsibleModule" + _why())


def _execute(statements: list[ast.stmt], names: dict[str, Any]) -> None:
    code = ast.parse("")
    code.body = statements
    exec(compile(code, "payload", "exec", dont_inherit=True), names)


def _invoke_in_this_process(module: str, archive: str, arguments: bytes) -> None:
    sys.path.insert(0, archive)
    from ansible.module_utils import basic

    basic._ANSIBLE_ARGS = arguments
    runpy.run_path(module, run_name="__main__")


def _watch_for_ansible_module(environment: dict[str, str]) -> None:
    """Every wrapper imports `basic` once it has unpacked, and before any of the module's code."""
    build_class = builtins.__build_class__
    own_folder = os.environ["TMPDIR"]

    def build(body: Any, name: str, *args: Any, **kwargs: Any) -> Any:
        cls = build_class(body, name, *args, **kwargs)
        if name == "AnsibleModule":
            builtins.__build_class__ = build_class
            cls.__init__ = functools.partialmethod(_apply_spec, cls.__init__)
            os.environ.update(environment)
            sys.meta_path.append(_MissingLibraries(own_folder))
            _forbid_effects(own_folder)
        return cls

    builtins.__build_class__ = build  # type: ignore[assignment]


def _forbid_effects(own_folder: str) -> None:
    """For modules that start work before they read their arguments. This is no sandbox."""

    def refuse(name: str, *_: Any, **__: Any) -> NoReturn:
        _refused.append(name)
        raise PermissionError(f"{name} is not allowed while arguments are validated")

    def is_own(file: Any) -> bool:
        """Libraries make temporary files as they are imported."""
        if isinstance(file, int):
            return True
        path = os.path.normpath(os.fsdecode(file))
        return path in (os.devnull, own_folder) or path.startswith(own_folder + os.sep)

    def open_file(original: Any, file: Any, mode: Any = "r", *args: Any, **kwargs: Any) -> Any:
        writes = mode & _WRITING if isinstance(mode, int) else set(mode) & set("wax+")
        if writes and not is_own(file):
            refuse("open")
        return original(file, mode, *args, **kwargs)

    def unlink(original: Any, file: Any, **kwargs: Any) -> None:
        if not is_own(file):
            refuse("unlink")
        original(file, **kwargs)

    for owner, names in _FORBIDDEN:
        for name in names.split():
            if hasattr(owner, name):
                shown = "subprocess.Popen" if owner is subprocess.Popen else name
                setattr(owner, name, functools.partial(refuse, shown))
    # The wrapper's last act, which is no refusal to report. Our caller removes the folder.
    vars(shutil)["rmtree"] = lambda *_, **__: None
    os.remove = os.unlink = functools.partial(unlink, os.unlink)
    for opener in (builtins, io, os):
        vars(opener)["open"] = functools.partial(open_file, opener.open)


class _MissingLibraries:
    """Stands in for a library that only the host has, where the payload cannot do without it.

    An indented import is left to fail: it is in a `try`, and the module knows how to go on.
    """

    def __init__(self, payload_folder: str) -> None:
        self._payload_folder = payload_folder

    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        library = name.partition(".")[0]
        frame = sys._getframe(1)
        while frame.f_back and frame.f_code.co_filename.startswith("<frozen"):
            frame = frame.f_back
        file = frame.f_code.co_filename
        if library in ("ansible", "ansible_collections") or self._payload_folder not in file:
            return None
        # The zip knows the module by its own name, not as `__main__`.
        own_name = getattr(frame.f_globals.get("__spec__"), "name", "")
        line = linecache.getline(file, frame.f_lineno, {**frame.f_globals, "__name__": own_name})
        if not line[:1].strip():
            return None
        if library not in _missing:
            _missing.append(library)
        return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> Any:
        from unittest.mock import MagicMock

        return MagicMock(__name__=spec.name, __path__=[], __all__=[])

    def exec_module(self, module: Any) -> None:
        pass


def _apply_spec(module: Any, initialize: Any, *args: Any, **kwargs: Any) -> NoReturn:
    given = sys.modules["ansible.module_utils.basic"]._load_params()

    def conclude(msg: Any = None, **_: Any) -> NoReturn:
        secrets = sorted(map(str, module.no_log_values), key=len, reverse=True)
        report: dict[str, Any] = {"verdict": "accepted"}
        if msg is not None:
            report = _rejection(str(msg), module.argument_spec, secrets)
        coercions = list(_coercions(module.argument_spec, given, module.params))
        _finish(**report, secrets=secrets, coercions=coercions)

    module.fail_json = conclude
    initialize(module, *args, **kwargs)
    conclude()


def _rejection(message: str, spec: dict[str, Any], secrets: list[str]) -> dict[str, Any]:
    """A rejection counts only if the host would be sure to make it too."""
    if _missing:
        return {"verdict": "unchecked", "reason": "its spec may rest on a library" + _why()}
    if "missing" in message or "required" in message:
        for name in message.rpartition(":")[2].replace(",", " ").split():
            if spec.get(name, {}).get("fallback"):
                reason = f"`{name}` may come from the host's environment"
                return {"verdict": "unchecked", "reason": reason}
    for secret in filter(None, secrets):
        message = message.replace(secret, "********")
    return {"verdict": "rejected", "message": message}


def _why() -> str:
    if _missing:
        return f" (the controller lacks {', '.join(_missing)})"
    return f" (it called {_refused[-1]}, which was refused)" if _refused else ""


def _coercions(
    spec: dict[str, Any],
    given: dict[str, Any],
    params: dict[str, Any],
    path: tuple[str | int, ...] = (),
    parents: tuple[str, ...] = (),
) -> Iterator[dict[str, Any]]:
    for name, option in spec.items():
        # An alias wins over the option's own name.
        spellings = [key for key in (name, *(option.get("aliases") or ())) if key in given]
        if not spellings or name not in params or given[spellings[-1]] is None:
            continue
        place, old, new = (*path, spellings[-1]), given[spellings[-1]], params[name]
        keyword, pairs = "type", [(place, old, new)]
        if isinstance(old, list) and isinstance(new, list):
            keyword = "elements"
            pairs = [((*place, index), *pair) for index, pair in enumerate(zip(old, new))]
        for where, before, after in pairs:
            if isinstance(before, dict) and isinstance(after, dict):
                options = option.get("options") or {}
                yield from _coercions(options, before, after, where, (*parents, name))
            elif _kind(before) is not _kind(after):
                declared = option.get(keyword)
                yield {
                    "path": where,
                    "option": (*parents, name),
                    "keyword": keyword,
                    "declared": "a function" if callable(declared) else declared,
                    "before": before,
                    "after": after,
                }


def _kind(value: object) -> type:
    kinds = (bool, int, float, str, list, dict)
    return next((kind for kind in kinds if isinstance(value, kind)), type(value))


def _finish(**report: Any) -> NoReturn:
    """Exits at once, so that no `finally`, `except` or exit handler of the module runs."""
    with open(_report_file, "w") as file:
        json.dump(report, file, default=str, skipkeys=True)
    os._exit(0)


if __name__ == "__main__":
    main()

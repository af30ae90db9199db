"""Has the Linux kernel refuse lasting writes and TCP connections, also to libraries in C.

It is put in place once the inventory and the vault are read, in each process that comes to run code
of the user's. So a play of builtin plugins pays nothing. It cannot be lifted, and it knows no
plugins, so a run in which one is allowed its effects goes without it.

The kernel cannot open a folder and close one inside it. So for a project in the temporary folder,
it waits until a library in C is used. Until then `/tmp/x` may be written.
"""

from __future__ import annotations

import errno
import os
import struct
import sys
import threading
from typing import Any

from ansible.errors import AnsibleError
from ansible.executor.playbook_executor import PlaybookExecutor

from .. import record, settings
from ..observe.errors import causes
from ..patching import around
from . import folders

# From <linux/landlock.h>. The calls have the same numbers on x86, ARM, POWER, RISC-V and s390.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_PATH_BENEATH = 1
_WRITE_FILE = 1 << 1
# Removing, making each kind of file, and moving between folders.
_CHANGE_FOLDER = sum(1 << bit for bit in range(4, 14))
_TRUNCATE = 1 << 14
_CONNECT_TCP = 1 << 1
_PR_SET_NO_NEW_PRIVS = 38
# The first version refuses every move between folders, even in the temporary one.
_FIRST_VERSION, _WITH_TRUNCATE, _WITH_TCP = 2, 3, 4

# A library passes on the kernel's refusal only in words. The last two are SQLite's.
_REFUSALS = (os.strerror(errno.EACCES), "readonly database", "unable to open database file")

_controller: int | None = None
_is_wanted = False
_is_controller_spared = False
_uses_c = False
# Only the calling thread is restricted, and those that it then starts.
_thread = threading.local()
_is_held = False


def install() -> None:
    @around(PlaybookExecutor, "__init__")
    def hold_once_all_is_read(original: Any, *args: Any, **kwargs: Any) -> None:
        global _controller
        _controller = os.getpid()
        if _is_wanted:
            hold()
        original(*args, **kwargs)


def spare_controller() -> None:
    """For an inventory that may take effects to read, which `refresh_inventory` does again."""
    global _is_controller_spared
    _is_controller_spared = not settings.force


def before_c() -> None:
    global _uses_c
    _uses_c = True
    if _is_wanted:
        hold()


def hold() -> None:
    """Restrict this thread and all that it starts, now or as soon as that may be done."""
    global _is_wanted
    _is_wanted = True
    if hasattr(_thread, "has_tried") or _controller is None:
        return
    if _is_controller_spared and _controller == os.getpid():
        return
    if not _uses_c and folders.is_project_temporary():
        return
    _thread.has_tried = True
    is_first_run = not settings.is_repeat
    if settings.modules == "run" or settings.debug or (settings.allow and is_first_run):
        return
    if sys.platform == "linux":
        _restrict(files=not settings.allows_writes, tcp=not (settings.network and is_first_run))


def explains(ending: Any) -> bool:
    """Whether this exception, or an action's failed result, tells of the kernel's refusal."""
    if not _is_held:
        return False
    if isinstance(ending, Exception):
        messages = [str(cause) for cause in causes(ending) if not isinstance(cause, AnsibleError)]
    elif type(ending) is dict and ending.get("failed") is True and not _has_called_module():
        messages = [value for value in ending.values() if isinstance(value, str)]
    else:
        return False
    return any(refusal in message for refusal in _REFUSALS for message in messages)


def _has_called_module() -> bool:
    """A module's stub may well say "Permission denied"."""
    seen = record.current
    return bool(seen and seen.attempts and seen.attempt["calls"])


def _restrict(*, files: bool, tcp: bool) -> None:
    """Does nothing on a kernel that lacks Landlock, or has it turned off."""
    global _is_held
    try:
        import ctypes
    except ImportError:
        return
    libc = ctypes.CDLL(None)

    def call(function: Any, *args: Any) -> int:
        return int(function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in args)))

    version = call(libc.syscall, _CREATE_RULESET, None, 0, _ASK_VERSION)
    if version < _FIRST_VERSION:
        return
    of_file = _WRITE_FILE | (_TRUNCATE if version >= _WITH_TRUNCATE else 0)
    of_folder = of_file | _CHANGE_FOLDER
    handled = struct.pack(
        "=QQ", of_folder if files else 0, _CONNECT_TCP if tcp and version >= _WITH_TCP else 0
    )
    ruleset = call(libc.syscall, _CREATE_RULESET, handled, len(handled), 0)
    if ruleset < 0:
        return

    def permit(path: str, access: int) -> None:
        try:
            opened = os.open(path, vars(os)["O_PATH"])
        except OSError:
            return
        rule = struct.pack("=Qi", access if os.path.isdir(path) else of_file, opened)
        call(libc.syscall, _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
        os.close(opened)

    writable = folders.writable() if files else []
    for path in writable:
        permit(path, of_folder)
    if files:
        permit("/dev", of_file)
        # Ansible's queues have their semaphores there.
        permit("/dev/shm", of_folder)
    call(libc.prctl, _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _is_held = call(libc.syscall, _RESTRICT_SELF, ruleset, 0) == 0
    os.close(ruleset)
    if _is_held and files:
        folders.held_to = writable

"""Hears each attempt to start a program, to use a socket or to change a file that lasts.

Python announces these as audit events, from C and before it acts. So `pathlib`, `shutil` and other
libraries need no hooks of their own. A listener that raises stops the act.
"""

from __future__ import annotations

import builtins
import functools
import io
import os
import pathlib
import socket
import subprocess
import sys
from typing import Any, Callable, NamedTuple

from ..patching import around
from . import folders

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_THIS_MACHINE = (None, "", "localhost", "127.0.0.1", "::1")


class Effect(NamedTuple):
    """`kind` and `attempt` are as in the event `Refusal`."""

    kind: str
    attempt: str


def listen(listener: Callable[[Effect], None], before_c: Callable[[], None]) -> None:
    """`before_c` is called when code is about to use a library whose effects are not heard."""

    def hear(event: str, args: tuple[Any, ...]) -> None:
        # Python raises thousands of other events for each task.
        if event not in _HEARD:
            return
        if event in _INTO_C and (event != "import" or _is_in_c(*args)):
            before_c()
        effect = _READERS[event](*args) if event in _READERS else None
        if effect:
            listener(effect)

    if hasattr(sys, "addaudithook"):
        sys.addaudithook(hear)
    else:
        before_c()
        _announce_for_python_3_7(hear)
    # No Python has events for these.
    for name in ("mkfifo", "mknod"):
        _announce(hear, os, name, "os.mkdir", lambda path, *_, dir_fd=None, **__: (path, 0, dir_fd))


def _is_in_c(module: str, file: str | None, *_: Any) -> bool:
    """Python names the file only of an extension. Few of its own have unheard effects."""
    return module in ("_dbm", "_gdbm", "cffi") or (file is not None and "lib-dynload" not in file)


def _program(*_: Any) -> Effect:
    # Not named, since its words may hold a secret.
    return Effect("program", "start a program")


def _use_socket(_socket: Any, address: Any) -> Effect | None:
    """Ansible's processes talk through Unix sockets in the run's folder, and with no address."""
    if address is None or (isinstance(address, str) and folders.is_the_runs_own(address)):
        return None
    return Effect("network", "open a network connection")


def _look_up(host: Any, *_: Any) -> Effect | None:
    """Libraries ask for this machine's own name with no wish to connect, as `getfqdn` does."""
    if host in _THIS_MACHINE or host == socket.gethostname():
        return None
    return Effect("network", "look up a network address")


def _change(path: Any, folder: int | None = None, *, follows_link: bool = True) -> Effect | None:
    """`folder` is the descriptor from which a relative path starts."""
    real = folders.resolved(path, folder, follows_link=follows_link)
    if real is None or not folders.is_lasting(real):
        return None
    return Effect("file", f"change `{folders.shown(real)}`")


def _open(path: Any, _mode: Any, flags: int) -> Effect | None:
    # A descriptor was heard of when it was opened.
    if isinstance(path, int) or not flags & _WRITING:
        return None
    return _change(path)


def _make(path: Any, folder: int | None) -> Effect | None:
    """`makedirs` also tries a folder that exists."""
    real = folders.resolved(path, folder, follows_link=False)
    if real is None or os.path.lexists(real):
        return None
    return _change(real, follows_link=False)


def _remove(path: Any, folder: int | None = None) -> Effect | None:
    real = folders.resolved(path, folder, follows_link=False)
    if real is None or not os.path.lexists(real):
        return None
    return _change(real, follows_link=False)


def _rename(source: Any, target: Any, source_folder: int, target_folder: int) -> Effect | None:
    return _remove(source, source_folder) or _change(target, target_folder, follows_link=False)


def _link(source: Any, target: Any, source_folder: int, target_folder: int) -> Effect | None:
    """Whoever has a hard link to a file can change it."""
    return _make(target, target_folder) or _change(source, source_folder)


def _open_database(path: Any) -> Effect | None:
    """SQLite makes a file that is absent. One that exists may only be read, so `landlock` says."""
    name = os.fsdecode(path)
    if name in ("", ":memory:") or name.startswith("file:"):
        return None
    return _make(name, None)


# Each takes its event's arguments.
_READERS: dict[str, Callable[..., Effect | None]] = {
    **dict.fromkeys(
        ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "pty.spawn"), _program
    ),
    **dict.fromkeys(
        ("socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg"), _use_socket
    ),
    **dict.fromkeys(
        ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"), _look_up
    ),
    **dict.fromkeys(("os.remove", "os.rmdir", "shutil.rmtree"), _remove),
    **dict.fromkeys(
        ("os.chmod", "os.chown", "os.utime"), lambda path, *rest: _change(path, rest[-1])
    ),
    **dict.fromkeys(
        ("os.truncate", "os.chflags", "os.setxattr", "os.removexattr"),
        lambda path, *_: _change(path),
    ),
    "open": _open,
    "os.mkdir": lambda path, _mode, folder: _make(path, folder),
    "os.symlink": lambda _source, path, folder: _make(path, folder),
    "os.rename": _rename,
    "os.link": _link,
    "sqlite3.connect": _open_database,
}
_INTO_C = frozenset({"import", "ctypes.dlopen", "ctypes.dlsym", "sqlite3.connect"})
_HEARD = _INTO_C | set(_READERS)

Hear = Callable[[str, "tuple[Any, ...]"], None]


def _announce(hear: Hear, owner: Any, name: str, event: str, arguments: Any) -> None:
    """Raise the event before each call. `arguments` makes the event's of the call's."""
    if not hasattr(owner, name):
        return

    @around(owner, name)
    def announce(original: Any, *args: Any, **kwargs: Any) -> Any:
        hear(event, arguments(*args, **kwargs))
        return original(*args, **kwargs)


def _announce_for_python_3_7(hear: Hear) -> None:
    """Raises the same events from wrappers. It can go with support for Python 3.7."""
    announce = functools.partial(_announce, hear)

    def positional(*args: Any, **_: Any) -> tuple[Any, ...]:
        return args

    def in_folder(count: int) -> Any:
        """The path, filler up to `count` arguments, and the folder."""
        return lambda path, *_, dir_fd=None, **__: (*[path] * count, dir_fd)

    def two_paths(src: Any, dst: Any, **keywords: Any) -> tuple[Any, ...]:
        return src, dst, keywords.get("src_dir_fd"), keywords.get("dst_dir_fd")

    def opened(file: Any, mode: str = "r", *_: Any, **__: Any) -> tuple[Any, ...]:
        return file, mode, _WRITING if set(mode) & set("wax+") else 0

    announce(subprocess.Popen, "_execute_child", "subprocess.Popen", positional)
    for name in ("system", "execv", "execve"):
        announce(os, name, "os.exec", positional)
    for name in ("connect", "connect_ex", "bind", "sendto"):
        announce(socket.socket, name, "socket.connect", lambda *args: (args[0], args[-1]))
    announce(socket.socket, "sendmsg", "socket.sendmsg", lambda *args: (0, (*args[4:], None)[0]))
    for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr"):
        announce(socket, name, "socket.getaddrinfo", lambda host, *_, **__: (host,))
    announce(io, "open", "open", opened)
    vars(builtins)["open"] = io.open
    announce(os, "open", "open", lambda path, flags, *_, **__: (path, None, flags))
    for name in ("remove", "unlink", "rmdir"):
        announce(os, name, "os.remove", in_folder(1))
    for name in ("chmod", "chown", "utime", "truncate"):
        announce(os, name, "os.chmod", in_folder(1))
    announce(os, "mkdir", "os.mkdir", in_folder(2))
    announce(os, "symlink", "os.symlink", lambda src, dst, *_, dir_fd=None, **__: (0, dst, dir_fd))
    announce(os, "link", "os.link", two_paths)
    for name in ("rename", "replace"):
        announce(os, name, "os.rename", two_paths)
    # It took its functions from `os` when it was imported.
    accessor = vars(pathlib)["_normal_accessor"]
    for name in ("open", "chmod", "mkdir", "unlink", "rmdir", "rename", "replace", "utime"):
        setattr(accessor, name, getattr(os, name))

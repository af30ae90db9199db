"""Finds a CPython of a given minor on this machine, or fetches it from conda-forge."""

import asyncio
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from packaging.version import Version
from python_discovery import get_interpreter

from harness.environments import cache
from harness.environments.index_settings import without_passwords
from harness.errors import HarnessError

CHANNEL_VARIABLE = "ANSIBLE_HARNESS_CONDA_CHANNEL"

# conda writes its prefix into the files, so a Python cannot be renamed into place once whole.
_COMPLETE = ".complete"


def provide(minor: str, progress: Callable[[str], None]) -> Path:
    return _find_local(minor) or _fetched(minor, progress)


def _find_local(minor: str) -> Path | None:
    # Discovery sees only the versions that pyenv has active.
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    inactive = sorted(map(str, pyenv.glob(f"versions/{minor}.*/bin/python")), reverse=True)
    found = get_interpreter(f"cpython{minor}", try_first_with=inactive)
    return Path(found.system_executable) if found and found.system_executable else None


def _fetched(minor: str, progress: Callable[[str], None]) -> Path:
    prefix = cache.folder(cache.PYTHONS) / minor
    interpreter = prefix / "bin" / f"python{minor}"
    with cache.lock(f"python-{minor}"):
        if not ((prefix / _COMPLETE).exists() and interpreter.exists()):
            progress(f"fetching Python {minor} from conda-forge")
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_install(minor, prefix))
            (prefix / _COMPLETE).touch()
    return interpreter


async def _install(minor: str, prefix: Path) -> None:
    import rattler

    channel = os.environ.get(CHANNEL_VARIABLE) or "conda-forge"
    # The build string rules out PyPy and free-threaded builds. Its form changed with 3.13.
    build = "*_cpython" if Version(minor) < Version("3.13") else f"*_cp{minor.replace('.', '')}"
    downloads = cache.folder(cache.DOWNLOADS)
    try:
        records = await rattler.solve(
            [channel],
            [f"python {minor}.* {build}"],
            gateway=rattler.Gateway(cache_dir=downloads / "repodata"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records,
            prefix,
            cache_dir=downloads / "packages",
            execute_link_scripts=False,
            show_progress=False,
        )
    except Exception as error:  # rattler's errors have no base class of their own.
        raise HarnessError(
            without_passwords(
                f"Python {minor} is not on this machine, and fetching it from {channel} failed: "
                f"{str(error).strip()}\nInstall it, or set {CHANNEL_VARIABLE} to a mirror's URL."
            )
        ) from error

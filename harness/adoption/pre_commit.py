"""The pre-commit hook: `inventory check` on each inventory that a changed file belongs to."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

_VARS_FOLDERS = ("group_vars", "host_vars")
_INVENTORY_FOLDERS = {"inventory", "inventories"}
_INVENTORY_NAME = re.compile(r"(hosts|inventory)(\.ya?ml|\.ini)?")


def inventories_of(changed: Path) -> Iterator[Path]:
    home = next((folder.parent for folder in changed.parents if folder.name in _VARS_FOLDERS), None)
    if home is None:
        yield changed
    elif _INVENTORY_FOLDERS & set(home.parts):
        yield home
    else:
        yield from sorted(path for path in home.iterdir() if _INVENTORY_NAME.fullmatch(path.name))


def main(words: Sequence[str]) -> int:
    """pre-commit gives the hook's `args` and the files as one list."""
    options = [word for word in words if word.startswith("-")]
    files = [Path(word) for word in words if word not in options]
    # One at a time, since production and staging may define the same hosts.
    inventories = dict.fromkeys(found for file in files for found in inventories_of(file))
    # -P, or a folder named `harness` in the user's repository would be run in our place.
    check = [sys.executable, "-P", "-m", "harness", "inventory", "check"]
    return max((abs(subprocess.call([*check, each, *options])) for each in inventories), default=0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Where the bundled files are, and how a user's file is named in reports."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent

# The folder that holds `action_plugins/` and `inventories/`: inside a wheel, or a checkout's top.
BUNDLED = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent


def shown_path(path: str, base: Path) -> str:
    """Relative to `base` if the file is below it, and otherwise absolute."""
    absolute = Path(os.path.normpath(base / path))
    for folder in (base, base.resolve()):
        if absolute.is_relative_to(folder):
            return str(absolute.relative_to(folder))
    return str(absolute)

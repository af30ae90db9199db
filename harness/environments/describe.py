"""Says where a Python finds Ansible, without importing it.

This also runs as a script under the user's interpreter, so it keeps to Python 3.7.
"""

from __future__ import annotations

import importlib.util
import site
import sys
from typing import Any


def describe() -> dict[str, Any]:
    ansible = importlib.util.find_spec("ansible")
    sites = [*site.getsitepackages(), site.getusersitepackages()]
    return {
        "python": ".".join(map(str, sys.version_info[:3])),
        "prefix": sys.prefix,
        "ansible": ansible and ansible.origin,
        "site_folders": [folder for folder in sys.path if folder in sites],
    }


if __name__ == "__main__":
    import json

    print(json.dumps(describe()))

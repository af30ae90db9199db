"""The script that a release's Python runs: `launch.py CONTROL_FD PLAYBOOK_SCRIPT warm|cold`."""

import os
import sys

PACKAGE = "ansible_harness_probe"


def main() -> None:
    control, script, temperature = sys.argv[1:]
    here = os.path.dirname(os.path.abspath(__file__))
    # Ansible must see the import path that its own script would have.
    if sys.path and os.path.realpath(sys.path[0]) == os.path.realpath(here):
        sys.path[0] = os.path.dirname(script)
    # Only now, when the probe's own files no longer hide modules of the standard library.
    import importlib.util

    spec = importlib.util.spec_from_file_location(PACKAGE, os.path.join(here, "__init__.py"))
    assert spec is not None
    assert spec.loader is not None
    sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[PACKAGE])
    sys.argv = [script]
    server = importlib.import_module(PACKAGE + ".server")
    server.serve(int(control), script, warm=temperature == "warm")


if __name__ == "__main__":
    main()

"""What the harness asked of this run. Hooks are installed once and read these as they fire."""

from __future__ import annotations

from typing import Any

# The default is the safe one, so that a hook that fires before any request runs nothing.
modules = "stub"
network = False
allow: list[str] = []
allows_writes = False
# In a repeat of a cell no effect is performed, and calls get what they gave in its first run.
is_repeat = False
performed: dict[str, list[dict[str, Any]]] = {}
stubs: list[dict[str, Any]] = []
fake_libraries: dict[str, str] = {}
is_call = False
all_variables = False
notes_calls = False
# The file with the templates that take the place of the play's task.
batch = ""
inventory_only = False
plugin_folders: list[str] = []
collection_paths: list[str] = []
keep_going = False
stand_ins = False
salvages = False
left_out: list[tuple[str, int]] = []
role_aliases: dict[str, str] = {}
system: dict[str, Any] = {}
force = False
# For a forced run: values by their names, and by the filters and tests that they suit.
stand_in_values: dict[str, Any] = {}
operand_stand_ins: dict[str, Any] = {}
# The identities of earlier visits that it may borrow, if any, and that it may not even repeat.
lent_visits: list[str] | None = None
stale_visits: list[str] = []
accelerate = False
measure_lines = False
replay: dict[str, Any] | None = None
debug: dict[str, Any] | None = None
# The real path of each edited file, and the file that holds its edited text.
overlay: dict[str, str] = {}
# The real paths of the project's folders, the working one first.
project: list[str] = []
scratch = ""
# Lasts as long as the server, where `scratch` lasts for one run.
server_home = ""

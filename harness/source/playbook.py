"""What is known of a playbook's structure, from the keys of its plays and tasks."""

import re
from collections.abc import Iterable

from harness.source import jinja
from harness.source.plugin_names import short_name

# The keys of a play or a block that hold a list of tasks, besides `block` itself.
TASK_LISTS = frozenset({"pre_tasks", "tasks", "post_tasks", "handlers", "rescue", "always"})
# The keys of a play or a role's `meta/main.yml` that hold a list of roles.
ROLE_LISTS = frozenset({"roles", "dependencies"})
CONDITIONS = frozenset({"when", "failed_when", "until"})
# The keys whose values are expressions without braces.
BARE_EXPRESSIONS = CONDITIONS | {"changed_when", "that"}
# Keywords that hold mappings or lists of the user's own.
DATA_KEYWORDS = frozenset({"args", "environment", "module_defaults", "vars_prompt"})
# The other keywords of a task, apart from loops and `vars`.
PLAIN_KEYWORDS = frozenset(
    {"name", "register", "notify", "listen", "tags", "loop_control", "no_log", "collections"}
    | {"changed_when", "ignore_errors", "ignore_unreachable", "any_errors_fatal", "debugger"}
    | {"become", "become_user", "become_method", "become_flags", "become_exe", "sudo"}
    | {"connection", "port", "remote_user", "delegate_to", "delegate_facts", "run_once"}
    | {"async", "poll", "retries", "delay", "timeout", "throttle", "check_mode", "diff"}
)
_WORD = re.compile(r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\S)+""")


def is_import(key: str) -> bool:
    return short_name(key) == "import_playbook"


def is_loop(key: str) -> bool:
    return key.startswith(("loop", "with_"))


def is_playbook(keys: Iterable[str]) -> bool:
    """Whether a list whose items have these keys is a list of plays, and not one of tasks."""
    return any(key == "hosts" or is_import(key) for key in keys)


def argument_keys(keys: Iterable[str], action: str) -> list[str]:
    """The keys under which a task with these keys may give its action's arguments, best first."""
    own = [key for key in keys if key.endswith(short_name(action))]
    return [action, *own, "args", "action", "local_action"]


def argument_words(text: str) -> list[str]:
    """The words of `-e` or of one-line arguments. Quotes and Jinja tags keep their spaces."""
    shape = ""
    for segment in jinja.segments(text):
        shape += segment.text if segment.kind == "text" else "_" * len(segment.text)
    return [text[slice(*word.span())] for word in _WORD.finditer(shape)]


def is_key_values(text: str) -> bool:
    return all(re.match(r"\w+=", word) for word in argument_words(text))

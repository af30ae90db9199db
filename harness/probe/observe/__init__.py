"""Hooks that watch Ansible and write the trace. None of them changes a value or a result."""

from . import actions, inventory, playbook, precedence, tasks, templating, vars_files, vault


def install() -> None:
    for hooks in (vault, vars_files, inventory, precedence, playbook, tasks, templating, actions):
        hooks.install()

"""A small project for one rule, and the finding that it must get."""

import textwrap
from dataclasses import dataclass, field

# Marks the line that a finding must name. It is taken out before Ansible sees the file.
HERE = "  <<<"
CLASSIC = ("2.9", "2.18")
NEW = ("latest",)


@dataclass
class Scenario:
    name: str
    tasks: str
    variables: str = ""
    ini: str = ""
    rule: str | None = None
    variable: str | None = None
    releases: tuple = (*CLASSIC, *NEW)
    files: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)
    # Whether `--verify` must be able to prove the fix.
    provable: bool = True
    # For a non-fault whose error does speak of types.
    has_suspects: bool = False

    @property
    def inventory(self):
        return "hosts.ini" if self.ini else "hosts.yml"

    def marked_files(self):
        def indented(text, by):
            return textwrap.indent(textwrap.dedent(text).strip("\n"), " " * by) + "\n"

        play = "- hosts: all\n  gather_facts: false\n  tasks:\n" + indented(self.tasks, 4)
        hosts = "all:\n  hosts:\n    h1:\n" + indented(self.variables, 6)
        others = {name: indented(text, 0) for name, text in self.files.items()}
        return {
            "play.yml": play,
            self.inventory: indented(self.ini, 0) if self.ini else hosts,
            **others,
        }

    def project(self):
        return {name: text.replace(HERE, "") for name, text in self.marked_files().items()}

    def culprit(self):
        for name, text in self.marked_files().items():
            if HERE in text:
                return name, text[: text.index(HERE)].count("\n") + 1
        return None, None


def plugin(body):
    head = (
        "from ansible.plugins.action import ActionBase\n"
        "class ActionModule(ActionBase):\n"
        "    def run(self, tmp=None, task_vars=None):\n"
        "        args = self._task.args\n"
    )
    return {
        "action_plugins/mine.py": head + textwrap.indent(textwrap.dedent(body).strip("\n"), " " * 8)
    }

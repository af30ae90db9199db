"""What `vendor` writes and prints works on real releases."""

import pytest

from tests.support import command, command_json, write


@pytest.mark.parametrize(
    ("marker", "folder", "action"),
    [
        ({"tasks/main.yml": ""}, "action_plugins", "pick"),
        ({"galaxy.yml": "{namespace: acme, name: web}"}, "plugins/action", "acme.web.pick"),
    ],
    ids=["role", "collection"],
)
def test_the_code_that_vendor_prints_imports_the_helper(tmp_path, marker, folder, action):
    printed = command("vendor", ".", cwd=write(tmp_path, marker)).stdout
    *top, use = (line[4:] for line in printed.splitlines() if line.startswith("    "))
    plugin = [
        *top,
        "from ansible.plugins.action import ActionBase",
        "class ActionModule(ActionBase):",
        "    def run(self, tmp=None, task_vars=None):",
        f"        {use}",
        "        return {'failed': facts['expiry'].year != 2020}",
    ]
    hosts = "all: {hosts: {web1: {expiry: 2020-06-05}}}"
    write(tmp_path, {f"{folder}/pick.py": "\n".join(plugin), "hosts.yml": hosts})

    _, report = command_json(
        "run", "--action", action, "-i", "hosts.yml", "--ansible", "2.9,latest", cwd=tmp_path
    )
    assert [cell["outcome"] for cell in report["cells"]] == ["pass", "pass"]

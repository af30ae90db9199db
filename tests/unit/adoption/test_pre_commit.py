import re

import pytest
import yaml

from harness.adoption import pre_commit
from tests.support import ROOT, write


@pytest.mark.parametrize(
    ("path", "is_checked"),
    [
        ("hosts", True),
        ("infra/inventory.ini", True),
        ("inventories/prod/web.yml", True),
        ("playbooks/group_vars/all/main.yml", True),
        ("site.yml", False),
        ("inventory/README", False),
        ("inventory/cloud.py", False),
        ("roles/dns/files/hosts", False),
    ],
)
def test_which_files_start_the_hook(path, is_checked):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())

    assert (
        bool(re.search(hook["files"], path) and not re.search(hook["exclude"], path)) == is_checked
    )


def test_each_inventory_is_checked_once_and_the_worst_status_wins(tmp_path, monkeypatch, mocker):
    changed = ["hosts.yml", "group_vars/all.yml", "inventories/prod/host_vars/web1/main.yml"]
    monkeypatch.chdir(write(tmp_path, dict.fromkeys([*changed, "site.yml"], "")))
    call = mocker.patch("subprocess.call", side_effect=[1, 0])

    assert pre_commit.main(["--ansible=2.9", *changed]) == 1
    assert [list(map(str, each.args[0][-3:])) for each in call.call_args_list] == [
        ["check", "hosts.yml", "--ansible=2.9"],
        ["check", "inventories/prod", "--ansible=2.9"],
    ]

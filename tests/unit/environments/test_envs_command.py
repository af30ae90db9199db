import json

from click.testing import CliRunner

from harness.cli.envs import envs
from harness.errors import InputError


def run(*arguments):
    return CliRunner().invoke(envs, arguments)


def test_list_is_in_release_order(plant):
    plant("2.18.19", requirements=("boto",))
    root = plant("2.9.27", "3.8")
    listed = json.loads(run("list", "--format", "json").stdout)["environments"]
    assert listed[0] == {
        "ansible": "2.9.27",
        "python": "3.8.1",
        "path": str(root),
        "with": [],
        "source": None,
    }
    assert run("list").stdout.splitlines()[2].endswith("with boto")


def test_install_and_path_print_the_folder(plant):
    root = plant("2.18.19", requirements=("boto",))
    assert run("install", "2.18", "--with", "boto").stdout == f"2.18.19 on Python 3.12.1: {root}\n"
    assert run("path", "2.18", "--with", "boto").stdout == f"{root}\n"


def test_path_refuses_several_environments():
    error = run("path", "2.17..2.18").exception
    assert isinstance(error, InputError)
    assert "2.17.14, 2.18.19" in str(error)


def test_prune_keeps_recent_environments_unless_told(plant):
    root = plant("2.18.19")
    assert run("prune").stdout == ""
    assert run("prune", "--all").stdout == f"removed {root}\n"

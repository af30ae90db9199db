import ast
import datetime
import re
from pathlib import Path

import pytest
import yaml

import harness
from harness import Case, InputError, Inventory
from harness.api.case import to_runnable
from harness.api.lookup import path_in
from tests.support import ROOT
from tests.unit.values import value_of


def test_every_public_name_exists_and_is_documented():
    manual = (ROOT / "docs/api.md").read_text()
    for name in harness.__all__:
        assert getattr(harness, name).__name__ == name
        assert re.search(rf"`{name}\b", manual), name
    assert not hasattr(harness, "Trace")


def test_an_inventory_is_a_path_text_or_a_mapping(tmp_path):
    (tmp_path / "env=prod").touch()
    given = ["env=prod", "a,b", Path("x"), "web1 port=80", "\n  [a]\n  b\n", {"all": {"hosts": 1}}]
    paths = to_runnable(Case(action="ping", inventory=given, cwd=tmp_path)).inventory
    assert paths[:3] == ("env=prod", "a,b", "x")
    assert [Path(path).read_text() for path in paths[3:]] == [
        "web1 port=80",
        "[a]\nb\n",
        "all:\n  hosts: 1\n",
    ]


@pytest.mark.parametrize(
    "value", ["1", "true", "a # b\n'c'", 1.5, float("inf"), None, b"\xff", {"a": [1, {2: False}]}]
)
def test_both_formats_hold_the_same_value(value):
    as_yaml = yaml.safe_load(Inventory.as_yaml({"v": value}).text)["all"]["vars"]["v"]
    as_ini = ast.literal_eval(Inventory.as_ini({"v": value}).text.partition("\nv=")[2])
    assert repr(as_yaml) == repr(as_ini) == repr(value)


def test_a_date_is_text_in_ini():
    assert "v=['2020-06-05']" in Inventory.as_ini({"v": [datetime.date(2020, 6, 5)]}).text


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "either a playbook or an action"),
        ({"playbook": "p.yml", "args": {"a": 1}}, "`args` goes with `action`"),
        ({"action": "a", "modules": "real"}, "stub, validate or run"),
        ({"action": "a", "ansible_args": "-e a=b"}, "must be a list"),
        ({"action": "a", "args": {"a": object()}}, "type object cannot be written as YAML"),
        ({"action": "a", "plugin_folders": ["nowhere"]}, "nowhere: the plugin folder"),
        ({"action": "a", "cwd": "nowhere"}, "`cwd` is not a folder"),
    ],
)
def test_mistakes_are_named(fields, message):
    with pytest.raises(InputError, match=message):
        to_runnable(Case(**fields))


def test_a_repr_holds_no_value():
    case = Case(playbook="- hosts: hunter2\n", env={"A": "hunter2"}, extra_vars={"a": "hunter2"})
    assert "hunter2" not in repr(case) + repr(Inventory("a password=hunter2"))


def test_a_dotted_name_finds_indexes_and_keys_with_dots():
    value = value_of({"a.b": {"c": ["x"]}, "a": ["x"]})
    assert path_in(value, "a.b.c.0") == ("a.b", "c", 0)
    assert path_in(value, "a.0") == ("a", 0)
    assert path_in(value, "a.1") is None

"""The contract that both plugins share, and where they part."""

from __future__ import annotations

import runpy
import shutil
from pathlib import Path
from typing import Any
from unittest.mock import Mock

import pytest
from ansible.errors import AnsibleActionFail

from action_plugins import conditional_set_fact as guarded
from action_plugins import conditional_set_fact_unguarded as unguarded

both = pytest.mark.parametrize("plugin", [guarded, unguarded], ids=["guarded", "unguarded"])


def run(plugin: Any, **arguments: Any) -> dict[str, Any]:
    task = Mock(args=arguments, async_val=0, check_mode=False)
    action = plugin.ActionModule(task, Mock(), Mock(), Mock(), Mock(), None)
    host = {"inventory_hostname": "web", "hostvars": {"web": {"a": "host"}}, "b": "play"}
    return action.run(task_vars=host)


@both
@pytest.mark.parametrize(
    ("candidates", "picked"),
    [
        ("a | b", {"got": 1}),
        ("absent|b |a", {"got": 2}),
        ("x.y", {"got": 3}),
        ("nothing | a", {"got": None}),
        ("absent", {}),
        ("", {}),
    ],
)
def test_first_present_candidate_wins(plugin: Any, candidates: str, picked: Any) -> None:
    facts = {"a": 1, "b": 2, "x.y": 3, "x": {"y": 4}, "nothing": None}
    result = run(plugin, facts=facts, vars={"got": candidates})
    assert result == {"ansible_facts": picked, "changed": bool(picked)}


def test_only_the_unguarded_plugin_crashes_on_text() -> None:
    arguments = {"facts": "{'a': inf}", "vars": {"got": "a"}}
    with pytest.raises(TypeError, match="string indices"):
        run(unguarded, **arguments)
    assert run(guarded, **arguments)["ansible_facts"] == {"got": float("inf")}


def test_only_the_unguarded_plugin_is_silent_on_garbage() -> None:
    arguments = {"facts": "oops", "vars": {"got": "a"}}
    assert run(unguarded, **arguments) == {"ansible_facts": {}, "changed": False}
    with pytest.raises(AnsibleActionFail, match="argument `facts`"):
        run(guarded, **arguments)


def test_without_facts_only_the_hosts_own_variables_count() -> None:
    assert run(guarded, vars={"got": "b | a"})["ansible_facts"] == {"got": "host"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fact": {}, "vars": {}}, "argument `fact` is unknown"),
        ({"facts": None, "vars": {}}, "argument `facts` must be a mapping"),
        ({"vars": ["a"]}, "argument `vars` must be a mapping"),
        ({"vars": {"got": ["a"]}}, "the value of `got` must be names"),
    ],
)
def test_bad_arguments_are_named(arguments: dict[str, Any], message: str) -> None:
    with pytest.raises(AnsibleActionFail, match=message):
        run(guarded, **arguments)


def test_a_copy_without_the_helper_says_what_it_needs(tmp_path: Path) -> None:
    copy = shutil.copy(guarded.__file__, tmp_path)
    with pytest.raises(AnsibleActionFail, match=r"needs its helper at .*fact_resolution\.py"):
        runpy.run_path(copy)

import json

import pytest

from harness.diagnosis.structural_diff import counterpart, differences
from harness.trace.values import Value, dotted
from tests.unit.values import value_of


def diff(asked, reported):
    return [
        (found.kind, dotted(*found.path))
        for found in differences(value_of(asked), value_of(reported))
    ]


@pytest.mark.parametrize(
    ("asked", "reported", "expected"),
    [
        ({"a": [1, {"b": None}]}, {"a": [1, {"b": None}]}, []),
        ({"host_port": 80}, {"hostPort": 80}, []),
        ({"a": None}, {}, []),
        ({"a": "80"}, {"a": 80}, [("type only", "a")]),
        ({"a": 1}, {"a": 1.0}, [("type only", "a")]),
        ({"a": True}, {"a": "true"}, [("type only", "a")]),
        ({"a": "yes"}, {"a": "true"}, [("value", "a")]),
        ({"a": "080"}, {"a": 80}, [("value", "a")]),
        ({"a": []}, {"a": {}}, [("value", "a")]),
        ({"a": 1}, {"b": 1}, [("not reported", "a"), ("filled in", "b")]),
        ([1, 2, 2], [2, 1, 2], [("order only", "")]),
        (["1", "2"], [2, 1], [("order only", ""), ("type only", "0"), ("type only", "1")]),
        (["b"], ["a", "b"], [("filled in", "0")]),
        (["a", "b"], ["a", "c"], [("value", "1")]),
        ('{"a": 1, "b": 2}', '{"b":2,"a":1}', [("text only", "")]),
        ('{"a": "1"}', '{"a": 1}', [("type only", "a")]),
        ({"a": 1}, '{"a": 1}', [("type only", "")]),
        ("[not json", "[nor this", [("value", "")]),
    ],
)
def test_each_kind_of_difference(asked, reported, expected):
    assert diff(asked, reported) == expected


def test_reordered_members_are_compared_with_their_like():
    asked = [{"containerPort": 80}, {"containerPort": 443}]
    reported = [{"containerPort": 443, "hostPort": 443}, {"containerPort": 80}]

    assert diff(asked, json.dumps(reported)) == [
        ("type only", ""),
        ("order only", ""),
        ("filled in", "1.hostPort"),
    ]


def test_long_lists_are_paired_too():
    numbers = list(range(2000))

    assert diff(numbers, numbers[::-1]) == [("order only", "")]
    assert len(diff(numbers, [f"x{number}" for number in numbers])) == 2000


def test_secrets_are_compared_without_their_text():
    one, same, other = value_of("hunter2"), value_of("hunter2"), value_of("hunter3")
    for secret in (one, same, other):
        secret.hide("<secret>")

    assert list(differences(one, same)) == []
    assert [found.kind for found in differences(one, other)] == ["value"]
    assert list(differences(Value("vault"), other)) == []


def test_an_arguments_counterpart_is_found_by_name_or_by_content():
    definitions = [{"name": "web", "memory": 128, "cpu": 0}]
    result = value_of(
        {"task": {"desiredCount": 2, "volumes": [{"x": 1}], "definitions": definitions}}
    )

    def found(name, asked):
        part = counterpart(name, value_of(asked), result)
        return part and part.to_python()

    assert found("desired_count", 1) == 2
    assert found("containers", [{"name": "web", "memory": "128"}]) == definitions
    assert found("tags", [{"name": "db"}]) is None
    assert found("name", "other") is None

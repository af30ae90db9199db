import pytest

from harness.probe.recorded import differing_argument


@pytest.mark.parametrize(
    ("recorded", "given"),
    [
        (8080, "8080"),
        (True, "yes"),
        (None, ""),
        ({"a": [1]}, '{"a": [1]}'),
        ("['x']", ["x"]),
        ("login <secret> now", "login hunter2 now"),
        ("<varies>", ["anything"]),
    ],
)
def test_arguments_agree_whatever_their_types(recorded, given):
    assert differing_argument({"x": recorded}, {"x": given}) is None


@pytest.mark.parametrize(
    ("recorded", "given"),
    [("a", "b"), (["a"], ["a", "b"]), ({"a": 1}, {"b": 1}), ("login <secret> now", "login now")],
)
def test_other_values_differ(recorded, given):
    assert differing_argument({"x": recorded}, {"x": given}) == "x"


def test_a_new_argument_differs_unless_it_is_ansibles_own():
    assert differing_argument({}, {"force": "True"}) == "force"
    assert differing_argument({}, {"_uses_shell": "True"}) is None

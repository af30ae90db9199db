import pytest

from harness.trace import names
from tests.unit.values import value_of

VARIABLES = value_of(
    {
        "ports": [80, 443],
        "a": {"b.c": 1, "b": {"c": 2, "d": 3}, "x": [4, 5], "it's]": 6, "k[0]": 7, 80: 8, "80": 9},
        "made": "{{ elsewhere }}",
    }
)


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("ports.0", ("ports", 0)),
        ("ports[0]", ("ports", 0)),
        ("ports[ -1 ]", ("ports", 1)),
        ("a['b.c']", ("a", "b.c")),
        ("a.b.c", ("a", "b.c")),
        ("a['b'].c", ("a", "b", "c")),
        ("a.b.d", ("a", "b", "d")),
        ('a["x"][-1]', ("a", "x", 1)),
        ('a["it\'s]"]', ("a", "it's]")),
        (r"a['it\'s]']", ("a", "it's]")),
        ("a.k[0]", ("a", "k[0]")),
        ("a[80]", ("a", 80)),
        ("a['80']", ("a", "80")),
        *((name, None) for name in ("", "ports[2]", "ports[-3]", "ports[0", "ports.", "port")),
        ("a['b.d']", None),
    ],
)
def test_a_name_is_read_against_the_value(name, path):
    assert names.path_in(VARIABLES, name) == path


def test_a_name_may_go_on_into_a_templates_result():
    made = VARIABLES.at("made")
    found = names.path_through_templates(made, "made.a['b.c'][-1].0", start=("made",))

    assert found == ("a", "b.c", -1, 0)
    assert names.path_in(made, "made.a", start=("made",)) is None


def test_a_name_overlaps_what_is_around_and_inside_it():
    paths = [("a",), ("a", "x"), ("a", "x", 0), ("a", "y"), ("ab",)]

    assert [path for path in paths if names.overlaps("a['x']", path)] == paths[:3]

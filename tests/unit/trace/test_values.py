import datetime

from hypothesis import given
from hypothesis import strategies as st

from harness.probe import shapes
from harness.trace.values import Hidden, Opaque
from tests.unit.generating import any_character, seeded
from tests.unit.values import value_of

TEXTS = st.text(any_character)
SCALARS = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | TEXTS
    | st.binary()
    | st.dates()
    | st.datetimes().map(lambda moment: moment.replace(fold=0))
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner) | st.tuples(inner) | st.dictionaries(TEXTS | st.integers(), inner)
    ),
    max_leaves=12,
)


@seeded(100)
@given(VALUES)
def test_values_keep_their_types_on_the_way_back(value):
    assert repr(value_of(value).to_python()) == repr(value)
    assert value_of(value).same_as(value_of(value))


def test_describing_a_value_runs_none_of_its_code():
    def explode(*_):
        raise AssertionError

    methods = dict.fromkeys(
        ("__iter__", "__len__", "__repr__", "__getitem__", "items", "__str__"), explode
    )
    touchy = type("Touchy", (dict,), methods)({"a": type("Text", (str,), methods)("x")})
    pending = (explode() for _ in range(1))

    value = value_of([touchy, pending])

    assert (value.at(0).kind, value.at(0).cls) == ("dict", "Touchy")
    assert value.to_python() == [{"a": "x"}, Opaque("generator", "generator")]


def test_a_value_that_contains_itself_ends_at_the_depth_limit():
    loop = []
    loop.append(loop)

    assert max(len(path) for path, _ in value_of(loop).walk()) == shapes.MOST_DEPTH


def test_kinds_count_and_wrapper_classes_do_not():
    wrapped = type("Wrapped", (str,), {})("1")

    assert value_of(wrapped).same_as(value_of("1"))
    assert not any(value_of(1).same_as(value_of(other)) for other in ("1", 1.0, True))


def test_keys_that_are_no_text_come_back_as_they_were():
    value = {datetime.date(2020, 1, 2): 1, True: 2, 80: 3}

    assert value_of(value).to_python() == value


def test_a_hidden_value_compares_without_showing():
    value = value_of("hunter2")
    value.hide("<secret>")

    hidden = value.to_python()

    assert isinstance(hidden, Hidden)
    assert (hidden == "hunter2", hidden == "other") == (True, False)
    assert "hunter2" not in repr(hidden) + repr(value)

from dataclasses import replace

import pytest

from harness.shapes import specs
from harness.shapes.kinds import article, either
from harness.shapes.samples import sample, samples
from harness.shapes.shape import INTEGER, ITERABLE, TEXT, list_of, mapping, of_kinds
from harness.shapes.signatures import FILTERS, TESTS, UNKNOWN, names_that, signature
from harness.trace.values import Value
from tests.unit.values import value_of

USERS = list_of(mapping(name=TEXT, uid=INTEGER.optional))


@pytest.mark.parametrize(
    ("data", "fits"),
    [
        ([{"name": "a", "uid": 1}, {"name": "b"}], True),
        ([], True),
        ([{"uid": 1}], False),
        ([{"name": "a", "uid": "1"}], False),
        ({"name": "a"}, False),
    ],
)
def test_a_value_fits_with_all_its_members(data, fits):
    assert USERS.fits(value_of(data)) is fits


def test_a_poor_fit_is_not_refused():
    text = value_of("abc")
    assert (ITERABLE.fits(text), ITERABLE.refuses(text)) == (False, False)
    assert ITERABLE.refuses(value_of(5))
    assert not TEXT.lenient.refuses(value_of(5))


def test_nothing_is_claimed_of_an_unknown_class():
    assert not TEXT.refuses(Value("PosixPath"))


def test_samples_of_text_hold_the_awkward_ones():
    assert {"False", "0", "", "3.10"} <= set(samples(TEXT))


def test_zero_and_false_are_two_samples():
    assert list(map(repr, samples(of_kinds("bool", "int"))))[:4] == ["True", "False", "1", "0"]


@pytest.mark.parametrize("name", [*FILTERS, *TESTS])
def test_every_sample_fits_its_shape(name):
    row = signature("filter", name)
    for shape in (*row.takes, row.gives, USERS):
        assert all(shape.fits(value_of(value)) for value in samples(shape))


def test_an_example_is_the_plain_sample():
    assert sample(list_of(replace(TEXT, examples=("tcp", "udp")))) == ["tcp"]


def test_an_argument_spec():
    shape = specs.of_options(
        {
            "state": {"choices": ["on", "off"], "required": True},
            "users": {"type": "list", "elements": "dict", "options": {"uid": {"type": "int"}}},
            "broken": None,
        }
    )
    assert sample(shape) == {"state": "on", "users": [{"uid": 1}], "broken": "stand-in"}
    assert {"state": "on"} in samples(shape)
    uid = shape.at("users", 0, "uid")
    assert [specs.cannot_convert(uid, value_of(v)) for v in ("1", "x", [1])] == [False, True, True]


def test_rows_by_name_and_by_job():
    assert signature("test", "dict2items") is UNKNOWN
    assert {"dict2items", ".split"} <= names_that("converts")


def test_kinds_in_words():
    assert article("int") == "an int"
    assert either(("list", "int", "float")) == "a list or a number"

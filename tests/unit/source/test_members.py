"""One member of a YAML document changes, and all else reads as it did."""

import copy
import datetime

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from harness.source.members import NoSuchMember, changed, flow, members
from tests.unit.generating import seeded

scalars = st.none() | st.booleans() | st.integers() | st.dates() | st.binary(max_size=80)
scalars |= st.floats(allow_nan=False) | st.text("a #:-'\"\n{é✓\x7f\x85\u2028", max_size=6)
keys = st.text("ab#: ", min_size=1, max_size=3)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)


@seeded(40)
@given(values)
def test_flow_is_one_line_that_reads_back(value):
    assert len(flow(value).splitlines()) == 1
    assert yaml.safe_load(flow(value)) == value


@seeded(40)
@given(st.dictionaries(keys, values, min_size=1, max_size=3), st.data())
def test_only_the_named_member_changes(document, data):
    style = data.draw(st.sampled_from([True, False, None]))
    text = yaml.safe_dump(copy.deepcopy(document), default_flow_style=style, allow_unicode=True)
    paths = [path for path, _, _ in members(text) if path]
    *way, last = data.draw(st.sampled_from(paths))
    owner = expected = yaml.safe_load(text)
    for step in way:
        owner = owner[step]

    if data.draw(st.booleans()):
        del owner[last]
        edited = changed(text, (*way, last), None)
    else:
        owner[last] = [datetime.date(2020, 6, 5)]
        edited = changed(text, (*way, last), "[2020-06-05]")

    assert yaml.safe_load(edited) == expected


@pytest.mark.parametrize(
    ("text", "path", "value", "edited"),
    [
        ("a:\n  - 1\n  - 2\nb: 3\n", ["a"], "null", "a: null\n\n\nb: 3\n"),
        ("a: [1, 2]\n", ["a", "1"], "x", "a: [1,  x]\n"),
        ("a:\n  b: 1\n", ["a", "c"], "2", 'a:\n  "c": 2\n  b: 1\n'),
        ("a: &one 1\nb: *one\n", ["a"], "2", "a: &one 2\nb: *one\n"),
        ("", ["a"], "1", '{"a": 1}'),
        ("web a=1 b=2\n[all:vars]\na = 3\n", ["a"], None, "web b=2\n[all:vars]\n\n"),
    ],
)
def test_an_edit_keeps_the_other_lines(text, path, value, edited):
    assert changed(text, path, value) == edited


@pytest.mark.parametrize(
    ("text", "path", "value"),
    [
        ("a: 1\n", ["b"], None),
        ("a: [1]\n", ["a", 1], "2"),
        ("a: &one 1\nb: *one\n", ["a"], None),
        ("a: 1\n", ["a"], "[unclosed"),
        ("web a=1\n", ["a"], "2"),
    ],
)
def test_an_edit_that_cannot_be_made_is_refused(text, path, value):
    with pytest.raises(NoSuchMember):
        changed(text, path, value)

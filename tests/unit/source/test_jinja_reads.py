"""What a template reads, how much it needs each read, and on which branch."""

import pytest

from harness.source.jinja_reads import mentions_in, own_names

REQUIRED, OPTIONAL, PASSED_ON = "required", "optional", "passed on"


@pytest.mark.parametrize(
    ("text", "demands"),
    [
        ("{{ a + b }}", {"a": REQUIRED, "b": REQUIRED}),
        ("a is defined", {"a": OPTIONAL}),
        ("{{ a | default(b) }}", {"a": OPTIONAL, "b": REQUIRED}),
        ("{{ a | lower | d('') }}", {"a": PASSED_ON}),
        ("{{ a[b] }}", {"a": REQUIRED, "b": REQUIRED}),
        ("{{ a.split(b) }}", {"a": REQUIRED, "b": REQUIRED}),
        ("{{ {'key': [a]} }}", {"a": REQUIRED}),
        ("{{ a is string }}", {"a": PASSED_ON}),
        ("{{ [a, b] | select('defined') }}", {"a": PASSED_ON, "b": PASSED_ON}),
        ("{{ lookup('first_found', a) }}", {"a": PASSED_ON}),
        ("{% set own = a %}{{ own }}", {"a": PASSED_ON}),
        ("{% macro m(own) %}{{ own }}{{ a }}{% endmacro %}", {"a": PASSED_ON}),
        ("{% for own in a %}{{ own }}{{ loop.index }}{% endfor %}", {"a": REQUIRED}),
        ("{{ a | }}", {}),
    ],
)
def test_how_much_a_template_needs_each_variable(text, demands):
    assert {mention.name: mention.demand for mention in mentions_in(text)} == demands


@pytest.mark.parametrize(
    ("text", "branches"),
    [
        ("{{ x if a else 0 }}", [("a", True)]),
        ("{{ a | ternary(0, x) }}", [("a", False)]),
        ("{{ a and x }}", [("a", True)]),
        ("{{ a or x }}", [("a", False)]),
        ("{{ a | default(x) }}", [("(a) is defined", False)]),
        ("{% if a %}{% elif b > 1 %}{{ x }}{% endif %}", [("a", False), ("b > 1", True)]),
        ("{% if a %}{% else %}{{ x }}{% endif %}", [("a", False)]),
        ("{% for i in a if b %}{{ x }}{% endfor %}", [("a", True), ("b", True)]),
        ("{% for i in a %}{% else %}{{ x }}{% endfor %}", [("a", False)]),
        ("{% if a %}{% endif %}{{ x }}", []),
    ],
)
def test_what_must_hold_on_the_way_to_a_read(text, branches):
    [mention] = [mention for mention in mentions_in(text) if mention.name == "x"]

    assert list(mention.branches) == branches
    assert mention.offset == text.index("x")


@pytest.mark.parametrize(
    ("text", "path", "further"),
    [
        ("{{ r['stdout'].split()[1] }}", ("r", "stdout"), ()),
        ("{{ r.lines[0] }}", ("r", "lines", 0), ()),
        ("{{ hostvars[peer].site['port'] }}", ("hostvars",), ("site", "port")),
    ],
)
def test_the_members_that_a_read_writes_out(text, path, further):
    mention = mentions_in(text)[0]

    assert (mention.path, mention.further) == (path, further)


def test_imports_are_a_templates_own_names():
    text = "{% import 'a.j2' as a %}{% from 'b.j2' import b, c as d %}{{ e }}"

    assert own_names(text) == {"a", "b", "d"}

import functools
import random

import pytest
from jinja2 import nodes

from harness.source import jinja


def expressions_in(text):
    template = jinja.parse(text)
    found = (node for node in jinja.walk(template.tree) if isinstance(node, nodes.Expr))
    return [template.source(node) for node in found if not isinstance(node, nodes.TemplateData)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a | f(1) | x.y.g", ["a | f(1) | x.y.g", "a | f(1)", "a", "1"]),
        ("(a + b) - c + d", ["(a + b) - c + d", "(a + b) - c", "a + b", "a", "b", "c", "d"]),
        (
            "a.b.0 is not eq c.d",
            ["a.b.0 is not eq c.d"] * 2 + ["a.b.0", "a.b", "a", "0", "c.d", "c"],
        ),
        (
            "x\r\n{%- if -a|abs -%}\r\n {{ 'C:\\users' }}{% endif %}",
            ["-a|abs", "-a", "a", "'C:\\users'"],
        ),
        (
            "{# {{ no }} #}{% raw %}{{ no }}{% endraw %}{{ '}}' ~ yes }}",
            ["'}}' ~ yes", "'}}'", "yes"],
        ),
    ],
)
def test_each_expression_has_its_span(text, expected):
    assert expressions_in(text) == expected


FORMS = (
    *("({})", "{} + {}", "{}*{}", "{} ~ {}", "{} and {}", "{} or\n {}", "not {}", "-{}"),
    *("({}) == ({})", "({} if {} else {})", "({}) | f", "({})|f({})|g", "(({}) is t({}))"),
    *("({}).b[{}].c({})", "[{}, {}]", "{{'k': {} }}", "({})[1:{}] | f"),
)


def random_expression(chance, depth):
    if depth == 0:
        return chance.choice(["a", "a.b", "12", "'s' 't'", "none"])
    parts = (random_expression(chance, chance.randrange(depth)) for _ in range(3))
    return chance.choice(FORMS).format(*parts)


def test_a_span_parses_to_its_own_node():
    chance = random.Random(1)
    texts = ("before {{ " + random_expression(chance, 4) + " }} after" for _ in range(150))
    templates = list(filter(None, map(jinja.parse, texts)))

    # Most small expressions come up many times.
    parse = functools.cache(jinja.parse)

    assert len(templates) > 100
    for template in templates:
        for node in jinja.walk(template.outputs[0]):
            if isinstance(node, nodes.Expr) and not isinstance(node, nodes.Slice):
                assert parse("{{ " + template.source(node) + " }}").outputs == [node]


def test_segments_make_up_the_whole_text():
    text = "a {{- '}}' }}\r\n{%- for x in y -%}\n {# c #}{{ broken ?"

    found = jinja.segments(text)

    assert "".join(segment.text for segment in found) == text
    assert [(segment.kind, segment.keyword) for segment in found if segment.kind != "text"] == [
        ("output", ""),
        ("statement", "for"),
        ("comment", ""),
    ]


@pytest.mark.parametrize("text", ["{{ a +", "{% if a %}", "a b", "", "{{ " + "(" * 500])
def test_what_jinja_refuses_has_no_tree(text):
    assert jinja.parse(text) is None


@pytest.mark.parametrize(
    ("text", "plain", "through_default"),
    [
        ("user.groups[0]", ("user", "groups", 0), ("user", "groups", 0)),
        ("ports[name].tcp", ("ports", None, "tcp"), ("ports", None, "tcp")),
        ("(user | default({})).name", None, ("user", "name")),
        ("users | first", None, None),
    ],
)
def test_the_path_of_an_expression(text, plain, through_default):
    (node,) = jinja.parse(text).outputs
    assert jinja.path_of(node) == plain
    assert jinja.path_of(node, through_default=True) == through_default


@pytest.mark.parametrize(
    ("text", "is_whole"),
    [("a.b | int", True), ("[a, b]", True), ("a + b", False), ("not a", False), ("a, b", False)],
)
def test_what_a_following_filter_applies_to(text, is_whole):
    assert jinja.takes_a_filter(jinja.parse(text).outputs[0]) is is_whole

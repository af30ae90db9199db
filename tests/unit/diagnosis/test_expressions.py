import pytest

from harness.diagnosis.expressions import usages
from harness.trace.events import Render
from harness.trace.renders import is_one_expression


def render(text, purpose="argument"):
    return Render(text, None, purpose, None, None, None)


@pytest.mark.parametrize(
    ("text", "purpose", "truths"),
    [
        ("a and not b.c", "condition", {("a",), ("b", "c")}),
        ("a | bool", "condition", set()),
        ("a | default(false)", "condition", {("a",)}),
        ("{{ x if a[0] else y }}", "argument", {("a", 0)}),
        ("{{ a | ternary(1, 2) }} {{ b }}", "argument", {("a",)}),
        ("{{ broken", "argument", set()),
    ],
)
def test_which_variables_are_taken_as_true_or_false(text, purpose, truths):
    found = usages(render(text, purpose))

    assert {(u.subject.name, *u.subject.path) for u in found if u.how == "truth"} == truths


@pytest.mark.parametrize(
    ("text", "is_one"),
    [
        ("{{ {'a': {'b': 1}} }}\n", True),
        ("{% set x = 1 %}{{ x }}", True),
        ("{% if a %}{{ b }}{% else %}{{ c }}{% endif %}", True),
        (" {{ a }}", False),
        ("{{ a }}{{ b }}", False),
        ("{% for x in y %}{{ x }}{% endfor %}", False),
    ],
)
def test_whether_a_template_has_one_type(text, is_one):
    assert is_one_expression(render(text)) == is_one

import jinja2
import pytest

from harness.probe.force.pieces import Inclusion, pieces_of

TEMPLATE = """\
{% set base = 8000 %}
{% set unused = 1 // 0 %}
{%- if tls -%}
  {% for site in sites if site.on %}
    {{ base + site.offset }} {{ name }}
  {% endfor %}
{% elif plain %}
  {% include 'plain.j2' %}
{% else %}
  {% raw %}{{ .Time }}{% endraw %}
{% endif %}
"""


def rendered(piece, **variables):
    return jinja2.Template(piece.text, undefined=jinja2.StrictUndefined).render(variables)


def test_a_piece_has_its_loop_and_its_sets_and_no_condition():
    [piece] = [part for part in pieces_of(TEMPLATE) if "offset" in part[0]]

    assert rendered(piece, sites=[{"on": True, "offset": 1}]) == "8001."
    assert piece.needs == (("true", "tls"), ("item", "sites"), ("true", "site.on"))
    assert piece.line == piece.text[: piece.text.index("offset")].count("\n") + 1 == 5


def test_a_loop_that_it_does_not_need_is_left_out():
    [piece] = [part for part in pieces_of(TEMPLATE) if "name" in part[0]]

    assert rendered(piece, name="a") == "a."


def test_an_include_knows_the_branch_that_it_lies_in():
    [inclusion] = [part for part in pieces_of(TEMPLATE) if isinstance(part, Inclusion)]

    assert (inclusion.name, inclusion.needs) == ("plain.j2", (("false", "tls"), ("true", "plain")))


def test_each_arm_of_an_expression_is_a_piece():
    needs = [piece.needs for piece in pieces_of("{{ a if b else c }}")]

    assert needs == [(("true", "b"),), (), (("false", "b"),)]


@pytest.mark.parametrize(
    "text", ["{% if a %}", "{{ a }} plain", "{% macro m(a) %}{{ a or 1 }}{% endmacro %}"]
)
def test_no_pieces(text):
    assert pieces_of(text) == []


def test_the_pieces_of_a_template_cost_no_more_than_its_length_allows():
    steps = "".join(f"{{% set total = total + {number} %}}\n" for number in range(300))
    text = steps + "{% if a %}{{ total }}{% endif %}\n" * 300 + "{% if b %}{{ cheap }}{% endif %}"

    pieces = pieces_of(text)

    assert sum(len("".join(piece.text.split())) for piece in pieces) < 3 * len(text)
    assert "cheap" in pieces[-1].text

"""What differs between two runs by chance."""

import pytest

from harness.trace import lineage
from harness.trace.volatility import is_chancy, templates_behind, varies
from tests.scenarios.plays import COMPUTED_FACT
from tests.scenarios.saved import replay
from tests.scenarios.scenario import V2_18


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{ 60 | random }}", True),
        ("{{ 60 | random(seed=inventory_hostname) }}", False),
        ("{{ lookup('ansible.builtin.password', '/dev/null') }}", True),
        ("{{ word | password_hash('sha512', salt) }}", False),
        ("{{ now(utc=true) }}", True),
        ("{{ random_port }}", False),
        ("{{ now() }}", True),
        ("{{ port + 1 }}", False),
    ],
)
def test_a_template_may_draw_on_chance_or_the_clock(template, expected):
    assert is_chancy(template) is expected


def test_an_argument_rests_on_the_templates_of_earlier_tasks_too(tmp_path):
    trace = replay(COMPUTED_FACT, V2_18, tmp_path).trace
    data = lineage.argument(trace, trace.tasks[1], 0, "data")

    texts = {render.text for render in templates_behind([data])}

    assert texts == {"{{ gb }}", "{{ disk.mb // 1024 }}"}
    assert not varies(data)

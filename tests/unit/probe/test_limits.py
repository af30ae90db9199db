import pytest

from harness.probe.limits import Exceeded, check_host_pattern, check_yaml


def test_a_thousand_hosts_may_merge_two_hundred_variables():
    defaults = ", ".join(f"v{n}: 1" for n in range(200))
    hosts = "".join(f"h{n}: {{<<: *d}}\n" for n in range(1000))
    assert check_yaml(f"d: &d {{{defaults}}}\n{hosts}") is None


def test_broken_yaml_is_left_for_ansible_to_report():
    assert check_yaml("a: &a [1\nb: *nowhere\n") is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: &a {b: [*a]}", "inside its own anchor"),
        ("- " * 201 + "x", "200 levels"),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(201)),
            "200 levels",
        ),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 2000}]", "2,000,000 values"),
    ],
    ids=["recursive", "deep", "deep through aliases", "long text"],
)
def test_yaml_past_a_limit(text, cause):
    with pytest.raises(Exceeded) as raised:
        check_yaml(text)
    assert cause in raised.value.message


def test_the_ranges_of_one_pattern_multiply():
    check_host_pattern("r[a:z]-n[001:999]")
    check_host_pattern("n[0:999999:100]")
    with pytest.raises(Exceeded):
        check_host_pattern("r[0:999]-n[0:999]")

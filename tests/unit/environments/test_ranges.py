import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.environments import in_range
from harness.errors import InputError
from tests.unit.generating import seeded

releases = st.tuples(st.just(2), st.integers(6, 12), st.integers(0, 12))


def dotted(numbers):
    return ".".join(map(str, numbers))


@pytest.mark.parametrize(
    ("spec", "inside", "outside"),
    [
        ("2.9", ["2.9.0", "2.9.27"], ["2.8.20", "2.10.0"]),
        ("2.1", ["2.1.0"], ["2.10.0"]),
        ("v2.8.1", ["2.8.1"], ["2.8.10"]),
        ("2.8..2.18", ["2.8.0", "2.10.1", "2.18.19"], ["2.7.18", "2.19.0"]),
        ("2.19..", ["2.19.0rc1", "2.23.0.dev0", "3.0.0"], ["2.18.19"]),
        ("2.19..latest", ["2.22.0"], ["2.18.19"]),
        ("..2.18", ["2.6.0", "2.18.19"], ["2.19.0b1"]),
        ("2.8.2..2.8", ["2.8.20"], ["2.8.1"]),
        ("2.7, 2.19..", ["2.7.1", "2.20.0"], ["2.8.0"]),
    ],
)
def test_membership(spec, inside, outside):
    assert [version for version in inside + outside if in_range(version, spec)] == inside


@pytest.mark.parametrize("spec", ["", "..", "2", "2.x", "2.9,", "2.9...2.10", "latest", ">=2.9"])
def test_malformed_range(spec):
    with pytest.raises(InputError, match="is not a release or a range"):
        in_range("2.9.0", spec)


def test_backward_range_suggests_the_other_order():
    with pytest.raises(InputError, match=r"write 2\.9\.\.2\.18"):
        in_range("2.9.0", "2.18..2.9")


@seeded(100)
@given(releases, releases, releases)
def test_ranges_follow_numeric_order(version, one, other):
    low, high = sorted([one, other])
    assert in_range(dotted(version), f"{dotted(low)}..{dotted(high)}") == (low <= version <= high)


@seeded(100)
@given(releases, st.integers(6, 12))
def test_open_ranges_split_the_releases_in_two(version, minor):
    text = dotted(version)
    assert in_range(text, f"..2.{minor}") != in_range(text, f"2.{minor + 1}..")

import subprocess
import sys
from importlib import metadata

import pytest
from hypothesis import HealthCheck, given
from hypothesis import strategies as st

from harness.environments import ensure, published, resolve
from harness.environments.catalog import default_python
from harness.errors import HarnessError, InputError
from tests.unit.generating import any_character, seeded


def labels(specs, requirements=()):
    return [target.label for target in resolve(specs, requirements)]


@pytest.mark.parametrize(
    ("specs", "expected"),
    [
        ("2.8.1", ["2.8.1"]),
        ("2.18", ["2.18.19"]),
        ("v2.18,v2.8.1", ["2.18.19", "2.8.1"]),
        ("2.18.20rc1", ["2.18.20rc1"]),
        ("latest", ["2.22.0"]),
        ("2.8..2.17", ["2.8.20", "2.9.27", "2.10.17", "2.17.14"]),
        ("2.8..2.9.9", ["2.8.20", "2.9.9"]),
        ("2.18..latest", ["2.18.19", "2.22.0"]),
        ("..2.7", ["2.7.12"]),
        ("2.7.12@3.8,2.7.12", ["2.7.12@3.8", "2.7.12"]),
        ("2.17..2.18@3.11", ["2.17.14@3.11", "2.18.19@3.11"]),
        (["2.18, 2.9", "2.18.19"], ["2.18.19", "2.9.27"]),
    ],
)
def test_specs(specs, expected):
    assert labels(specs) == expected


@pytest.mark.parametrize(
    ("specs", "cause"),
    [
        ([], "no Ansible release was named"),
        ("newest", "is not an Ansible spec"),
        ("2.9,", "is not an Ansible spec"),
        ("2", "is not a release or a range"),
        ("2.5", "oldest Ansible"),
        ("2.5.15", "oldest Ansible"),
        ("2.8.99", "no Ansible release that matches 2.8.99"),
        ("2.10.7", "no Ansible release that matches 2.10.7"),
        ("2.99", "no Ansible release that matches 2.99"),
        ("9.0.1", "--with ansible==VERSION"),
        ("2.9@2.7", "Python 3.7 or later"),
        ("2.9@3", "must be a Python minor"),
        ("2.18@3.8", "needs Python >=3.11, not 3.8"),
        ("current@3.7", "current runs on Python"),
        ("./nowhere", "does not exist"),
        ("/", "neither a virtual environment"),
    ],
)
def test_bad_specs(specs, cause):
    with pytest.raises(InputError, match=cause):
        resolve(specs)


@pytest.mark.parametrize("requirement", ["", "boto 3", "--pre", "boto\n--pre"])
def test_bad_requirements(requirement):
    with pytest.raises(InputError, match="is not a requirement"):
        resolve("2.18", [requirement])


def test_order_of_requirements_makes_no_new_target():
    assert resolve("2.18", ["boto", "boto3"]) == resolve("2.18", ["boto3", "boto", "boto"])


@seeded(200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(["2.9", "2.18", ".9", "..", ",", "@3.12", "@", "latest", "current", "v"])
        | st.text(any_character, max_size=2),
        max_size=4,
    ).map("".join)
)
def test_any_text_is_refused_or_resolves_to_itself_again(text):
    try:
        targets = resolve(text)
    except InputError:
        return
    assert [resolve(target.spec) for target in targets] == [[target] for target in targets]


def test_published_lists_every_final_patch_across_distributions():
    expected = ["2.8.1", "2.8.20", "2.9.9", "2.9.27", "2.10.17", "2.17.14", "2.18.2", "2.18.19"]
    assert list(map(str, published("2.8..2.18"))) == expected


def test_default_pythons(index):
    minors = [default_python(f"2.{minor}.0").removeprefix("3.") for minor in range(6, 23)]
    assert " ".join(minors) == "7 7 7 8 8 8 9 10 11 11 12 12 12 12 13 13 13"
    assert index.queries == 0


@pytest.mark.parametrize(("needed", "python"), [(">=3.12", "3.13"), (">=3.15.1", "3.15")])
def test_a_future_release_gets_a_python_from_its_metadata(index, needed, python):
    index.releases["ansible-core"]["2.26.0"] = needed
    assert [(target.version, target.python) for target in resolve("latest")] == [("2.26.0", python)]


def test_the_listing_is_reused_until_it_is_old(index):
    resolve("2.18")
    index.releases["ansible-core"]["2.18.20"] = ""
    assert labels("2.18") == ["2.18.19"]
    index.age_listings()
    assert labels("2.18") == ["2.18.20"]


def test_an_exact_release_newer_than_the_listing_is_found(index):
    resolve("2.18")
    index.releases["ansible-core"]["2.18.20"] = ""
    assert labels("2.18.20") == ["2.18.20"]


def test_offline_a_minor_is_its_newest_built_patch(index, plant):
    resolve("2.18")
    plant("2.18.2")
    plant("2.18.19", requirements=("boto",))
    index.age_listings()
    index.reachable = False
    assert labels("2.18") == ["2.18.2"]
    assert labels("2.18", ["boto"]) == ["2.18.19"]
    assert index.queries == 2, "a dead index is not asked again at once"


def test_offline_with_no_listing_a_range_is_not_quietly_shortened(index, plant):
    plant("2.18.2")
    index.reachable = False
    assert labels("2.18") == ["2.18.2"]
    for spec in ("2.17..2.18", "latest", "2.17"):
        with pytest.raises(HarnessError, match="cannot list"):
            resolve(spec)


def test_current_is_the_running_environment():
    environment = ensure(resolve("current")[0])
    assert environment.ansible == metadata.version("ansible-core")
    assert str(environment.interpreter) == sys.executable
    assert environment.playbook_script.is_file()


def test_a_built_environment_needs_nothing_that_is_slow_to_import(plant):
    root = plant("2.18.19", requirements=("boto",))
    resolve("2.18")
    script = """
import sys
from harness.environments import ensure, resolve
slow = {"subprocess", "socket", "filelock", "rattler", "unearth", "packaging.requirements"}
print(ensure(resolve("2.18", ["boto"])[0]).root, sorted(slow & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == f"{root} []\n"

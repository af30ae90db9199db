import pytest
from packaging.version import Version

from harness.adoption.project import project_at
from harness.adoption.releases import supported_specs
from harness.errors import InputError
from tests.support import write

COLLECTION = {"galaxy.yml": "{namespace: acme, name: web}"}


@pytest.fixture
def specs_of(mocker, tmp_path):
    versions = map(Version, ["2.9.9", "2.9.27", "2.10.1", "2.10.17", "2.11.12"])
    mocker.patch("harness.adoption.releases.published", return_value=list(versions))
    return lambda files: supported_specs(project_at(write(tmp_path, files)))


@pytest.mark.parametrize(
    ("requirement", "specs"),
    [
        (">=2.9.10", ["2.9", "2.10", "2.11", "latest"]),
        (">=2.10,<2.11", ["2.10"]),
        ("<=2.10.1", ["2.9", "2.10.1"]),
        (">=2.9,!=2.10.*", ["2.9", "2.11", "latest"]),
    ],
)
def test_requires_ansible(specs_of, requirement, specs):
    runtime = f"\ufeffrequires_ansible: '{requirement}'\r\n".encode()

    assert specs_of({**COLLECTION, "meta/runtime.yml": runtime}) == specs


@pytest.mark.parametrize(
    ("minimum", "specs"),
    [("2.10", ["2.10", "2.11", "latest"]), ("2.1", ["2.16", "2.18", "latest"])],
)
def test_a_roles_minimum_is_read_as_written(specs_of, minimum, specs):
    assert specs_of({"meta/main.yml": f"galaxy_info: {{min_ansible_version: {minimum}}}"}) == specs


@pytest.mark.parametrize(
    ("text", "cause"),
    [("'2.9'", "is not a range"), ("'>=9'", "no release"), ("a: b", "mapping values")],
)
def test_a_bad_requirement_names_its_line(specs_of, text, cause):
    with pytest.raises(InputError, match=f"runtime.yml:2: .*{cause}"):
        specs_of({**COLLECTION, "meta/runtime.yml": f"---\nrequires_ansible: {text}\n"})

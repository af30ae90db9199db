"""Which systems a role is tried on, going by its files of variables."""

from harness.workflows.project.systems import label_of, systems_named, systems_with_gaps
from tests.support import write


def test_a_file_that_lacks_what_its_family_has_names_a_system(tmp_path):
    whole = "package: a\nservice: a\nuser: a"
    files = {
        "defaults/main.yml": "user: app",
        "vars/Debian-12.yml": whole,
        "vars/jammy.yml": whole,
        "vars/Ubuntu-24.yml": "package: a\nservice: a",
        "vars/bullseye.yml": "package: a",
        "vars/RedHat.yml": "package: a",
        "vars/secrets.yml": "other: a",
    }
    write(tmp_path, files)

    [system] = systems_with_gaps(tmp_path)

    assert (label_of(system.facts), system.release) == ("Debian 11", "bullseye")


def test_a_family_is_tried_on_a_version_that_has_variables(tmp_path):
    include = '- include_vars: "{{ ansible_os_family }}-{{ ansible_distribution_major_version }}"'
    write(tmp_path, {"tasks/main.yml": include, "vars/RedHat-6.yml": "", "vars/RedHat-7.yml": ""})

    assert [system.label for system in systems_named(tmp_path.glob("*/*"))] == ["RedHat 7"]

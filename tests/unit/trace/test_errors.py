import pytest

from harness.trace.errors import is_about_a_missing_library, kinds_in


@pytest.mark.parametrize(
    ("message", "kinds"),
    [
        ("'_AnsibleTaggedList' object has no attribute 'upper'", {"list"}),
        ("'>' not supported between instances of 'AnsibleUnicode' and 'int'", {"str", "int"}),
        ("Destination /x must be writable", set()),
    ],
)
def test_which_kinds_an_error_names(message, kinds):
    assert kinds_in(message) == kinds


def test_a_missing_library_is_told_from_a_bad_value():
    assert is_about_a_missing_library("This filter requires netaddr to be installed")
    assert is_about_a_missing_library('You need to install "jmespath" prior to running it')
    assert not is_about_a_missing_library("'loop' requires a list")

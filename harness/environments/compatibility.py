"""What each Ansible release needs and does not declare: a distribution, a Python, version caps."""

from packaging.version import Version

from harness.environments.ranges import Minor, Range, minor_of
from harness.errors import HarnessError

OLDEST_ANSIBLE = (2, 6)
OLDEST_PYTHON = (3, 7)

# The project moved twice. From 2.10, `ansible` is a bundle of collections with its own numbers.
DISTRIBUTIONS = {
    "ansible": Range(OLDEST_ANSIBLE, (2, 9)),
    "ansible-base": Range((2, 10), (2, 10)),
    "ansible-core": Range((2, 11), ()),
}

# The last Ansible minor that runs on each Python by default. Metadata cannot tell: old releases
# admit every later Python, and some then template differently or do not start.
_DEFAULT_PYTHONS = {
    (2, 8): "3.7",
    (2, 11): "3.8",
    (2, 12): "3.9",
    (2, 13): "3.10",
    (2, 15): "3.11",
    (2, 19): "3.12",
    (2, 22): "3.13",
}

# Rows are (last Ansible minor, package, cap); the first row that applies to a package wins.
_CAPS: list[tuple[Minor, str, str]] = [
    ((2, 8), "jinja2", "<2.11"),
    ((2, 9), "jinja2", "<3"),
    # Jinja2 3.1 dropped the decorators that Ansible's filters import.
    ((2, 12), "jinja2", "<3.1"),
    # MarkupSafe 2.1 dropped `soft_unicode`, which Jinja2 2 imports.
    ((2, 9), "markupsafe", "<2.1"),
    # From 60, setuptools replaces the `distutils` that these releases import at start-up.
    ((2, 9), "setuptools", "<60"),
]

# Later versions print a warning about these Pythons into every run's output.
_CRYPTOGRAPHY_CAPS = {"3.7": "<43", "3.8": "<46"}


def distribution_of(version: Version) -> str:
    return next(name for name, span in DISTRIBUTIONS.items() if version in span)


def known_python(version: Version) -> str | None:
    """The default Python minor, or None for a release newer than this table."""
    fitting = (python for last, python in _DEFAULT_PYTHONS.items() if minor_of(version) <= last)
    return next(fitting, None)


def python_for(requires_python: str) -> str:
    """The default for a release newer than the table: the table's newest, or the next allowed."""
    newest_known = Version(_DEFAULT_PYTHONS[max(_DEFAULT_PYTHONS)])
    for minor in range(newest_known.minor, 100):
        if allows_python(requires_python, f"3.{minor}"):
            return f"3.{minor}"
    raise HarnessError(f"no Python from {newest_known} on satisfies {requires_python}")


def allows_python(requires_python: str, python: str) -> bool:
    from packaging.specifiers import SpecifierSet

    # A late patch stands for the minor, so that `>=3.14.1` admits 3.14.
    return SpecifierSet(requires_python).contains(f"{python}.99")


def dependency_caps(version: Version, python: str) -> dict[str, str]:
    """Upper bounds by package. All else may be as new as the Python allows."""
    caps: dict[str, str] = {}
    for last, package, cap in _CAPS:
        if minor_of(version) <= last:
            caps.setdefault(package, cap)
    if python in _CRYPTOGRAPHY_CAPS:
        caps["cryptography"] = _CRYPTOGRAPHY_CAPS[python]
    return caps


def rival_constraints(version: Version) -> list[str]:
    """Constraints that stop an added package from installing a second Ansible over this one."""
    rivals = {
        "ansible": "ansible>=2.10",
        "ansible-base": "ansible-base==0",
        "ansible-core": "ansible-core==0",
    }
    del rivals[distribution_of(version)]
    return list(rivals.values())

"""The operating systems that a project names, each as the facts that set it apart."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from harness.source import layout
from harness.source.definitions import definitions_in
from harness.source.file import SourceFile
from harness.source.plugin_names import GATHERING
from harness.trace.events import TaskRun
from harness.trace.model import Trace

_ASKS_FOR_SYSTEM = re.compile(r"os_family|distribution|pkg_mgr|ansible_system\b|facts\W+system\b")


class System(NamedTuple):
    family: str
    distribution: str
    version: str
    release: str
    package_manager: str
    service_manager: str = "systemd"
    kernel: str = "Linux"

    @property
    def label(self) -> str:
        return f"{self.distribution} {self.version}".removesuffix(" NA")

    @property
    def major(self) -> str:
        return self.version.partition(".")[0]

    @property
    def facts(self) -> dict[str, Any]:
        return {
            "os_family": self.family,
            "distribution": self.distribution,
            "distribution_file_variety": self.family,
            "distribution_version": self.version,
            "distribution_major_version": self.major,
            "distribution_release": self.release,
            "lsb": {
                "id": self.distribution,
                "codename": self.release,
                "release": self.version,
                "major_release": self.major,
            },
            "pkg_mgr": self.package_manager,
            "service_mgr": self.service_manager,
            "system": self.kernel,
        }


# Within a family, the first of those that a project names equally well is taken.
SYSTEMS = (
    System("Debian", "Ubuntu", "22.04", "jammy", "apt"),
    System("Debian", "Ubuntu", "24.04", "noble", "apt"),
    System("Debian", "Ubuntu", "20.04", "focal", "apt"),
    System("Debian", "Debian", "12.5", "bookworm", "apt"),
    System("Debian", "Debian", "11.9", "bullseye", "apt"),
    System("RedHat", "RedHat", "9.4", "Plow", "dnf"),
    System("RedHat", "RedHat", "8.10", "Ootpa", "dnf"),
    System("RedHat", "Rocky", "9.4", "Blue Onyx", "dnf"),
    System("RedHat", "AlmaLinux", "9.4", "Seafoam Ocelot", "dnf"),
    System("RedHat", "CentOS", "9", "Stream", "dnf"),
    System("RedHat", "CentOS", "7.9", "Core", "yum"),
    System("RedHat", "Fedora", "40", "", "dnf"),
    System("RedHat", "Amazon", "2023", "NA", "dnf"),
    System("Suse", "openSUSE Leap", "15.6", "6", "zypper"),
    System("Suse", "SLES", "15.6", "6", "zypper"),
    System("Archlinux", "Archlinux", "NA", "NA", "pacman"),
    System("Alpine", "Alpine", "3.20.0", "NA", "apk", "openrc"),
    System("Gentoo", "Gentoo", "2.15", "NA", "portage", "openrc"),
    System("FreeBSD", "FreeBSD", "14.1", "14.1-RELEASE", "pkgng", "bsdinit", "FreeBSD"),
    System("OpenBSD", "OpenBSD", "7.5", "release", "openbsd_pkg", "bsdinit", "OpenBSD"),
    System("NetBSD", "NetBSD", "10.0", "10.0", "pkgin", "bsdinit", "NetBSD"),
    System("Darwin", "MacOSX", "14.5", "23.5.0", "homebrew", "launchd", "Darwin"),
    System("Solaris", "Solaris", "11.4", "Oracle Solaris 11.4 X86", "pkg5", "smf", "SunOS"),
    System("Solaris", "SmartOS", "NA", "SmartOS", "pkgin", "smf", "SunOS"),
    System("AIX", "AIX", "7.3", "3", "installp", "src", "AIX"),
    System("Windows", "Microsoft Windows Server 2022", "10.0.20348.0", "", "", "", "Win32NT"),
)

_FACTS = frozenset(SYSTEMS[0].facts)
_NAMES = {name.lower() for system in SYSTEMS for name in (system.family, system.distribution)}
_OF_INTEREST = re.compile("|".join((_ASKS_FOR_SYSTEM.pattern, *sorted(_NAMES))))
# Galaxy's names for families.
_PLATFORMS = {"RedHat": "el", "Suse": "opensuse", "Darwin": "macos"}
_RELEASES = {
    release: (distribution, version)
    for distribution, versions in {
        "Debian": "jessie 8 stretch 9 buster 10 bullseye 11 bookworm 12 trixie 13",
        "Ubuntu": "trusty 14.04 xenial 16.04 bionic 18.04 focal 20.04 jammy 22.04 noble 24.04",
    }.items()
    for release, version in re.findall(r"(\w+) (\S+)", versions)
}


def systems_named(files: Iterable[Path]) -> list[System]:
    """One system of each family that these files name, in their code or by their own names."""
    files = list(files)
    text = _code_in(files)
    if not _ASKS_FOR_SYSTEM.search(text):
        return []
    best: dict[str, System] = {}
    for system in sorted(SYSTEMS, key=lambda system: _fit(system, text), reverse=True):
        if any(_fit(system, text)):
            best.setdefault(system.family, system)
    stems = [file.stem for file in files if file.parent.name == "vars"]
    return [_with_variables(system, stems) for system in sorted(best.values(), key=SYSTEMS.index)]


def _with_variables(system: System, stems: list[str]) -> System:
    """The newest of its family that has a file of variables, if only certain versions have one."""
    named = {
        stem: own for stem in stems if (own := _named_by(stem)) and own.family == system.family
    }
    is_general = any(stem.lower() in _NAMES for stem in named)
    if not named or is_general or any(own.major == system.major for own in named.values()):
        return system
    return max(named.values(), key=lambda own: (len(own.major), own.major))


def label_of(facts: Mapping[str, Any]) -> str:
    """For the `system` of a case, which is empty for the usual made-up host."""
    return system_with(facts).label


def system_with(facts: Mapping[str, Any]) -> System:
    names = ("os_family", "distribution", "distribution_version", "distribution_release", "pkg_mgr")
    return System(*(facts[name] for name in names)) if facts else SYSTEMS[0]


def systems_with_gaps(role: Path) -> list[System]:
    """Those whose file of variables lacks one that half the other files for their family have."""
    common = {name for file in _variable_files(role) if file.stem == "main" for name in _keys(file)}
    files = {file: system for file in _variable_files(role) if (system := _named_by(file.stem))}
    found = []
    for file, system in files.items():
        others = [own for own in files if own != file and files[own].family == system.family]
        counts = Counter(name for own in others for name in _keys(own) - common - _keys(file))
        if any(count * 2 >= len(others) for count in counts.values()):
            found.append(system)
    return found


def _variable_files(role: Path) -> list[Path]:
    return layout.yaml_files(role / "vars", role / "defaults")


def _keys(file: Path) -> set[str]:
    return {made.name for made in definitions_in(SourceFile(str(file)))}


def _named_by(stem: str) -> System | None:
    """As `Debian-11`, `ubuntu_20.04`, `bookworm` or `Fedora` names one."""
    words = re.findall(r"[a-z]+|\d+(?:\.\d+)?", stem.lower())
    version = next((word for word in words if word[0].isdigit()), None)
    distributions = {system.distribution.split()[0].lower(): system for system in SYSTEMS[::-1]}
    system = next((distributions[word] for word in words[::-1] if word in distributions), None)
    for release, (distribution, number) in _RELEASES.items():
        # `Debian-22` is the family and Ubuntu's version.
        is_its_own = system is not None and system.family == "Debian"
        is_its_own = is_its_own and ("ubuntu" not in words or distribution == "Ubuntu")
        if release in words or (is_its_own and version in (number, number.partition(".")[0])):
            return distributions[distribution.lower()]._replace(version=number, release=release)
    return system._replace(version=version) if system and version else system


def supports(role: Path, facts: Mapping[str, Any]) -> bool:
    """Whether the role lists the system among its platforms, or else has a file named for it."""
    system = system_with(facts)
    listed = layout.platforms_in(SourceFile(str(file)) for file in role.glob("meta/main.y*ml"))
    if listed:
        own = {system.distribution.split()[0].lower(), _PLATFORMS.get(system.family, "")}
        return not listed.isdisjoint(own | {system.family.lower()})
    names = "\n".join(file.stem for file in layout.yaml_files(role / "vars", role / "tasks"))
    return any(_fit(system, names)) or not any(any(_fit(other, names)) for other in SYSTEMS)


def concerns(family: str, tasks: Iterable[TaskRun]) -> bool:
    """Whether the roles or playbooks of these tasks name a system of the family."""
    files = {Path(task.origin.file) for task in tasks if task.origin}
    roles = {folder.parent for file in files for folder in file.parents if folder.name == "tasks"}
    files.update(
        layout.yaml_files(*(role / part for role in roles for part in ("vars", "defaults")))
    )
    files.update(layout.yaml_files(*(role / "tasks" for role in roles)))
    text = _code_in(files)
    return any(any(_fit(system, text)) for system in SYSTEMS if system.family == family)


def tasks_that_ask(trace: Trace) -> Iterator[TaskRun]:
    """Those that read a fact about the system, or what an earlier such task has set."""
    derived = {f"ansible_{fact}" for fact in _FACTS}
    for task in trace.tasks:
        if any(variable.name in derived for variable in task.variables) or _asks_a_dict(task):
            derived.update(
                task.register, task.stored_facts if task.short_action not in GATHERING else ()
            )
            yield task


def _asks_a_dict(task: TaskRun) -> bool:
    if not any(variable.name == "ansible_facts" for variable in task.variables):
        return False
    reads = (read for render in task.renders for read in render.reads if not read.partial)
    return any(read.name == "ansible_facts" and set(read.path[:1]) <= _FACTS for read in reads)


def picks_vars_files(trace: Trace) -> bool:
    """Whether a play may load its variables by the system, without any task asking for it."""
    for file in {play.origin.file for play in trace.plays if play.origin}:
        text = SourceFile(file).text
        if "vars_files" in text and _ASKS_FOR_SYSTEM.search(text):
            return True
    return False


def _code_in(files: Iterable[Path]) -> str:
    """The lines that ask for a system or may name one."""
    lines = (
        line
        for file in set(files)
        for line in (file.stem, *SourceFile(str(file)).text.splitlines())
        if not line.lstrip(" -").startswith(("#", "name:"))
    )
    return "\n".join(line for line in set(lines) if _OF_INTEREST.search(line.lower()))


def _fit(system: System, text: str) -> tuple[bool, bool, bool]:
    """Whether the text names the very version, the distribution, and the family."""

    def names(pattern: str) -> bool:
        # Not as a part of an address, a path or an image's tag.
        alone = rf"(?<![a-z0-9./])(?<!\d-){pattern}(?![a-z0-9/]|\.(?!ya?ml|\d))"
        return bool(re.search(alone, text, re.IGNORECASE))

    distribution = re.escape(system.distribution)
    version = rf"{distribution}[-_]?(?:{system.major}|{re.escape(system.release or '?')})"
    return names(version), names(distribution), names(system.family)

"""Which package indexes the user has chosen: by uv's settings, or else by pip's."""

import configparser
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import platformdirs

from harness.errors import InputError


@dataclass(frozen=True)
class IndexSettings:
    indexes: tuple[str, ...]
    """In uv's order: extra indexes, then the default one. Empty under pip's `no-index`."""
    find_links: tuple[str, ...] = ()
    trusted_hosts: tuple[str, ...] = ()
    certificate: str | None = None
    from_pip: bool = False

    def uv_variables(self) -> dict[str, str]:
        """The same choice for uv. Variables keep passwords out of the process list."""
        variables = {
            "UV_DEFAULT_INDEX": " ".join(self.indexes[-1:]),
            "UV_INDEX": " ".join(self.indexes[:-1]),
            "UV_FIND_LINKS": ",".join(self.find_links),
            "UV_INSECURE_HOST": " ".join(self.trusted_hosts),
            "SSL_CERT_FILE": self.certificate,
            # pip merges its indexes, while uv stops at the first that has the package.
            "UV_INDEX_STRATEGY": "unsafe-best-match" if self.from_pip else None,
        }
        return {name: value for name, value in variables.items() if value}


def load() -> IndexSettings:
    return _from_uv() or _from_pip()


def public_index() -> str:
    """The index that installers use when no setting names one."""
    from unearth import PackageFinder

    return PackageFinder().sources[0]["url"].rstrip("/")


def without_passwords(text: str) -> str:
    return re.sub(r"://[^/\s]*@", "://", text)


def _from_uv() -> IndexSettings | None:
    variable = os.environ.get
    defaults = [variable("UV_DEFAULT_INDEX", ""), variable("UV_INDEX_URL", "")]
    extras = f"{variable('UV_INDEX', '')} {variable('UV_EXTRA_INDEX_URL', '')}".split()
    links = variable("UV_FIND_LINKS", "").split(",")
    trusted = variable("UV_INSECURE_HOST", "").split()
    for table in _uv_tables():
        for index in table.get("index", []):
            if not index.get("explicit"):
                named = f"{index['name']}={index['url']}" if "name" in index else index["url"]
                (defaults if index.get("default") else extras).append(named)
        for section in (table.get("pip", {}), table):
            defaults.append(section.get("index-url", ""))
            extras += section.get("extra-index-url", [])
            links += section.get("find-links", [])
        trusted += table.get("allow-insecure-host", [])
    if not any([*defaults, *extras, *links]):
        return None
    indexes = [*extras, next(filter(None, defaults), None) or public_index()]
    return IndexSettings(
        tuple(_as_url(_with_credentials(index)) for index in indexes),
        tuple(_as_url(link) for link in links if link),
        tuple(trusted),
        variable("SSL_CERT_FILE"),
    )


def _uv_tables() -> Iterator[dict[str, Any]]:
    """uv's configuration files, strongest first."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        yield _uv_table(Path(chosen))
    elif os.environ.get("UV_NO_CONFIG", "").lower() not in ("1", "true"):
        folders = [Path.cwd(), *Path.cwd().parents]
        project = (folder / name for folder in folders for name in ("uv.toml", "pyproject.toml"))
        yield next(filter(None, map(_uv_table, project)), {})
        user = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        for folder in (user, *_system_config_folders()):
            yield _uv_table(folder / "uv" / "uv.toml")


def _uv_table(path: Path) -> dict[str, Any]:
    if not os.path.isfile(path):
        return {}
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the index settings in {path}: {error}") from error
    return table.get("tool", {}).get("uv", {}) if path.name == "pyproject.toml" else table


def _with_credentials(index: str) -> str:
    """The URL of `name=url`, with the login that uv's variables hold for that name."""
    named = re.fullmatch(r"([\w.-]+)=(.+)", index)
    if not named:
        return index
    prefix = "UV_INDEX_" + re.sub(r"\W", "_", named[1]).upper()
    user, password = (os.environ.get(f"{prefix}_{part}", "") for part in ("USERNAME", "PASSWORD"))
    if not (user or password):
        return named[2]
    return named[2].replace("://", f"://{quote(user, safe='')}:{quote(password, safe='')}@", 1)


def _from_pip() -> IndexSettings:
    files = configparser.RawConfigParser()
    try:
        files.read(_pip_files(), encoding="utf-8")
    except (configparser.Error, UnicodeError) as error:
        raise InputError(f"cannot read pip's settings: {without_passwords(str(error))}") from error
    options = {
        name.replace("_", "-"): value
        for section in ("global", "install")
        if files.has_section(section)
        for name, value in files.items(section)
    }

    def option(name: str) -> str:
        return os.environ.get("PIP_" + name.upper().replace("-", "_")) or options.get(name, "")

    indexes = [*option("extra-index-url").split(), option("index-url") or public_index()]
    if option("no-index").lower() in ("1", "true", "yes", "on"):
        indexes = []
    return IndexSettings(
        _existing(indexes),
        _existing(option("find-links").split()),
        tuple(option("trusted-host").split()),
        option("cert") or os.environ.get("SSL_CERT_FILE"),
        from_pip=True,
    )


def _pip_files() -> list[Path]:
    """pip's configuration files, weakest first."""
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    return [
        *(folder / "pip" / "pip.conf" for folder in _system_config_folders()),
        Path("/etc/pip.conf"),
        Path.home() / ".pip" / "pip.conf",
        Path.home() / ".config" / "pip" / "pip.conf",
        platformdirs.user_config_path("pip") / "pip.conf",
        Path(sys.prefix) / "pip.conf",
        *([Path(chosen)] if chosen else []),
    ]


def _system_config_folders() -> list[Path]:
    listed = os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg"
    return [*map(Path, listed.split(os.pathsep)), Path("/etc")]


def _as_url(location: str) -> str:
    return location if "://" in location else Path(location).expanduser().absolute().as_uri()


def _existing(locations: list[str]) -> tuple[str, ...]:
    """pip passes over a local folder that is missing, where uv would stop."""
    return tuple(
        url
        for url in map(_as_url, locations)
        if not url.startswith("file://") or os.path.exists(unquote(url.removeprefix("file://")))
    )

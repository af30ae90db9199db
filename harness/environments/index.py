"""Asks the user's package indexes which versions of a distribution they hold."""

import ssl

import httpx2
from unearth import PackageFinder
from unearth.auth import MultiDomainBasicAuth
from unearth.fetchers import PyPIClient

from harness.environments import index_settings
from harness.errors import HarnessError

_TIMEOUT_SECONDS = 10


def query(distribution: str) -> dict[str, str]:
    """Each version that is not yanked, with its `requires-python`."""
    settings = index_settings.load()
    locations = [*settings.indexes, *settings.find_links]
    if not locations:
        raise HarnessError("pip's settings name no package index or folder that exists")
    # uv accepts plain HTTP from an index that the user chose, so the listing must too.
    plain_hosts = [httpx2.URL(url).host for url in locations if url.startswith("http://")]
    try:
        with PyPIClient(
            trusted_hosts=[*settings.trusted_hosts, *plain_hosts],
            verify=ssl.create_default_context(cafile=settings.certificate),
            timeout=_TIMEOUT_SECONDS,
            follow_redirects=True,
            event_hooks={"response": [_raise_unless_answered]},
        ) as client:
            client.auth = MultiDomainBasicAuth(prompting=False, index_urls=settings.indexes)
            finder = PackageFinder(
                client,  # type: ignore[arg-type]  # unearth's client misses its own protocol.
                index_urls=settings.indexes,
                find_links=settings.find_links,
                ignore_compatibility=True,
            )
            return {
                package.version: package.link.requires_python or ""
                for package in finder.find_all_packages(distribution)
                if package.version
            }
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        where = ", ".join(url for url in locations if not url.startswith("file:")) or locations[0]
        message = f"cannot list {distribution} on the package index {where}: {error}"
        raise HarnessError(index_settings.without_passwords(message)) from error


def _raise_unless_answered(response: httpx2.Response) -> None:
    """unearth reads any refusal as an empty list, which would pass for "no such release"."""
    if response.is_error and response.status_code != httpx2.codes.NOT_FOUND:
        raise httpx2.HTTPError(f"{response.url} answered {response.status_code}")

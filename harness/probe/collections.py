"""Puts collection checkouts in front of the user's collection paths."""

from __future__ import annotations

import glob
import os
import sys
from typing import Any

from . import settings, stream
from .patching import around

_PACKAGE = "ansible_collections"

# Each link that this run has to a checkout, with the folder that it leads to.
links: dict[str, str] = {}


def add_paths() -> None:
    from ansible import constants

    # 2.6 and 2.7 have no collections.
    if not settings.collection_paths or not hasattr(constants, "COLLECTIONS_PATHS"):
        return
    configured = list(constants.COLLECTIONS_PATHS or ())
    known = {os.path.realpath(os.path.expanduser(path)) for path in configured}
    paths = [path for path in settings.collection_paths if path not in known]
    # From 2.15 the command line makes the finder from this. Before, importing Ansible has made it.
    constants.COLLECTIONS_PATHS = paths + configured
    for finder in sys.meta_path:
        if hasattr(finder, "_n_configured_paths"):
            _extend_finder(finder, paths)
    for path in reversed(paths):
        _extend_imported_packages(path)
        if path.startswith(settings.scratch + os.sep):
            for link in glob.glob(os.path.join(glob.escape(path), _PACKAGE, "*", "*")):
                _trace_real_files(link)


def _extend_finder(finder: Any, paths: list[str]) -> None:
    finder._n_configured_paths = paths + finder._n_configured_paths
    finder._n_cached_collection_paths = finder._n_cached_collection_qualified_paths = None


def _extend_imported_packages(path: str) -> None:
    """The root package and each namespace fix their search path when they are imported."""
    namespaces = os.listdir(os.path.join(path, _PACKAGE))
    for parts in ([_PACKAGE], *([_PACKAGE, namespace] for namespace in namespaces)):
        package = sys.modules.get(".".join(parts))
        if package is not None:
            package.__path__ = [os.path.join(path, *parts), *package.__path__]


def _trace_real_files(link: str) -> None:
    """The link goes with the run, so the trace must name the files that it led to."""
    links[link] = os.readlink(link)
    linked, real = (stream._bytes(folder + os.sep)[1:-1] for folder in (link, links[link]))

    @around(stream, "_bytes")
    def name_real_files(original: Any, content: Any) -> Any:
        return original(content).replace(linked, real)

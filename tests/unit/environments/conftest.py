import os
import sys
from pathlib import Path

import pytest

from harness.environments import Target, cache
from harness.errors import HarnessError


class FakeIndex:
    def __init__(self):
        self.reachable = True
        self.queries = 0
        self.releases = {
            "ansible": dict.fromkeys(
                ["2.5.15", "2.7.12", "2.8.1", "2.8.20", "2.9.9", "2.9.27", "2.10.7", "9.0.1"], ""
            ),
            "ansible-base": {"2.10.17": ">=2.7"},
            "ansible-core": {
                **dict.fromkeys(["2.17.14", "2.18.2", "2.18.19", "2.18.20rc1"], ">=3.11"),
                **dict.fromkeys(["2.22.0", "2.23.0b1"], ">=3.13"),
            },
        }

    def query(self, distribution):
        self.queries += 1
        if not self.reachable:
            raise HarnessError("cannot list releases")
        return self.releases[distribution]

    def age_listings(self):
        for listing in cache.folder(cache.RELEASES).iterdir():
            os.utime(listing, (0, 0))


@pytest.fixture(autouse=True)
def index(monkeypatch, tmp_path):
    """An empty cache, and an index in memory."""
    monkeypatch.setenv(cache.CACHE_VARIABLE, str(tmp_path / "cache"))
    fake = FakeIndex()
    monkeypatch.setattr("harness.environments.index.query", fake.query)
    return fake


@pytest.fixture
def plant():
    """Puts into the cache what a finished build of a release leaves there."""

    def plant(version, python="3.12", requirements=(), interpreter=sys.executable):
        target = Target(version, version, version, python, requirements)
        root = cache.root_of(target)
        (root / "bin").mkdir(parents=True)
        (root / "bin/python").symlink_to(interpreter)
        (root / "bin/ansible-playbook").touch()
        cache.write_manifest(root, target, f"{python}.1", Path("bin/ansible-playbook"))
        return root

    return plant

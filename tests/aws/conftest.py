"""Real `community.aws` releases, and a `moto_server` on loopback for them to talk to."""

import io
import socket
import ssl
import subprocess
import sys
import tarfile
import time

import boto3
import pytest
from unearth import PackageFinder
from unearth.fetchers import PyPIClient

from harness.environments import index_settings

# The release of the `ansible` package that bundles each release of community.aws.
BUNDLES = {"1.2.1": "2.10.1", "1.3.0": "2.10.7"}
# community.aws, and the collections whose module_utils it imports.
COLLECTIONS = ("community/aws", "amazon/aws", "ansible/netcommon")
REGION = "us-east-1"
DUMMY_KEY = "moto-accepts-any-key"


@pytest.fixture(scope="session")
def collections(request):
    """A collections folder for each release. Installing a whole bundle would take over a minute."""
    cache = request.config.cache.mkdir("community-aws")
    for release, bundle in BUNDLES.items():
        if not (cache / release).exists():
            _extract(_download(f"ansible=={bundle}"), cache / "draft")
            (cache / "draft" / f"ansible-{bundle}").rename(cache / release)
    return {release: cache / release for release in BUNDLES}


def _download(requirement):
    settings = index_settings.load()
    verify = ssl.create_default_context(cafile=settings.certificate)
    with PyPIClient(verify=verify, follow_redirects=True, timeout=120) as client:
        finder = PackageFinder(client, index_urls=settings.indexes, find_links=settings.find_links)
        package = finder.find_best_match(requirement).best
        assert package, f"the package index has no {requirement}"
        return client.get(package.link.normalized).raise_for_status().content


def _extract(archive, folder):
    wanted = tuple(
        f"ansible_collections/{collection}/{part}"
        for collection in COLLECTIONS
        for part in ("plugins/", "meta/", "MANIFEST.json")
    )
    with tarfile.open(fileobj=io.BytesIO(archive), mode="r|gz") as bundle:
        for member in bundle:
            if member.isfile() and member.name.partition("/")[2].startswith(wanted):
                bundle.extract(member, folder, filter="data")


@pytest.fixture(scope="session")
def moto_url():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen(
        [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        deadline = time.monotonic() + 60
        while not _is_listening(port):
            assert server.poll() is None, "moto_server ended as it started"
            assert time.monotonic() < deadline, "moto_server did not start"
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def aws_environment(moto_url, monkeypatch, tmp_path):
    """Points boto at moto, here and in the modules, and away from the user's own account."""
    for name in ("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    variables = {
        "AWS_URL": moto_url,
        "AWS_REGION": REGION,
        "AWS_ACCESS_KEY_ID": DUMMY_KEY,
        "AWS_SECRET_ACCESS_KEY": DUMMY_KEY,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
        "no_proxy": "127.0.0.1",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def ecs(moto_url, aws_environment):
    """A client that sees what the modules did."""
    return boto3.client("ecs", endpoint_url=moto_url, region_name=REGION)

"""Building on bad days, against a loopback index of tiny stand-in packages."""

import errno
import io
import os
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.environments import cache, ensure, resolve
from harness.errors import HarnessError
from tests.listener import closed_port, serving

SPEC = f"2.18@{sys.version_info.major}.{sys.version_info.minor}"
BUILDER = f"""
from harness.environments import ensure, resolve
print(ensure(resolve({SPEC!r})[0], lambda message: print(message, flush=True)).root)
"""


def wheel(name, version, files, requires=()):
    info = f"{name}-{version}.dist-info"
    metadata = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
    files = files | {
        f"{info}/METADATA": "\n".join(["Metadata-Version: 2.1", *metadata]),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return {f"{name}-{version}-py3-none-any.whl": content.getvalue()}


def ansible_wheel(name, version, body=""):
    scripts = "[console_scripts]\nansible-playbook = ansible:main\n"
    files = {
        "ansible/__init__.py": f"def main(): print('stand-in')\n{body}",
        f"{name}-{version}.dist-info/entry_points.txt": scripts,
    }
    return wheel(name, version, files)


class Index(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), IndexHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/simple"
        self.wheels = ansible_wheel("ansible_core", "2.18.1")
        self.status = 200
        self.download_started = threading.Event()
        self.downloads_allowed = threading.Event()
        self.downloads_allowed.set()


class IndexHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        index, name = self.server, self.path.strip("/").split("/")[-1]
        if name in index.wheels:
            index.download_started.set()
            index.downloads_allowed.wait()
            body = index.wheels[name]
        else:
            files = [file for file in index.wheels if file.startswith(name.replace("-", "_") + "-")]
            body = "".join(f'<a href="/{file}">{file}</a>' for file in files).encode()
        self.send_response(index.status)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET


@pytest.fixture(autouse=True)
def index(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith("UV_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv(cache.CACHE_VARIABLE, str(tmp_path / "our cache"))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("UV_NO_CONFIG", "1")
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    with serving(Index()) as server:
        monkeypatch.setenv("UV_DEFAULT_INDEX", server.url)
        yield server
        server.downloads_allowed.set()


@pytest.fixture
def go_offline(monkeypatch):
    with closed_port() as port:
        url = f"http://me:hunter2@127.0.0.1:{port}/simple"
        yield lambda: monkeypatch.setenv("UV_DEFAULT_INDEX", url)


def build(requirements=(), progress=None):
    return ensure(resolve(SPEC, requirements)[0], progress)


def start_builder():
    return subprocess.Popen([sys.executable, "-c", BUILDER], stdout=subprocess.PIPE, text=True)


def works(environment):
    return subprocess.check_output([environment.playbook_script]) == b"stand-in\n"


def test_a_second_process_waits_for_the_first_and_builds_nothing(index):
    index.downloads_allowed.clear()
    with start_builder() as first:
        started = index.download_started.wait(60)
        with start_builder() as second:
            waiting = second.stdout.readline()
            index.downloads_allowed.set()
            assert started
            assert "waiting for another build" in waiting
            assert second.stdout.readlines() == first.stdout.readlines()[-1:]
    assert works(build())


def test_threads_share_one_build():
    steps = []
    with ThreadPoolExecutor(4) as pool:
        environments = set(pool.map(lambda _: build(progress=steps.append), range(4)))
    assert len(environments) == 1
    assert sum("installing" in step for step in steps) == 1


def test_a_killed_build_is_not_used_and_does_not_block_the_next(index):
    index.downloads_allowed.clear()
    with start_builder() as builder:
        started = index.download_started.wait(60)
        builder.kill()
    assert started
    assert cache.entries() == []
    index.downloads_allowed.set()
    assert works(build())


@pytest.mark.parametrize("lost", ["ansible-harness.json", "bin/python", "bin/ansible-playbook"])
def test_a_damaged_environment_is_rebuilt(lost):
    (build().root / lost).unlink()
    assert works(build())


def test_a_minor_works_offline_once_built(go_offline):
    environment = build()
    go_offline()
    os.utime(cache.folder(cache.RELEASES) / "ansible-core.json", (0, 0))
    assert build() == environment


def test_an_unreachable_index_is_named_without_its_password(go_offline):
    go_offline()
    with pytest.raises(HarnessError, match=r"package index http://127\.0\.0\.1") as raised:
        build()
    assert raised.type is HarnessError
    assert "hunter2" not in str(raised.value)


def test_an_index_that_dies_before_the_download_fails_the_build(go_offline):
    (target,) = resolve(SPEC)
    go_offline()
    with pytest.raises(HarnessError, match=r"cannot build Ansible 2\.18\.1") as raised:
        ensure(target)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("status", [401, 503])
def test_a_refusal_is_not_taken_for_a_missing_release(index, status):
    index.status = status
    with pytest.raises(HarnessError, match=f"answered {status}"):
        build()


@pytest.fixture
def second_index():
    with serving(Index()) as server:
        yield server


@pytest.fixture
def by_pip(monkeypatch):
    for name in ("UV_DEFAULT_INDEX", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    return lambda name, value: monkeypatch.setenv(f"PIP_{name}", value)


def test_pip_passes_over_an_index_that_refuses(index, second_index, by_pip):
    second_index.status = 401
    by_pip("INDEX_URL", index.url)
    by_pip("EXTRA_INDEX_URL", second_index.url)
    assert works(build())


def test_pips_proxy_serves_the_listing_and_the_build(index, second_index, by_pip, monkeypatch):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    second_index.status = 500
    by_pip("INDEX_URL", second_index.url)
    by_pip("PROXY", index.url.removesuffix("/simple"))
    assert works(build())


def test_uv_takes_the_first_index_that_has_ansible(index, second_index, monkeypatch):
    index.wheels = ansible_wheel("ansible_core", "2.18.5")
    monkeypatch.setenv("UV_INDEX", second_index.url)
    assert build().ansible == "2.18.1"


def test_an_ansible_that_cannot_start_is_not_kept(index):
    index.wheels = ansible_wheel("ansible_core", "2.18.1", "import lost_dependency")
    with pytest.raises(HarnessError, match="No module named 'lost_dependency'"):
        build()
    assert cache.entries() == []


def test_an_added_package_cannot_bring_a_second_ansible(index):
    index.wheels |= ansible_wheel("ansible_base", "2.10.17")
    index.wheels |= wheel("linter", "1.0", {}, requires=["ansible-base"])
    with pytest.raises(HarnessError, match="ansible-base"):
        build(["linter"])


def test_an_unwritable_cache_says_how_to_move_it(monkeypatch, tmp_path):
    # A file in the way stops root too, which permissions do not.
    (tmp_path / "file").touch()
    monkeypatch.setenv(cache.CACHE_VARIABLE, str(tmp_path / "file" / "cache"))
    with pytest.raises(HarnessError, match=r"cannot write to the cache .* ANSIBLE_HARNESS_CACHE"):
        build()


def test_a_read_only_cache_serves_what_it_holds(mocker):
    environment = build()
    for write in ("os.utime", "os.mkdir"):
        mocker.patch(write, side_effect=OSError(errno.EROFS, "Read-only file system"))
    assert build() == environment


def test_a_full_cache_keeps_no_half_built_environment(mocker):
    full = OSError(errno.ENOSPC, "No space left on device")
    mocker.patch.object(cache, "write_manifest", side_effect=full)
    with pytest.raises(HarnessError, match="No space left on device"):
        build()
    assert list(cache.folder(cache.BUILDING).iterdir()) == []
    assert cache.entries() == []

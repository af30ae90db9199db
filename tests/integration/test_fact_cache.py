"""In stub mode, the user's fact cache is never written or connected to."""

import pytest

from tests.support import play, stock, write

HOSTS = "all: {hosts: {h1: }}"


@pytest.mark.parametrize("spec", ["2.9", "latest"])
def test_a_file_cache_is_read_and_not_written(run_project, tmp_path, spec):
    cache = tmp_path / "cache"
    env = {"ANSIBLE_CACHE_PLUGIN": "jsonfile", "ANSIBLE_CACHE_PLUGIN_CONNECTION": str(cache)}
    write(tmp_path, {"fill.yml": play("set_fact: {port: 1, cacheable: true}")})
    stock(spec, "fill.yml", "-i", "h1,", cwd=tmp_path, env=env)
    before = {file: file.read_bytes() for file in cache.iterdir()}
    tasks = [
        "setup:",
        "assert: {that: [port == 1, ansible_hostname == 'h1']}",
        "meta: clear_facts",
        "assert: {that: port is undefined}",
    ]

    result = run_project(spec, {"play.yml": play(*tasks), "hosts.yml": HOSTS}, env=env)

    assert result.outcome == "pass", result.output
    assert {file: file.read_bytes() for file in cache.iterdir()} == before


def test_a_cache_that_is_not_files_is_not_opened(run_project, tmp_path):
    files = {
        "play.yml": play("debug: {msg: '{{ hostvars.h1.port }}'}"),
        "hosts.yml": HOSTS,
        "caches/server.py": """
            from ansible.plugins.cache.memory import CacheModule as Memory

            class CacheModule(Memory):
                def __init__(self):
                    raise SystemExit("connected")
            """,
    }
    env = {"ANSIBLE_CACHE_PLUGIN": "server", "ANSIBLE_CACHE_PLUGINS": str(tmp_path / "caches")}

    result = run_project("latest", files, env=env)

    assert result.outcome == "inconclusive"
    assert "`server` fact cache" in result.problem

"""Real network modules get stubbed results, over each kind of persistent connection."""

import pytest
import yaml

from harness import Case, Session
from tests.listener import Listener, serving
from tests.support import exhaustive

COMMANDS = {"commands": ["show version"]}
# Each task's connection, network OS, module and arguments. There is none for `grpc`, which stock
# Ansible fails to set up: "'Connection' object has no attribute 'grpc'".
COLLECTIONS = [
    ("network_cli", "cisco.ios.ios", "cisco.ios.ios_config", {"lines": ["hostname r1"]}),
    ("network_cli", "cisco.ios.ios", "gather_facts", {}),
    ("network_cli", "cisco.ios.ios", "ansible.netcommon.cli_command", {"command": "reload"}),
    ("network_cli", "vyos.vyos.vyos", "vyos.vyos.vyos_command", COMMANDS),
    ("network_cli", "cisco.nxos.nxos", "cisco.nxos.nxos_gir", {"system_mode_maintenance": True}),
    ("httpapi", "arista.eos.eos", "arista.eos.eos_command", COMMANDS),
    ("netconf", "cisco.iosxr.iosxr", "cisco.iosxr.iosxr_banner", {"banner": "motd", "text": "x"}),
    ("ansible.netcommon.libssh", "", "command", {"cmd": "uptime"}),
    ("ansible.netcommon.persistent", "", "raw", "reload"),
]
# Up to Ansible 2.9 these were built in. With `local`, a `provider` opens a `persistent` connection.
BUILT_IN = [
    ("network_cli", "ios", "ios_config", {"lines": ["hostname r1"]}),
    ("network_cli", "vyos", "vyos_command", COMMANDS),
    ("httpapi", "eos", "eos_command", COMMANDS),
    ("netconf", "iosxr", "iosxr_banner", {"banner": "motd", "text": "x"}),
    ("local", "nxos", "nxos_command", {**COMMANDS, "provider": {"transport": "cli"}}),
    ("local", "bigip", "bigip_command", {**COMMANDS, "provider": {"transport": "cli"}}),
]
LIBRARIES = ["paramiko", "ncclient"]


def network_case(folder, tasks, port, modules):
    """Every task is aimed at the loopback port."""
    play = []
    for connection, network_os, module, args in tasks:
        if "provider" in args:
            where = {"host": "127.0.0.1", "port": port}
            if network_os == "bigip":
                where = {"server": "127.0.0.1", "server_port": port, "user": "u", "password": "p"}
            args = {**args, "provider": args["provider"] | where}
        variables = {"ansible_connection": connection, "ansible_network_os": network_os}
        play.append({"name": module, module: args, "vars": variables})
    (folder / "play.yml").write_text(
        yaml.safe_dump([{"hosts": "all", "gather_facts": False, "tasks": play}])
    )
    host = {"ansible_host": "127.0.0.1", "ansible_port": port, "ansible_httpapi_port": port}
    inventory = {"all": {"hosts": {"device": host}}}
    return Case(playbook="play.yml", inventory=inventory, cwd=folder, modules=modules, timeout=300)


@pytest.mark.parametrize(
    ("spec", "packages", "tasks"),
    [
        ("2.9", [], BUILT_IN),
        *exhaustive(("2.18", ["ansible"], COLLECTIONS), ("latest", ["ansible"], COLLECTIONS)),
    ],
    ids=["2.9", "2.18", "latest"],
)
def test_no_device_is_reached_and_the_argument_spec_applies(tmp_path, spec, packages, tasks):
    connection, network_os, module, _args = tasks[0]
    misspelled = (connection, network_os, module, {"line": "hostname r1"})

    with serving(Listener()) as device, Session(requirements=[*packages, *LIBRARIES]) as session:
        stubbed = session.run(network_case(tmp_path, tasks, device.port, "stub"), spec)
        validated = session.run(network_case(tmp_path, tasks, device.port, "validate"), spec)
        checked = session.run(network_case(tmp_path, [misspelled], device.port, "validate"), spec)

    assert device.calls == 0
    for result in (stubbed, validated):
        assert result.outcome == "pass", result.output
        assert [call.stubbed for call in result.calls] == [True] * len(tasks)
    assert checked.outcome == "fail"
    assert "Unsupported parameters" in checked.error

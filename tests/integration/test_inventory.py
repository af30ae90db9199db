"""The commands `inventory check`, `diff` and `show`. Unit tests have the findings themselves."""

from tests.support import command, command_json, write
from tests.vault import Vault


def test_a_hook_can_pass_inventories_and_vars_files_at_once(tmp_path):
    files = {
        "good.ini": "a\n",
        "broken.ini": "[g]\na b\n",
        "x/group_vars/web.yml": "url: '{{ elsewhere }}'\nversion: 4.10\n",
        "x/host_vars/empty.yml": "---\n# nothing yet\n",
    }
    status, report = command_json("inventory", "check", *files, cwd=write(tmp_path, files))
    assert status == 2
    assert [(f["file"], f["line"], f["host"]) for f in report["findings"]] == [
        ("x/group_vars/web.yml", 2, None)
    ]
    problems = [each["problem"] for each in report["inventories"]]
    assert [problem and problem[:13] for problem in problems] == [None, "broken.ini:2:", None, None]


def test_check_annotates_for_github_and_obeys_silencing(tmp_path):
    files = {
        "hosts": "a x=1.10\n# ansible-harness: ignore[misread-literal]\nb y=1.10\nc z=1.10\n",
        ".ansible-harness.yml": "format: 1\nignore:\n  - variables: z\n",
    }
    write(tmp_path, files)
    done = command("inventory", "check", "-i", "hosts", "--format", "github", cwd=tmp_path)
    annotations = [line for line in done.stdout.splitlines() if line.startswith("::")]
    assert done.returncode == 1
    assert [line.split("::")[1] for line in annotations] == [
        "error file=hosts,line=1,title=misread-literal"
    ]


def test_diff_lists_what_a_move_to_yaml_changed(tmp_path):
    files = {
        "hosts.ini": "a same=1 debug=false old=1 tls=\"{'port': 443}\"\nb\n",
        "hosts.yml": "all:\n  hosts:\n    a:\n      same: 1\n      debug: false\n"
        "      tls: {port: 8443}\n",
    }
    status, report = command_json("inventory", "diff", *files, cwd=write(tmp_path, files))
    keys = ("host", "variable", "from_type", "to_type", "file", "line")
    assert status == 1
    assert [tuple(change[key] for key in keys) for change in report["changes"]] == [
        ("a", "debug", "str", "bool", "hosts.yml", 5),
        ("a", "old", "int", None, "hosts.ini", 1),
        ("a", "tls.port", "int", "int", "hosts.yml", 6),
    ]
    assert report["hosts"] == [{"host": "b", "from_groups": [], "to_groups": None}]
    same = command("inventory", "diff", "hosts.ini", "hosts.ini", cwd=tmp_path)
    assert (same.returncode, same.stdout) == (0, "No variable differs.\n")


def test_show_gives_the_override_chain(tmp_path):
    files = {"hosts": "[web]\nweb1 port=8080\n", "group_vars/web.yml": "---\nport: '80'\n"}
    write(tmp_path, files)
    done = command("inventory", "show", "hosts", "--host", "web1", "--var", "port", cwd=tmp_path)
    assert [line.split() for line in done.stdout.splitlines()[2:]] == [
        ["port", "int", "8080", "hosts:2", "host", "web1"],
        ["overrides", "str", "'80'", "group_vars/web.yml:2", "group_vars"],
    ]
    done = command("inventory", "show", "-i", "hosts", "--host", "web2", cwd=tmp_path)
    assert done.returncode == 2
    assert "Did you mean `web1`?" in done.stderr


def test_no_secret_is_shown(tmp_path):
    files = {
        "a/hosts": "h v=1.10 pin_token=987 ansible_password=MARK1#MARK2\n",
        "a/host_vars/h.yml": Vault("MARK5-key").file(
            "moved: MARK3\nexpires: 2031-07-09\nq: .inf\ndb: {user: MARK4}\n"
        ),
        "b/hosts": "h db_password=4321.10\nh moved=MARK3x\n",
        "key": "MARK5-key\n",
    }
    write(tmp_path, files)
    key = ("--vault-password-file", "key")
    shown = "".join(
        (done := command("inventory", *args, *key, cwd=tmp_path)).stdout + done.stderr
        for args in (
            ("check", "a/hosts", "b/hosts"),
            ("show", "a/hosts", "--host", "h", "--format", "json"),
            ("diff", "a/hosts", "b/hosts"),
        )
    )
    for expected in (
        "`expires` is a date",
        "`q` is an infinite",
        "`db_password` is a float",
        "moved: another value",
    ):
        assert expected in shown
    for secret in ("MARK", "987", "2031", "4321"):
        assert secret not in shown

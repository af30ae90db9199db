import json

import pytest

from harness.secrets import Secrets, credentials_in, is_sensitive_name
from harness.trace.decrypted import add_decrypted


@pytest.mark.parametrize(
    "name",
    ["ansible_ssh_pass", "db_password", "apiToken", "api-key", "client_secret", "PGPASSWORD"],
)
def test_names_that_mean_a_secret(name):
    assert is_sensitive_name(name)


@pytest.mark.parametrize(
    "name", ["bypass", "password_length", "update_password", "token_ttl", "key", "PWD"]
)
def test_names_that_do_not(name):
    assert not is_sensitive_name(name)


def test_a_secret_is_found_in_its_escaped_forms():
    secret = 'pä"ss\\word\nsecond line'
    secrets = Secrets()
    secrets.add(secret)

    for printed in (secret, repr(secret), json.dumps(secret), "second line"):
        assert "word" not in secrets.scrub(f"a {printed} b")
        assert "second" not in secrets.scrub(f"a {printed} b")


def test_a_short_secret_is_not_sought_inside_words():
    secrets = Secrets()
    secrets.add("admin")

    assert secrets.scrub("db_admin_user is admin") == "db_admin_user is <secret>"


def test_a_vaulted_file_gives_its_values_and_not_its_keys_or_flags():
    secrets = Secrets()
    add_decrypted(secrets, "long_variable_name: {inner: sesame}\nenabled: true\npin: 4711\n")

    assert (
        secrets.scrub("long_variable_name true sesame 4711")
        == "long_variable_name true <secret> <secret>"
    )


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("h1 ansible_password=x9 port=1", "h1 ansible_password=<secret> port=1"),
        ("h1 db_pass='a b' port=1", "h1 db_pass=<secret> port=1"),
        ("db: {password: a b, since: 2020-01-01}", "db: {password: <secret>, since: 2020-01-01}"),
        ('{"token":"abc","n":1}', '{"token":<secret>,"n":1}'),
        ('password: "{{ vault_password }}"', 'password: "{{ vault_password }}"'),
        ("bypass: open", "bypass: open"),
        ("h1 pin_token=987", "h1 pin_token=<secret>"),
        ("proxy_pass: hunter2", "proxy_pass: <secret>"),
        ("""pw: "{{ given | default('hunter2') }}\"""", "pw: <secret>"),
        ("hook_token: https://chat.test/T01/Xk3jF9aB", "hook_token: <secret>"),
        ("secret_key: /K7MDENG/bPxRfiCY", "secret_key: <secret>"),
        ("h1 a=https://me:x9@host/ b=1", "h1 a=https://me:<secret>@host/ b=1"),
        ("dsn: 'redis://:p/s@s@host:1/0'", "dsn: 'redis://:<secret>@host:1/0'"),
        ("dsn: pg://me:s@s/w@host/db", "dsn: pg://me:<secret>@host/db"),
        ("dsn: pg://me:/a@b/c@d/e@host", "dsn: pg://me:<secret>@host"),
        ("a: pg://me:x9@one,pg://me:y9@two", "a: pg://me:<secret>@one,pg://me:<secret>@two"),
        ("a: pg://me:x9@{{one}}@two", "a: pg://me:<secret>@{{one}}@two"),
        ("a: amqp://{{ user }}:x9@mq, b: me@host", "a: amqp://{{ user }}:<secret>@mq, b: me@host"),
        ("repo: https://ghp_0123456789abcdef@git/a", "repo: https://<secret>@git/a"),
        (
            r'k="-----BEGIN PRIVATE KEY-----\nMIIE\nvQ==',
            r'k="-----BEGIN PRIVATE KEY-----\n<secret>',
        ),
    ],
)
def test_source_lines_lose_the_values_of_sensitive_names(line, shown):
    assert Secrets().scrub_source(line) == shown


@pytest.mark.parametrize(
    "line",
    [
        "proxy_pass: http://app.example.test:8080",
        'proxy_pass: "http://{{ upstream }}:{{ port }}/api/v2/"  # the shop',
        "proxy_pass: 127.0.0.1:9000",
        "proxy_pass: unix:/run/php/php8.2-fpm.sock",
        "fastcgi_pass: php",
        "first_pass: true",
        "max_tokens: 512",
        "private_key: ~/.ssh/id_ed25519",
        """db_password: "{{ lookup('env', 'DB_PASSWORD') | trim }}\"""",
        """password: "{{ users['a'].pw | default('') | password_hash('sha512') }}\"""",
        "url: https://deploy:{{ password }}@host/",
        "url: http://registry:4873/@scope/name ssh://git@host:22/a",
    ],
)
def test_a_name_or_a_url_alone_makes_no_secret(line):
    assert Secrets().scrub_source(line) == line


def test_both_readings_of_a_url_with_two_at_signs_are_secret():
    url = "git+https://me:hunter2@git.test/shop.git@v1"

    assert set(credentials_in(url)) == {"hunter2", "hunter2@git.test/shop.git"}

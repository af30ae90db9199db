"""Knows a secret by its own form, under any name: a private key, or the credentials in a URL."""

import re
from collections.abc import Iterator

from harness.secrets.skeleton import Span

_IN_A_URL = r"""[^\s"<>{}]"""
_CREDENTIALS = re.compile(
    rf"""
      # A password may hold `@` and `/`, so it goes up to the last `@`. `host:8080/@scope` has none.
      ://(?:[^\s/:"'{{}}]|\{{\{{[^{{}}]*\}}\}}){{0,200}}:(?!\d+/)
        (?P<password>{_IN_A_URL}{{1,400}}?(?:@(?:(?!://){_IN_A_URL}){{0,400}})?)@
      # A user alone is a token, unless it is as short as a name.
    | ://(?P<token>[\w.%~+=-]{{16,400}}):?@
      # The key may be cut short, and its line breaks may be escaped.
    | PRIVATE\ KEY(?:\ BLOCK)?-----(?:\s|\\+[nr])*+
        (?P<key>(?:[\w+/=:,\s\\]|-(?!-))*[A-Za-z0-9+/=])
    """,
    re.VERBOSE,
)
_BEFORE_A_HOST = re.compile(r"(.+?)@[\w.:\[\]-]+[/?,;']")


def credential_spans(text: str) -> Iterator[Span]:
    if "://" in text or "PRIVATE KEY" in text:
        for match in _CREDENTIALS.finditer(text):
            yield match.span(match.lastgroup or 0)


def credentials_in(text: str) -> Iterator[str]:
    """In `me:a@b/c@d`, the password is `a@b/c`, or else it is `a` and the path has an `@`."""
    for start, end in credential_spans(text):
        yield text[start:end]
        if shorter := _BEFORE_A_HOST.match(text, start, end):
            yield shorter[1]

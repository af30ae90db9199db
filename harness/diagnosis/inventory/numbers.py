"""Numbers that do not print as they were written, judged by their text alone."""

import dataclasses
import re

from harness.diagnosis.finding import Finding, Severity
from harness.diagnosis.inventory.sites import Site
from harness.diagnosis.literals import article
from harness.diagnosis.rules import ini_quoting
from harness.trace.sources import Written

_MODE = re.compile(r"mode|perm|mask", re.I)
_PORT = re.compile(r"ports?$", re.I)
_VERSION = re.compile(r"version|release|tag|(?:^|_)(?:ver|rev|revision|id)$", re.I)
# Under such a name 0.50 is a half, and nobody misses the zero.
_QUANTITY = re.compile(
    r"(?:^|_)(?:ratio|rate|factor|fraction|percent|percentage|pct|weight|threshold|price|cost"
    r"|timeout|delay|interval|seconds|scale|multiplier|load|cpus?|limit|target|probability|size"
    r"|lat|lon|lng|latitude|longitude)s?(?:_|$)",
    re.I,
)
_MODE_DIGITS = re.compile(r"0[0-7]{2,4}")
_TRAILING_ZERO = re.compile(r"\d+\.\d+0")
_OTHER_BASE = re.compile(r"[-+]?0[xb][\da-f_]+", re.I)
_SCIENTIFIC = re.compile(r"[-+]?(?:\d|\d*\.\d*)e[-+]?\d\d?|.*e[-+]\d\d?", re.I)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:_\d{3})+(?:\.\d+)?")
_LOST = re.compile(
    r"""[-+]?0[\d_]+(?:\.\d*)?  # leading zeros
    | .*\d:\d.*                 # base 60
    | [-+]?[\d.]+e[-+]?\d+      # a hash that happens to be digits and an e
    | .*\d_.*                   # 2020_06_05
    | \+\d{7,}                  # a telephone number
    """,
    re.I | re.X,
)


def judge(site: Site) -> Finding | None:
    # Parsing a large YAML file again costs more than all the rest.
    if not site.is_in_ini and not (site.file and site.file.has_odd_numbers):
        return None
    written = site.written()
    if written is None or written.syntax not in ("yaml-plain", "ini-host", "ini-vars"):
        return None
    text = written.text.strip("\"'")
    if severity := _severity(text, site.name):
        number = site.value.kind if site.is_secret else f"{site.value.kind} {site.value.text}"
        message = f"{site.subject} is {article(number) if site.is_secret else 'the ' + number}"
        if severity == "error":
            return site.misread(severity, f"{message}, which is not the text that was written")
        return site.misread(severity, f"{message}, and is printed in decimal wherever it is text")
    return _unquoted(site, written)


def _severity(text: str, name: str) -> Severity | None:
    if _THOUSANDS.fullmatch(text) or _SCIENTIFIC.fullmatch(text):
        return None
    # These are the right number, and do harm only once they are printed.
    if _OTHER_BASE.fullmatch(text) or (_MODE_DIGITS.fullmatch(text) and _MODE.search(name)):
        return "warning"
    if _TRAILING_ZERO.fullmatch(text):
        return None if _QUANTITY.search(name) and not _VERSION.search(name) else "error"
    return "error" if _LOST.fullmatch(text) else None


def _unquoted(site: Site, written: Written) -> Finding | None:
    if written.syntax != "ini-host" or written.text[:1] not in "\"'" or _PORT.search(site.name):
        return None
    finding = site.misread(
        "warning",
        f"{site.subject} is {article(site.value.kind)} in spite of its quotes",
        label="a host line loses its quotes",
    )
    return dataclasses.replace(finding, rule=ini_quoting.NAME)


def judge_commas(site: Site) -> Finding | None:
    """INI reads `80,443` as a tuple, which from 2.19 it stores as a list."""
    written = site.written() if site.is_in_ini and not site.path else None
    if written is None or written.text.lstrip("\"' ").startswith(("[", "(")):
        return None
    message = f"{site.subject} is {article(site.value.kind)}, not the text that was written"
    return site.misread("error", message)

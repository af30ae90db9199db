"""What each filter, test, function, lookup and task keyword takes and gives.

One row teaches the whole harness a filter:

    "dict2items": _row(MAPPING, gives=ENTRIES, does="converts"),

Diagnosis then names the operand that did not fit, a fix converts that operand, a forced run gives a
missing one a stand-in that fits, and `hunt` tries the awkward values of that shape on it.

A row may refuse only what real releases refuse, which tests/integration/test_signatures.py holds
it to. A filter that turns anything into text, such as `upper`, has a `lenient` shape.
"""

from dataclasses import dataclass, replace
from typing import Literal

from harness.shapes.kinds import LISTS, SCALARS
from harness.shapes.shape import (
    ANY,
    BOOL,
    ENTRIES,
    INTEGER,
    ITERABLE,
    JSON_TEXT,
    LIST,
    MAPPING,
    MEMBERS,
    NUMBER,
    NUMBER_OR_TEXT,
    PAIRS,
    SIZED,
    TEXT,
    Shape,
    list_of,
    of_kinds,
)

# converts:   gives its operand as another kind, so a value of that kind has no need of it
# serializes: makes text of a value of any kind
# picks:      gives one member of its operand, as it is
# sifts:      gives some of its operand's members, as they are
# chooses:    gives one of its operands, as it is
Job = Literal["converts", "serializes", "picks", "sifts", "chooses"]


@dataclass(frozen=True)
class Signature:
    # For each positional operand, with the value before the `|`, the `is` or the dot first.
    takes: tuple[Shape, ...] = ()
    gives: Shape = ANY
    does: Job | None = None


def _row(*takes: Shape, gives: Shape = ANY, does: Job | None = None) -> Signature:
    return Signature(takes, gives, does)


def _by_name(rows: dict[str, Signature]) -> dict[str, Signature]:
    return {name: row for names, row in rows.items() for name in names.split()}


_ANY_TEXT = TEXT.lenient
_TEXTS = list_of(TEXT)
_CONTAINER = of_kinds("list", "dict")
_DIGITS = replace(TEXT, examples=("1",))
_PATTERN = replace(TEXT, examples=("a",))
_VERSION = replace(NUMBER_OR_TEXT, kinds=("str",), examples=("1.0",))
_WIDTH = of_kinds("int", "str").tolerating("bool")
_LIST_OR_NOTHING = ITERABLE.tolerating("NoneType")
_REVERSIBLE = Shape(("list",), SIZED.tolerated)
_KEY = Shape(("str", "int"), SCALARS | {"tuple"})
_MAPPING_OR_PAIRS = Shape(("dict",), MEMBERS.tolerated)
_TERMS = Shape(("str",), LISTS)

FILTERS = _by_name(
    {
        # Mappings
        "dict2items": _row(MAPPING, gives=ENTRIES, does="converts"),
        "items2dict": _row(ENTRIES, gives=MAPPING, does="converts"),
        "dictsort items": _row(MAPPING, gives=PAIRS),
        "xmlattr": _row(MAPPING, gives=TEXT),
        "combine": _row(*[MAPPING.lenient] * 3, gives=MAPPING),
        "rekey_on_member": _row(gives=MAPPING),
        "subelements": _row(LIST.lenient, gives=PAIRS),
        "extract json_query": _row(does="picks"),
        # Lists
        "length count": _row(SIZED, gives=INTEGER),
        "first min max": _row(ITERABLE, does="picks"),
        "last": _row(_REVERSIBLE, does="picks"),
        "random": _row(Shape(("list", "int"), SIZED.tolerated | {"bool"}), does="picks"),
        "reverse": _row(_REVERSIBLE, does="sifts"),
        "list sort unique": _row(ITERABLE, gives=LIST, does="sifts"),
        "shuffle": _row(LIST.lenient, gives=LIST, does="sifts"),
        "select reject selectattr rejectattr": _row(_LIST_OR_NOTHING, gives=LIST, does="sifts"),
        "union intersect difference": _row(ITERABLE, ITERABLE, gives=LIST, does="sifts"),
        "symmetric_difference": _row(ITERABLE, ITERABLE, gives=LIST),
        "zip zip_longest product": _row(ITERABLE, ITERABLE, gives=PAIRS),
        "map": _row(_LIST_OR_NOTHING, gives=LIST),
        "flatten groupby permutations combinations": _row(ITERABLE, gives=LIST),
        "batch": _row(ITERABLE, INTEGER.lenient, gives=LIST),
        "slice": _row(ITERABLE, INTEGER, gives=LIST),
        "sum": _row(replace(ITERABLE, examples=([1],))),
        "join": _row(ITERABLE, gives=TEXT, does="serializes"),
        # Text
        "string to_json to_nice_json to_yaml to_nice_yaml": _row(gives=TEXT, does="serializes"),
        "from_json": _row(JSON_TEXT, gives=_CONTAINER, does="converts"),
        "from_yaml": _row(JSON_TEXT.lenient, gives=_CONTAINER, does="converts"),
        "from_yaml_all": _row(JSON_TEXT.lenient, gives=LIST),
        "split": _row(TEXT, TEXT.tolerating("NoneType"), gives=_TEXTS, does="converts"),
        "basename dirname expanduser realpath relpath win_basename": _row(TEXT, gives=TEXT),
        "comment wordwrap password_hash strftime": _row(TEXT, gives=TEXT),
        "truncate": _row(TEXT.tolerating("list", "dict"), gives=TEXT),
        "splitext": _row(TEXT),
        "urlsplit": _row(TEXT.tolerating("NoneType", "dict")),
        "to_datetime": _row(replace(TEXT, examples=("2020-06-05 12:00:00",))),
        "indent": _row(TEXT, _WIDTH, gives=TEXT),
        "regex_search": _row(_ANY_TEXT, _PATTERN),
        "regex_findall": _row(_ANY_TEXT, _PATTERN, gives=LIST),
        "regex_replace": _row(_ANY_TEXT, _PATTERN, TEXT, gives=TEXT),
        "b64decode": _row(replace(_ANY_TEXT, examples=("e30=",)), gives=TEXT),
        "b64encode hash regex_escape quote": _row(_ANY_TEXT, gives=TEXT),
        "trim lower upper capitalize title replace": _row(_ANY_TEXT, gives=TEXT),
        "human_to_bytes": _row(_DIGITS.lenient, gives=INTEGER),
        "type_debug": _row(gives=TEXT),
        # Numbers and booleans
        "int": _row(gives=INTEGER),
        "float": _row(gives=NUMBER),
        "bool": _row(gives=BOOL),
        "abs": _row(NUMBER, gives=NUMBER),
        "round": _row(NUMBER, NUMBER.tolerating("NoneType"), gives=NUMBER),
        "log pow root": _row(NUMBER, replace(NUMBER, examples=(2,)), gives=NUMBER),
        "human_readable": _row(NUMBER, gives=TEXT),
        "filesizeformat": _row(NUMBER.lenient, gives=TEXT),
        "default d ternary mandatory": _row(does="chooses"),
    }
)

TESTS = _by_name(
    {
        "failed succeeded success changed skipped": _row(MAPPING, gives=BOOL),
        "any all": _row(ITERABLE, gives=BOOL),
        "subset superset": _row(ITERABLE, ITERABLE, gives=BOOL),
        "match search regex": _row(_ANY_TEXT, _PATTERN, gives=BOOL),
        "version version_compare": _row(_VERSION, _VERSION, gives=BOOL),
        "divisibleby": _row(NUMBER, NUMBER, gives=BOOL),
        "odd even": _row(NUMBER, gives=BOOL),
    }
)

# Functions, and with a dot methods. A method's owner, or a function's module, comes first.
CALLS = _by_name(
    {
        "range": _row(INTEGER, INTEGER, INTEGER, gives=list_of(INTEGER)),
        "len": _row(SIZED, gives=INTEGER),
        "int float": _row(NUMBER_OR_TEXT, gives=NUMBER),
        "abs round": _row(NUMBER, gives=NUMBER),
        "dict": _row(_MAPPING_OR_PAIRS, gives=MAPPING),
        "list sorted enumerate": _row(ITERABLE, gives=LIST, does="sifts"),
        "tuple set any all sum reversed": _row(ITERABLE),
        "zip": _row(ITERABLE, ITERABLE),
        "open": _row(TEXT),
        "combine_vars merge_hash": _row(MAPPING, MAPPING, gives=MAPPING),
        ".update": _row(ANY, _MAPPING_OR_PAIRS),
        ".extend": _row(ANY, ITERABLE),
        ".get": _row(ANY, _KEY, does="picks"),
        ".pop": _row(does="picks"),
        ".add .setdefault": _row(ANY, _KEY),
        ".startswith .endswith": _row(ANY, Shape(("str",), frozenset({"tuple"})), gives=BOOL),
        ".split": _row(ANY, TEXT.tolerating("NoneType"), gives=_TEXTS, does="converts"),
        ".strip .loads .basename .dirname .exists .expanduser .compile": _row(ANY, TEXT),
        ".replace .match .search .findall .fullmatch .strptime": _row(ANY, TEXT, TEXT),
    }
)

# The terms of a lookup, which are also what `with_NAME` takes.
LOOKUPS = _by_name(
    {
        "dict": _row(MAPPING, gives=ENTRIES),
        "subelements": _row(Shape(("list", "dict"), LISTS), gives=PAIRS),
        "nested together indexed_items": _row(gives=PAIRS),
        "file template env pipe lines fileglob password url": _row(_TERMS, gives=_TEXTS),
        "vars": _row(_TERMS, gives=LIST),
    }
)

# By the names that Ansible has for them inside, where `async` is `async_val`.
KEYWORDS: dict[str, Shape] = {
    "loop": LIST,
    **dict.fromkeys(("retries", "delay", "async_val", "poll", "timeout", "throttle"), INTEGER),
    "port": INTEGER,
    **dict.fromkeys(("become", "no_log", "ignore_errors", "run_once", "check_mode"), BOOL),
    **dict.fromkeys(("delegate_to", "become_user", "remote_user", "connection"), TEXT),
    **dict.fromkeys(("environment", "module_defaults"), MAPPING),
}

# Filters that were Ansible's own up to 2.9. Their short names still lead to their collections.
IN_COLLECTIONS = frozenset(
    {"json_query", "random_mac", "gcp_kms_encrypt", "gcp_kms_decrypt", "k8s_config_resource_name"}
    | {"ipaddr", "ipv4", "ipv6", "ipwrap", "ipmath", "ipsubnet", "ip4_hex", "hwaddr", "macaddr"}
    | {"cidr_merge", "nthhost", "slaac", "next_nth_usable", "previous_nth_usable", "vlan_parser"}
    | {"network_in_network", "network_in_usable", "reduce_on_network", "hash_salt", "type5_pw"}
    | {"parse_cli", "parse_cli_textfsm", "parse_xml", "comp_type5"}
)

# The kinds that each test of a type accepts.
TYPE_TESTS = {
    "string": ("str",),
    "mapping": ("dict",),
    "number": ("int", "float"),
    "integer": ("int",),
    "float": ("float",),
    "iterable": ("list",),
    "sequence": ("list",),
    **dict.fromkeys(("boolean", "true", "false", "sameas"), ("bool",)),
}

ARITHMETIC = frozenset({"-", "*", "/", "//", "**", "%"})
# Each as an operator, and by the names of its tests.
ORDERINGS = frozenset({"<", "<=", ">", ">=", "lt", "le", "gt", "ge", "lessthan", "greaterthan"})
EQUALITIES = frozenset({"==", "!=", "eq", "ne", "equalto"})

UNKNOWN = Signature()
_TABLES = {"filter": FILTERS, "test": TESTS, "call": CALLS, "lookup": LOOKUPS}


def signature(kind: str, name: str) -> Signature:
    """The row of a `filter`, `test`, `call` or `lookup`, by its name without its collection."""
    found = _TABLES.get(kind, {}).get(name)
    if found is None and kind == "filter":
        # Up to 2.8 a test could be written as a filter.
        found = TESTS.get(name)
    return found or UNKNOWN


def names_that(*jobs: Job) -> frozenset[str]:
    """The filters and functions that do any of these jobs."""
    rows = (*FILTERS.items(), *CALLS.items())
    return frozenset(name for name, row in rows if row.does in jobs)


def is_filter_for(name: object, kind: str) -> bool:
    """Whether `value.name` is likely meant as `value | name`, as other languages write it."""
    if kind == "list":
        return name in ("length", "first", "last", "unique", "list", "min", "max", "sum")
    return kind != "dict" and name in ("length", "int", "float", "bool", "string", "trim")

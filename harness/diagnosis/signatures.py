"""The kinds that filters, tests, functions and lookups can take.

The tables list only kinds that Jinja, Ansible or Python really refuses. A filter that turns
anything into text, such as `upper`, is in none of them.
"""

from typing import NamedTuple

from harness.trace.values import Value

VIEWS = frozenset({"dict_keys", "dict_values", "dict_items", "KeysView", "ValuesView", "ItemsView"})
LAZY = frozenset({"generator", "map", "filter", "zip", "chain", "product"})
# These look like lists, but cannot be indexed or stored like them.
UNLISTED = VIEWS | LAZY | {"range", "set", "frozenset"}
LISTS = frozenset({"list", "tuple"})
NUMERIC = frozenset({"int", "float", "bool"})
SCALARS = NUMERIC | {"str", "bytes", "NoneType", "date", "datetime", "time", "vault"}
# Of an object of any other class, nothing is known.
DATA = SCALARS | LISTS | UNLISTED | {"dict"}

ARITHMETIC = frozenset({"-", "*", "/", "//", "**", "%"})
# Each as an operator, and by the names of its tests.
ORDERINGS = frozenset({"<", "<=", ">", ">=", "lt", "le", "gt", "ge", "lessthan", "greaterthan"})
EQUALITIES = frozenset({"==", "!=", "eq", "ne", "equalto"})
# The kinds that each filter gives. A value of such a kind has no need of it.
GIVES = {
    **dict.fromkeys(("dict2items", "split", ".split"), ("list",)),
    **dict.fromkeys(("from_json", "from_yaml"), ("list", "dict")),
    "items2dict": ("dict",),
}
SERIALIZERS = frozenset({"to_json", "to_nice_json", "to_yaml", "to_nice_yaml", "string", "join"})
# How the empty value of each kind is written in a template.
EMPTY = {"list": "[]", "dict": "{}", "str": "''", "int": "0"}


class Need(NamedTuple):
    """The kinds that are meant, the usual one first, and others that raise no error."""

    meant: tuple[str, ...]
    tolerated: frozenset[str] = frozenset()

    def refuses(self, value: Value) -> bool:
        return value.kind in DATA and value.kind not in (*self.meant, *self.tolerated)


TEXT = Need(("str",), frozenset({"bytes"}))
INTEGER = Need(("int",), frozenset({"bool"}))
NUMBER = Need(("int", "float"), NUMERIC)
MAPPING = Need(("dict",))
LIST = Need(("list",), LISTS)
MEMBERS = Need(("list",), LISTS | UNLISTED)
ITERABLE = Need(("list",), LISTS | UNLISTED | {"str", "dict", "bytes"})
_SIZED = Need(("list", "str", "dict"), ITERABLE.tolerated - LAZY)
_REVERSIBLE = Need(("list",), _SIZED.tolerated)
SCALAR = Need(("str", "int"), SCALARS)
_NUMBER_OR_TEXT = Need(("str", "int", "float"), NUMERIC)
JSON = Need(("str",), NUMERIC | LISTS | {"dict", "NoneType"})
ANY = Need((), DATA)


def _by_name(table: dict[str, tuple[Need, ...]]) -> dict[str, tuple[Need, ...]]:
    return {name: needs for names, needs in table.items() for name in names.split()}


# For each positional operand of a filter or test, with the value before the `|` or `is` first.
FILTERS = _by_name(
    {
        "dict2items dictsort items xmlattr failed succeeded success changed skipped": (MAPPING,),
        "items2dict": (LIST,),
        "length count": (_SIZED,),
        "last reverse": (_REVERSIBLE,),
        "join first list sort unique min max sum flatten shuffle map select reject": (ITERABLE,),
        "selectattr rejectattr groupby permutations combinations any all": (ITERABLE,),
        "union intersect difference symmetric_difference subset superset": (ITERABLE, ITERABLE),
        "zip zip_longest product": (ITERABLE, ITERABLE),
        "batch slice": (ITERABLE, INTEGER),
        "from_json basename dirname splitext expanduser realpath relpath win_basename": (TEXT,),
        "to_datetime urlsplit comment wordwrap truncate password_hash": (TEXT,),
        "split match search regex regex_search regex_findall": (TEXT, TEXT),
        "regex_replace": (ANY, TEXT, TEXT),
        "indent": (TEXT, Need(("int", "str"))),
        "version version_compare": (_NUMBER_OR_TEXT, _NUMBER_OR_TEXT),
        "abs round log pow root human_readable divisibleby odd even": (NUMBER, NUMBER),
        "random": (Need(("int", "list"), _SIZED.tolerated),),
        "strftime": (TEXT,),
    }
)
# The same for functions and methods. A method's owner, or a function's module, comes first.
CALLS = _by_name(
    {
        "range": (INTEGER, INTEGER, INTEGER),
        "len": (_SIZED,),
        "int float": (_NUMBER_OR_TEXT,),
        "abs round": (NUMBER,),
        "dict": (Need(("dict",), MEMBERS.tolerated),),
        "list tuple set sorted enumerate any all sum reversed": (ITERABLE,),
        "zip": (ITERABLE, ITERABLE),
        "open": (TEXT,),
        "combine_vars merge_hash": (MAPPING, MAPPING),
        ".update": (ANY, Need(("dict",), MEMBERS.tolerated)),
        ".extend": (ANY, ITERABLE),
        ".get .add .setdefault": (ANY, Need(("str", "int"), SCALARS | {"tuple"})),
        ".startswith .endswith": (ANY, Need(("str",), frozenset({"tuple"}))),
        ".split .strip .loads .basename .dirname .exists .expanduser .compile": (ANY, TEXT),
        ".replace .match .search .findall .fullmatch .strptime": (ANY, TEXT, TEXT),
    }
)
LOOKUPS = _by_name(
    {
        "dict": (MAPPING,),
        "subelements": (Need(("list", "dict"), LISTS),),
        "file template env pipe lines fileglob password vars url": (Need(("str",), LISTS),),
    }
)


def is_filter_for(name: object, kind: str) -> bool:
    """Whether `value.name` is likely meant as `value | name`, as other languages write it."""
    if kind == "list":
        return name in ("length", "first", "last", "unique", "list", "min", "max", "sum")
    return kind != "dict" and name in ("length", "int", "float", "bool", "string", "trim")

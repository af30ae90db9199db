"""A kind is a value's plain type by Python's name for it, whatever class Ansible wraps it in.

Two kinds are not Python's: `vault` is text that is still encrypted, and `undefined` is no value.
"""

# What `mapping.items` is, without its brackets.
UNCALLED = ("builtin_function_or_method", "method")
NUMBERS = frozenset({"int", "float"})
NUMERIC = NUMBERS | {"bool"}
SCALARS = NUMERIC | {"str", "bytes", "NoneType", "date", "datetime", "time", "vault"}
LISTS = frozenset({"list", "tuple"})
VIEWS = frozenset({"dict_keys", "dict_values", "dict_items", "KeysView", "ValuesView", "ItemsView"})
LAZY = frozenset({"generator", "map", "filter", "zip", "chain", "product"})
# These look like lists, but cannot be indexed or stored like them.
UNLISTED = VIEWS | LAZY | {"range", "set", "frozenset"}
# Of an object of any other class, nothing is known.
DATA = SCALARS | LISTS | UNLISTED | {"dict"}

# How the empty value of each kind is written in a template.
EMPTY = {"list": "[]", "dict": "{}", "str": "''", "int": "0"}

_UNCOUNTED = {
    "NoneType": "None",
    "bytes": "bytes",
    "vault": "a vault object",
    "undefined": "undefined",
    "builtin_function_or_method": "a method",
}


def article(kind: str) -> str:
    """The kind as it stands in a sentence, such as "an int" or "None"."""
    if kind in _UNCOUNTED:
        return _UNCOUNTED[kind]
    return f"{'an' if kind[:1] in 'aeiou' else 'a'} {kind}"


def either(kinds: tuple[str, ...]) -> str:
    """The kinds in words, such as "a list, a str or a dict"."""
    words = [article(kind) for kind in kinds]
    if kinds[-2:] == ("int", "float"):
        words[-2:] = ["a number"]
    return " or ".join(filter(None, (", ".join(words[:-1]), words[-1])))

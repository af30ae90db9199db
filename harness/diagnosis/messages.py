"""Reads Ansible's and Python's error messages."""

import re
from dataclasses import dataclass

# Older releases follow the cause with advice and a quotation of the file.
_ADVICE = re.compile(r"\s*The (?:error appears to|offending line).*", re.DOTALL)


def cause_in(message: str) -> str:
    """The message on one line, without Ansible's standing advice."""
    return " ".join(_ADVICE.sub("", message).split())


def gist_of(message: str) -> str:
    """The innermost cause, which every release puts last."""
    cause = re.split(r"\. Hint:|, got this instead", cause_in(message))[0]
    gist = re.split(
        r"[\s}]\): |error was: |[Ff]ailed: |execution: |template: |expression: |value for '\w+': "
        r"|\. (?=[a-z'])",
        cause,
    )[-1]
    return gist if len(gist) <= 140 else gist[:137] + "..."


@dataclass(frozen=True)
class Complaint:
    """What an error says of a type. None stands for "it does not say"."""

    actual: str | None
    expected: str | None


_CLASS = r"""(?:<(?:class|type) )?['"]?(?:[\w.]+\.)?(\w+)['"]?>?"""
_KINDS_BY_ENDING = (
    ("VaultEncryptedUnicode|EncryptedString", "vault"),
    ("Str|Unicode|Text|string", "str"),
    ("Dict|Mapping|HostVarsVars|dicts|dictionary|dictionaries|mapping", "dict"),
    ("List|Sequence|lists", "list"),
    ("Int|integer", "int"),
    ("Float|number", "float"),
    ("Tuple", "tuple"),
    ("DateTime", "datetime"),
    ("Date", "date"),
    ("boolean", "bool"),
)
# In each pair, a number stands for the pattern's group of that number, and a str for itself.
_COMPLAINTS: tuple[tuple[str, tuple[tuple[int | str | None, int | str | None], ...]], ...] = (
    (r"string indices must be integers", (("str", "dict"),)),
    (r"list indices must be integers", (("list", "dict"), ("str", "int"))),
    (rf"can only concatenate (\w+) \(not {_CLASS}\)", ((2, 1), (1, 2))),
    (rf"not supported between instances of {_CLASS} and {_CLASS}", ((1, 2), (2, 1))),
    (rf"unsupported operand type\(s\) for [^:]+: {_CLASS} and {_CLASS}", ((1, 2), (2, 1))),
    (r"can't multiply sequence by non-int|not all arguments converted", (("str", "int"),)),
    (r"can't compare datetime", (("date", "datetime"),)),
    (rf"expected dicts but got an? {_CLASS} and an? {_CLASS}", ((1, "dict"), (2, "dict"))),
    (rf"is of type {_CLASS},? .{{0,60}}?unable to convert to (\w+)", ((1, 2),)),
    (rf"{_CLASS} object cannot be interpreted as an integer", ((1, "int"),)),
    (rf"{_CLASS} object is not (?:iterable|reversible)", ((1, "list"),)),
    (rf"{_CLASS} object is not subscriptable", ((1, None),)),
    (rf"{_CLASS} object (?:is not a mapping|does not support item assignment)", ((1, "dict"),)),
    (
        rf"(?:object|argument) of type {_CLASS} (?:has no len|is not (?:iterable|a container))",
        ((1, "list"),),
    ),
    (rf"[Tt]ype {_CLASS} is (?:not JSON serializable|unsupported)", ((1, None),)),
    (
        rf"(?:unhashable type:|cannot pickle|can't pickle|bad operand type for [^:]+:) {_CLASS}",
        ((1, None),),
    ),
    (
        rf"expected str instance, {_CLASS} found|requires string as left operand, not {_CLASS}",
        ((1, "str"), (2, "str")),
    ),
    (r"expected string or bytes-like object", ((None, "str"),)),
    (rf"must (?:be|resolve to) (?:an? )?(?:real )?{_CLASS}[^.]{{0,60}}?, not {_CLASS}", ((2, 1),)),
    (
        rf"(?:requires|expects|expected|needs|point to|converted to|must be|should be|can only "
        rf"\w+) (?:an? |of type "
        rf")?{_CLASS}",
        ((None, 1),),
    ),
    (r"Can only get item pairs from a mapping|dictionary update sequence", ((None, "dict"),)),
    (r"is not a valid boolean", ((None, "bool"),)),
)
_NO_ATTRIBUTE = re.compile(rf"{_CLASS} (?:object'? )?has no attribute '(\w+)'")
_EXPECTABLE = frozenset(
    {"str", "dict", "list", "int", "float", "bool", "tuple", "date", "datetime"}
)
_UNDEFINED = re.compile(r"is undefined|has no (?:attribute|element)|undefined variable")


def kind_named(class_name: str) -> str:
    """The plain kind behind a class name such as `AnsibleUnsafeText`."""
    endings = (kind for ending, kind in _KINDS_BY_ENDING if re.search(f"(?:{ending})$", class_name))
    return next(endings, class_name)


def is_about_undefined(message: str) -> bool:
    return bool(_UNDEFINED.search(message))


def names_in(message: str) -> list[str]:
    """The arguments, options and keywords that the error says it is about."""
    return re.findall(r"(?:argument|option|parameter|field|keyword) ['`\"](\w+)", message)


def complaints(message: str) -> list[Complaint]:
    """Empty if the message does not speak of a wrong type."""
    if (match := _NO_ATTRIBUTE.search(message)) and kind_named(match[1]) != "dict":
        owners = [kind.__name__ for kind in (dict, str, list) if hasattr(kind, match[2])]
        return [Complaint(kind_named(match[1]), next(iter(owners), "dict"))]
    if match and hasattr(str, match[2]) != hasattr(list, match[2]):
        return [Complaint("dict", "str" if hasattr(str, match[2]) else "list")]
    for pattern, pairs in _COMPLAINTS:
        for match in re.finditer(pattern, message):
            found = []
            for pair in pairs:
                names = [match[part] or "" if isinstance(part, int) else part for part in pair]
                actual, expected = (name and kind_named(name) for name in names)
                if "" not in names and actual != expected and (actual or expected in _EXPECTABLE):
                    found.append(Complaint(actual, expected if expected in _EXPECTABLE else None))
            if found:
                # Between text and a number, the text is more often the accident.
                is_sum = "concatenate" not in pattern
                return sorted(found, key=lambda each: is_sum and each.actual != "str")
    return []

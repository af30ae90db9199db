"""Reads Ansible's and Python's error messages. Every wording that the harness knows is here.

Releases reword their errors, so a wording serves for display and as a last resort. What the trace
shows of a failure comes first.
"""

import re

from harness.secrets import MASK

# Older releases follow the cause with advice and a quotation of the file.
_ADVICE = re.compile(r"\s*The (?:error appears to|offending line).*", re.DOTALL)
_TIDYING = (
    (r"(?:Task failed: )?(?:Action|Module) failed: Unknown error\.? ?", ""),
    (r"We were unable to read either as JSON.*?(?=Syntax Error while)", ""),
    (r'(Syntax Error while loading YAML\. .*?)\. .*"<unicode string>".*', r"\1"),
    (r"^Failed to parse inventory: ", ""),
)
# What an inventory plugin quotes of a line, and how it names a part of the wrong shape.
QUOTATION = re.compile(r"(?<=got: ).*|(?:(?<=definition )|(?<=tag )|(?<=alias ))'.*'")
WRONG_ENTRY = re.compile(r'Invalid "(\w+)" entry for "(.+?)" group')
MISSING_PLUGIN = re.compile(
    r"""(?:(?:Could not load|[Nn]o (?:filter|test) named) ["']|unable to locate collection )"""
    r"""(\w+(?:\.\w+)*)["']?"""
)
_LONGEST_READ = 4000

# What Ansible puts before the error to say what it was doing.
_PREAMBLE = re.compile(
    "|".join(
        (
            r"(?:Task|Action|Module) failed: ",
            r"Finalization of task args for '[^']*' failed: ",
            r"Error while resolving value for '[^']*': ",
            r"Error processing keyword '[^']*': ",
            r"An? '\w+' expression failed: ",
            r"Error (?:rendering|while evaluating) \w+: ",
            r"Syntax error in \w+: ",
            r"The \w+ plugin '[^']*' failed: ",
            r"The (?:task includes an option with|field '\w+' has .*?) an undefined variable\.+ ",
            r"The conditional check '.*?' failed\. ",
            r"The error was: ",
            r"error while evaluating conditional \(.*?\): ",
            r".*Unexpected templating type error occurred on \((?:.*?[}\s]|.*?)\): ",
            r"template error while templating string: ",
            r"An unhandled exception occurred while .*?original message: ",
            r"Unexpected failure during module execution[.:] ",
            r"(?:MODULE FAILURE.*? )?\b(?:[A-Z]\w*Error|AnsibleUndefinedVariable): ",
        )
    )
)
_AFTERWORD = re.compile(r"\.* (?:String: |Hint: |Searched in: |This often indicates ).*")
_SAID_TWICE = re.compile(r"^(.+?)(?:\.* \1)+\.*$")
_WRAPPER_CLASS = re.compile(
    r"(?:ansible\.[\w.]+\.)?(?:_Ansible(?:Tagged|LazyTemplate)|Ansible(?:Unsafe)?|NativeJinja)"
    r"(Unicode|Text|Str|Bytes|Mapping|Dict|Sequence|List|Tuple|Set|Int|Float|DateTime|Date)\b"
)
# These differ from one run, or one copy of a project, to the next.
_INCIDENTAL = re.compile(
    r"(?<=')/(?:[^'\n/]+/)+|(?<![\w.:/}])/(?:[^\s'\"/]+/)+|\b0x[0-9a-f]{6,}|(?::\d+){1,2}(?=')"
    r"|ansible[-_](?:tmp|local)[-\w.]*|\b\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d[.\d]*"
)
# One error in the words of several releases, or with data around it. The first match counts.
_WORDINGS = [
    (re.compile(pattern), gist)
    for pattern, gist in (
        (r".*('[^']+' is undefined)", r"\1"),
        (r".*object of type '([\w.]+)' has no attribute ('[^']*'|-?\d+)", r"\1 lacks \2"),
        (r".*?([\w.]+)'? object'? has no (?:attribute|element) ('[^']*'|-?\d+)", r"\1 lacks \2"),
        (r".*'None' has no attribute ('[^']*')", r"NoneType lacks \1"),
        (r".*(?:[Nn]o (?:filter|test) named '|Could not load \")([\w.]+)", r"no plugin \1"),
        (r".*(string indices must be integers)", r"\1"),
        (r"Invalid data passed to 'loop'|The `loop` value must resolve to", "loop needs a list"),
        (r"\|combine expects dictionaries|failed to combine variables", "combine needs dicts"),
        (r"no action detected in task|couldn't resolve module/action", "unknown action"),
        (r".*(?:locate file in lookup: |access(?:ing)? the file ')([^\s']*\w)", r"no file \1"),
        (r"[Rr]ecursive loop detected|.*maximum recursion depth", "recursive template"),
        (r"(?:float |integer )?(?:division|modulo)(?: or modulo)? by zero", "division by zero"),
    )
]
_MISSING = re.compile(r"'[^']+'(?= is undefined)|(?<= lacks )\S+")
_COMMON_WORDS = frozenset({"ansible", "could", "error", "failed", "must", "that", "this", "with"})


def cause_in(message: str) -> str:
    """The message on one line, without Ansible's standing advice."""
    cause = " ".join(_ADVICE.sub("", message).split())
    for pattern, replacement in _TIDYING:
        cause = re.sub(pattern, replacement, cause)
    return cause


def summary_of(message: str) -> str:
    """The innermost cause, which every release puts last, cut to fit in a sentence."""
    cause = re.split(r"\. Hint:|, got this instead", cause_in(message))[0]
    gist = re.split(
        r"[\s}]\): |error was: |[Ff]ailed: |execution: |template: |expression: |value for '\w+': "
        r"|\. (?=[a-z'])",
        cause,
    )[-1]
    return gist if len(gist) <= 140 else gist[:137] + "..."


def gist_of(message: str) -> str:
    """The error without the words that a release puts around it, for comparing two errors."""
    if len(message) > 2 * _LONGEST_READ:
        message = f"{message[:_LONGEST_READ]} {message[-_LONGEST_READ:]}"
    while preamble := _PREAMBLE.match(message):
        message = message[preamble.end() :]
    message = _WRAPPER_CLASS.sub(lambda name: kind_named(name[1]).lower(), message)
    message = _INCIDENTAL.sub("", _SAID_TWICE.sub(r"\1", _AFTERWORD.sub("", message)))
    for pattern, gist in _WORDINGS:
        if match := pattern.match(message):
            return match.expand(gist)
    return message.rstrip(". ")


def same_gist(one: str, other: str) -> bool:
    """Whether two gists are equal. Where `one` has a secret masked, `other` may differ."""
    return bool(re.fullmatch(".*".join(map(re.escape, one.split(MASK))), other))


def gists_agree(one: str, other: str) -> bool:
    """Whether two gists are equal but for a last clause, which a release may add."""
    shorter, longer = sorted((one, other), key=len)
    return bool(re.match(re.escape(shorter) + r"(?:$|[,.;] )", longer))


def may_be_reworded(one: str, other: str) -> bool:
    """Whether two gists that differ could still be one error. Ask the trace first."""
    missing = [_MISSING.findall(gist) for gist in (one, other)]
    if any(missing):
        return missing[0] == missing[1]
    ours, theirs = kinds_in(one), kinds_in(other)
    if ours and theirs:
        return not ours.isdisjoint(theirs)
    return not _telling_words(one).isdisjoint(_telling_words(other))


def _telling_words(gist: str) -> set[str]:
    return set(re.findall(r"\w[\w.]{2,}\w", gist.lower())) - _COMMON_WORDS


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
_KNOWN_KINDS = frozenset({kind for _, kind in _KINDS_BY_ENDING} | {"NoneType", "bytes"})
_UNDEFINED = re.compile(r"is undefined|has no (?:attribute|element)|undefined variable")
_WHATEVER_THE_DATA = re.compile(
    r"required Python library|requires python's|No module named|[Nn]o (?:filter|test) named"
    r"|Could not load|template error while templating|Syntax error in"
)


def kind_named(class_name: str) -> str:
    """The plain kind behind a class name such as `AnsibleUnsafeText`."""
    endings = (kind for ending, kind in _KINDS_BY_ENDING if re.search(f"(?:{ending})$", class_name))
    return next(endings, class_name)


def is_about_undefined(message: str) -> bool:
    return bool(_UNDEFINED.search(message))


def without_origins(message: str) -> str:
    """The message without the places of values, which Ansible gives from 2.19."""
    return re.sub(r" at '[^']*'", "", message)


def variable_not_found(message: str) -> str | None:
    """The variable that a filter missed in `hostvars`, or that the `vars` lookup missed."""
    match = re.search(
        r"(?:HostVarsVars(?: object)?' has no attribute"
        r"|No variable named|No variable found with this name:) '?(\w+)",
        message,
    )
    return match[1] if match else None


def undefined_name(message: str) -> str | None:
    """The variable that the error calls undefined."""
    match = re.search(r"'(\w+)' is undefined", message)
    return match[1] if match else None


def is_whatever_the_data(message: str) -> bool:
    """Whether the error is one that no other value would cure, such as a syntax error."""
    return bool(_WHATEVER_THE_DATA.search(message))


def is_about_a_vars_file(message: str) -> bool:
    return bool(re.search(r"vars[ _]file", message, re.IGNORECASE))


def is_about_a_missing_lookup(message: str, name: str) -> bool:
    """Up to 2.18 nothing but its words tell this error from one that the lookup raised."""
    return f"lookup plugin ({name}) not found" in message


def plugins_not_loaded(message: str) -> list[str]:
    """For a condition that is itself made by a template, whose text the trace does not have."""
    return re.findall(r'Could not load "([\w.]+)"', message)


def is_about_no_hosts(message: str) -> bool:
    return "does not match any hosts" in message or "no hosts to target" in message


def is_about_a_dead_worker(message: str) -> bool:
    return "worker was found in a dead state" in message


def is_config_error(output: str) -> bool:
    return bool(re.search(r"AnsibleOptionsError|config(?:uration)? (?:file|option)|locale", output))


def last_error(output: str) -> str:
    """The last line of Ansible's output that reports an error, or else its last line."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"ERROR|[Ee]rror:", line)]
    return (errors or lines or ["it printed nothing."])[-1][:500]


def kinds_in(message: str) -> set[str]:
    """The kinds of the classes that the message names."""
    return {kind_named(word) for word in re.findall(r"\w+", message[:_LONGEST_READ])} & _KNOWN_KINDS


def is_about_a_missing_library(message: str) -> bool:
    """Whether a plugin asks for a Python package, which is no fault of the code that calls it."""
    asking = r"No module named|Failed to import|requires .{,60}installed|need to install"
    return bool(re.search(asking, message))
